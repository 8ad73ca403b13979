package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.work.Work.written;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of neighbour sampling. From a pinned graph, a draw that looks at every in-edge first
 * copies the nodes' in-edges to the GPU. Any other chooses positions first and fetches only those
 * sources, which moves far less.
 */
final class LayerDraw {
  /** Beyond this, as when many trees hold one hub, the in-edges are read where they are. */
  private static final long MAX_COPIED_EDGES = 1L << 27;

  /** Up to this fanout, repeating a node's earlier draws is cheaper than a table of them. */
  private static final int MAX_REPEATED_DRAWS = 64;

  /** The struct of this name in {@code candidates.cuh}. */
  private record InEdges(Span starts, Span lengths, Span copyOffsets, Span sources, Span weights) {
    List<Span> fields() {
      return List.of(starts, lengths, copyOffsets, sources, weights);
    }
  }

  private final Gpu gpu;
  private final Work work;
  private final Adjacency graph;
  private final Draw draw;
  private final boolean pinned;
  private final boolean weighted;
  private final boolean labor;

  LayerDraw(Gpu gpu, Work work, Adjacency graph, Draw draw) {
    this.gpu = gpu;
    this.work = work;
    this.graph = graph;
    this.draw = draw;
    this.pinned = Backend.of(graph.indices().device()).onHost();
    this.weighted = draw.filter().weights() != null;
    this.labor = draw.method() instanceof Draw.Labor;
  }

  Picks run(Nodes nodes, @Nullable Picks kept, TensorLease lease) {
    int keptNodes = kept == null ? 0 : kept.nodeCount();
    int keptEdges = kept == null ? 0 : kept.sources().count();
    int count = nodes.count() - keptNodes;
    Nodes fresh = nodes.slice(keptNodes, count);
    List<Span> ids = List.of(work.read(fresh.ids()), work.read(fresh.trees()));
    InEdges edges = findInEdges(ids, count);
    List<Object> candidates = List.of(edges.fields(), findHoles(edges, fresh), drawFields());
    Span offsets = Scans.counters(work, count);
    work.launch("countPicks", count, candidates, offsets);
    long added = Scans.total(work, offsets);
    int total = Picks.checkedCount(keptEdges + added);

    Picks picks =
        new Picks(
            gpu.ints(lease, nodes.count() + 1L),
            lease.allocate(gpu.device(), DataType.INT64, total, 1),
            nodes.map(_ -> gpu.ints(lease, total)));
    Span indptr = work.write(picks.indptr());
    if (kept != null) {
      work.copy(work.read(kept.indptr()), indptr);
      work.copy(work.read(kept.positions()), work.write(picks.positions()));
      work.copy(work.read(kept.sources().ids()), work.write(picks.sources().ids()));
    }
    work.launch(
        "writeIndptr",
        count + 1L,
        offsets,
        keptEdges,
        indptr.slice(keptNodes, count + 1L, Integer.BYTES));
    if (nodes.trees() != null) {
      work.launch("spreadTrees", total, indptr, nodes.trees(), written(picks.sources().trees()));
    }
    Span positions = work.write(picks.positions().slice(keptEdges, added));
    Tensor sources = picks.sources().ids().slice(keptEdges, added);
    boolean fetchesSources = pinned && edges.copyOffsets.equals(Span.NONE);
    boolean perTree = draw.method() instanceof Draw.Independent keys && keys.perTree();
    choose(
        List.of(candidates, perTree ? ids : List.of(ids.getFirst(), Span.NONE), offsets),
        count,
        positions,
        fetchesSources ? Span.NONE : work.write(sources));
    if (fetchesSources) {
      RowMoves.gatherSome(work, graph.indices(), positions, sources);
    }
    return picks;
  }

  private InEdges findInEdges(List<Span> ids, int count) {
    Span starts = work.scratch(count, Long.BYTES);
    Span lengths = work.scratch(count, Long.BYTES);
    InEdges edges =
        new InEdges(
            starts,
            lengths,
            Span.NONE,
            work.read(graph.indices()),
            work.read(draw.filter().weights()));
    work.fetch(
        "findRanges",
        count,
        graph.indptr(),
        graph.edgeCount(),
        graph.times(),
        draw.filter().timeBounds(),
        ids,
        starts,
        lengths);
    return pinned && (weighted || (labor && draw.fanout() > 0))
        ? copyToDevice(edges, count)
        : edges;
  }

  private InEdges copyToDevice(InEdges edges, int count) {
    Span offsets = Scans.counters(work, count);
    work.copy(edges.lengths, offsets);
    long total = Scans.total(work, offsets);
    if (total > MAX_COPIED_EDGES) {
      return edges;
    }
    Span sources = work.scratch(total, Integer.BYTES);
    Span weights = weighted ? work.scratch(total, Float.BYTES) : Span.NONE;
    work.fetch(
        "copyInEdges", (long) count * Work.WARP, edges.sources, edges.starts, offsets, sources);
    if (weighted) {
      work.fetch(
          "copyInEdges", (long) count * Work.WARP, edges.weights, edges.starts, offsets, weights);
    }
    return new InEdges(edges.starts, edges.lengths, offsets, sources, weights);
  }

  private List<Span> findHoles(InEdges edges, Nodes nodes) {
    Span excluded = work.read(draw.filter().excluded());
    if (!weighted && excluded.bytes() == 0) {
      return List.of(Span.NONE, Span.NONE);
    }
    long threads = (long) nodes.count() * Work.WARP;
    Span ids = work.read(nodes.ids());
    Span indptr = Scans.counters(work, nodes.count());
    work.launch("findHoles", threads, edges.fields(), ids, excluded, indptr, Span.NONE);
    Span before = work.scratch(Scans.total(work, indptr), Integer.BYTES);
    if (before.bytes() > 0) {
      work.launch("findHoles", threads, edges.fields(), ids, excluded, indptr, before);
    }
    return List.of(indptr, before);
  }

  /** {@code rows} are the parameters that the three kernels here begin with. */
  private void choose(List<Object> rows, int count, Span positions, Span sources) {
    long picks = positions.bytes() / Long.BYTES;
    List<Span> proposals = List.of(Span.NONE, Span.NONE);
    if (!draw.replace() && draw.fanout() > 0 && !(draw.method() instanceof Draw.Latest)) {
      if (labor || weighted) {
        work.launch("race", (long) count * Work.WARP, rows, positions);
      } else if (draw.fanout() > MAX_REPEATED_DRAWS) {
        MinTable table = MinTable.of(work, picks);
        proposals = List.of(work.scratch(picks, Long.BYTES), table.values());
        work.launch("offerProposals", picks, rows, table.fields(), proposals.getFirst());
      }
    }
    work.launch("finishPicks", picks, rows, proposals, positions, sources);
  }

  /** The {@code Draw} of {@code sampling.cuh}. */
  private List<Object> drawFields() {
    List<Object> method =
        switch (draw.method()) {
          case Draw.Own _ -> throw new AssertionError("a user's rule runs on the CPU");
          case Draw.Independent(long key, _) -> List.of(0, key, 0, 0, 0);
          case Draw.Latest _ -> List.of(1, 0, 0, 0, 0);
          case Draw.Labor(long key, long nextKey, long phaseKey, int switched) ->
              List.of(2, key, nextKey, phaseKey, switched);
        };
    return List.of(draw.fanout(), draw.replace(), method);
  }
}
