package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One worker's neighbour sampling, in three passes: count each node's edges, choose their
 * positions, then load their sources. In one loop every load would wait for the one before.
 */
final class NeighborSampler {
  /** The draws for some nodes, whose rows in the adjacency are {@code rows}. */
  private record Job(
      MemorySegment indices,
      MemorySegment rows,
      Nodes nodes,
      Draw draw,
      Candidates candidates,
      MemorySegment positions) {}

  private final Chooser chooser = new Chooser();
  private final FloydBlock block = new FloydBlock();
  private final RowToucher toucher = new RowToucher();
  private final @Nullable LaborChooser laborChooser;

  /**
   * Per node: its first candidate's position, or -1 if the candidates have gaps or weights; and
   * their number.
   */
  private long[] starts = new long[0];

  private int[] counts = new int[0];
  private int[] chosen = new int[0];

  /** The positions that a user's rule chose, for all nodes in turn. */
  private long[] answers = new long[0];

  /** With no {@code laborChooser}, every node takes the plain path. */
  NeighborSampler(@Nullable LaborChooser laborChooser) {
    this.laborChooser = laborChooser;
  }

  Picks sample(Adjacency graph, Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
    Device device = nodes.ids().device();
    int keptNodes = kept == null ? 0 : kept.nodeCount();
    int keptEdges = kept == null ? 0 : kept.sources().count();
    Nodes fresh = nodes.slice(keptNodes, nodes.count() - keptNodes);
    Candidates candidates = new Candidates(graph, draw.filter());
    MemorySegment rows = fresh.rows().segment();
    measure(graph, rows, fresh, draw, candidates);
    if (draw.method() instanceof Draw.Own rule) {
      ask(rule, rows, fresh, draw, candidates);
    }

    DenseTensor indptr = lease.allocate(device, DataType.INT32, nodes.count() + 1L, 1);
    int edges =
        accumulate(
            fresh.count(), draw, keptEdges, indptr.slice(keptNodes, fresh.count() + 1L).segment());
    DenseTensor positions = lease.allocate(device, DataType.INT64, edges, 1);
    DenseTensor sources = lease.allocate(device, DataType.INT32, edges, 1);
    if (kept != null) {
      indptr.slice(0, keptNodes).copyFrom(kept.indptr().slice(0, keptNodes));
      positions.slice(0, keptEdges).copyFrom(kept.positions());
      sources.slice(0, keptEdges).copyFrom(kept.sources().ids());
    }
    if (edges > keptEdges) {
      pick(
          new Job(
              graph.indices().segment(),
              rows,
              fresh,
              draw,
              candidates,
              positions.slice(keptEdges, edges - keptEdges).segment()),
          sources.slice(keptEdges, edges - keptEdges).segment());
    }
    Tensor trees = null;
    if (nodes.trees() != null) {
      trees =
          RowKernels.select(nodes.trees(), CompactionKernels.rowsOf(indptr, edges, lease), lease);
    }
    return new Picks(indptr, positions, new Nodes(sources, trees));
  }

  /** Fills {@link #answers}, and replaces each node's count by how many edges it takes. */
  private void ask(
      Draw.Own rule, MemorySegment rows, Nodes nodes, Draw draw, Candidates candidates) {
    MemorySegment ids = nodes.ids().segment();
    MemorySegment trees = trees(nodes);
    for (int i = 0, at = 0, count = nodes.count(); i < count; i++) {
      int most = taken(draw, counts[i]);
      if (most == 0) {
        counts[i] = 0;
        continue;
      }
      int node = ids.getAtIndex(Layouts.INT, i);
      long start = starts[i];
      if (start < 0) {
        candidates.load(rows.getAtIndex(Layouts.INT, i), node, tree(trees, i));
      }
      IntToLongFunction positions = start < 0 ? candidates.positions() : edge -> start + edge;
      int[] picks = rule.choose(node, tree(trees, i), counts[i], positions, most);
      int end = Picks.checkedCount((long) at + picks.length);
      if (end > answers.length) {
        answers = Arrays.copyOf(answers, (int) Math.min(2L * end, Picks.MAX_EDGES));
      }
      for (int pick : picks) {
        answers[at++] = positions.applyAsLong(pick);
      }
      counts[i] = picks.length;
    }
  }

  private void pick(Job job, MemorySegment sources) {
    Draw draw = job.draw();
    int nodes = job.nodes().count();
    int edges = (int) (sources.byteSize() / Integer.BYTES);
    if (draw.method() instanceof Draw.Own) {
      MemorySegment.copy(answers, 0, job.positions(), Layouts.LONG, 0, edges);
      load(job.indices(), job.positions(), edges, sources);
      return;
    }
    if (draw.method() instanceof Draw.Independent keys && FloydBlock.suits(draw)) {
      if (!block.chooseRanges(keys, draw.fanout(), job.nodes(), starts, counts, job.positions())) {
        int _ = choose(job, 0, nodes, 0, /* rangesDone= */ true);
      }
      load(job.indices(), job.positions(), edges, sources);
      return;
    }
    // LABOR reads whole rows, so a few nodes' sources are loaded while those are in the cache.
    for (int first = 0, at = 0; first < nodes; first += RowToucher.ROWS) {
      int end = first + Math.min(RowToucher.ROWS, nodes - first);
      if (draw.method() instanceof Draw.Labor) {
        toucher.touch(job.indices(), starts, counts, first, end);
      }
      int next = choose(job, first, end, at, /* rangesDone= */ false);
      for (; at < next; at++) {
        sources.setAtIndex(
            Layouts.INT,
            at,
            job.indices().getAtIndex(Layouts.INT, job.positions().getAtIndex(Layouts.LONG, at)));
      }
    }
  }

  private void measure(
      Adjacency graph, MemorySegment rows, Nodes nodes, Draw draw, Candidates candidates) {
    int count = nodes.count();
    starts = ScratchPool.atLeast(starts, count);
    counts = ScratchPool.atLeast(counts, count);
    MemorySegment ids = nodes.ids().segment();
    readRows(graph.indptr().segment(), rows, count, starts, counts);
    if (!draw.filter().equals(Draw.Filter.NONE) || laborChooser == null) {
      MemorySegment trees = trees(nodes);
      for (int i = 0; i < count; i++) {
        candidates.load(
            rows.getAtIndex(Layouts.INT, i), ids.getAtIndex(Layouts.INT, i), tree(trees, i));
        counts[i] = candidates.count();
        starts[i] =
            candidates.isRange() && !candidates.isWeighted() && laborChooser != null
                ? candidates.position(0)
                : -1;
      }
    }
  }

  private static void readRows(
      MemorySegment indptr, MemorySegment ids, int count, long[] starts, int[] counts) {
    for (int i = 0; i < count; i++) {
      long node = ids.getAtIndex(Layouts.INT, i);
      starts[i] = indptr.getAtIndex(Layouts.LONG, node);
      counts[i] = (int) (indptr.getAtIndex(Layouts.LONG, node + 1) - starts[i]);
    }
  }

  private int accumulate(int nodes, Draw draw, int first, MemorySegment indptr) {
    long total = first;
    boolean asked = draw.method() instanceof Draw.Own;
    for (int i = 0; i < nodes; i++) {
      indptr.setAtIndex(Layouts.INT, i, (int) total);
      total += asked ? counts[i] : taken(draw, counts[i]);
    }
    indptr.setAtIndex(Layouts.INT, nodes, Picks.checkedCount(total));
    return (int) total;
  }

  private static int taken(Draw draw, int candidates) {
    if (draw.fanout() < 0) {
      return candidates;
    }
    return draw.replace() && candidates > 0 ? draw.fanout() : Math.min(candidates, draw.fanout());
  }

  /**
   * Writes the positions for nodes {@code first} up to {@code end} from {@code at} on, and returns
   * their end.
   */
  private int choose(Job job, int first, int end, int at, boolean rangesDone) {
    Draw draw = job.draw();
    Candidates candidates = job.candidates();
    MemorySegment out = job.positions();
    MemorySegment ids = job.nodes().ids().segment();
    MemorySegment trees = trees(job.nodes());
    boolean drawsAlways = draw.replace() && draw.fanout() >= 0;
    for (int i = first; i < end; i++) {
      int count = counts[i];
      int k = taken(draw, count);
      long start = starts[i];
      boolean all = k == 0 || (k == count && !drawsAlways);
      if (rangesDone && start >= 0) {
        at += k;
        continue;
      }
      if (all && start >= 0) {
        for (int j = 0; j < k; j++) {
          out.setAtIndex(Layouts.LONG, at + j, start + j);
        }
      } else {
        int node = ids.getAtIndex(Layouts.INT, i);
        chosen = ScratchPool.atLeast(chosen, LaborChooser.roomFor(k));
        int[] picks = chosen;
        if (start >= 0
            && !drawsAlways
            && chooseInRange(draw, job.indices(), i, node, tree(trees, i), picks)) {
          for (int j = 0; j < k; j++) {
            out.setAtIndex(Layouts.LONG, at + j, start + picks[j]);
          }
        } else {
          candidates.load(job.rows().getAtIndex(Layouts.INT, i), node, tree(trees, i));
          if (!all) {
            chooser.choose(draw, candidates, node, tree(trees, i), k, picks);
          }
          for (int j = 0; j < k; j++) {
            out.setAtIndex(Layouts.LONG, at + j, candidates.position(all ? j : picks[j]));
          }
        }
      }
      at += k;
    }
    return at;
  }

  /** The two common draws, which need nothing but the range. */
  private boolean chooseInRange(
      Draw draw, MemorySegment indices, int row, int node, int tree, int[] picks) {
    if (draw.method() instanceof Draw.Independent keys) {
      chooser.floyd(keys.keyOf(node, tree), counts[row], draw.fanout(), picks);
      return true;
    }
    if (draw.method() instanceof Draw.Labor labor && laborChooser != null) {
      laborChooser.choose(labor, indices, starts[row], counts[row], draw.fanout(), picks);
      return true;
    }
    return false;
  }

  /** The loop must start at 0: from a variable, it compiles to code that is 40% slower. */
  private static void load(
      MemorySegment indices, MemorySegment positions, int count, MemorySegment out) {
    for (int i = 0; i < count; i++) {
      // Each instruction saved lets more cache misses overlap, and getAtIndex checks for overflow.
      long offset = positions.getAtIndex(Layouts.LONG, i) * Integer.BYTES;
      out.setAtIndex(Layouts.INT, i, indices.get(Layouts.INT, offset));
    }
  }

  private static @Nullable MemorySegment trees(Nodes nodes) {
    return nodes.trees() == null ? null : nodes.trees().segment();
  }

  private static int tree(@Nullable MemorySegment trees, int row) {
    return trees == null ? 0 : trees.getAtIndex(Layouts.INT, row);
  }
}
