package io.graphflux.internal.inference;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Some nodes of one type that a pass computes together, with their in-edges. One thread uses it.
 */
public final class Chunk implements AutoCloseable {
  private final Sweep sweep;
  private final String nodeType;
  private final Tensor nodes;
  private final int offset;
  private final boolean inTableOrder;
  private final List<Batches<?>> pipelines = new ArrayList<>();
  private @Nullable LayerBatch edges;
  private @Nullable SampledBatch subgraph;
  private @Nullable Object derived;

  /** With {@code inTableOrder}, the nodes are the rows from {@code offset} of computed tables. */
  Chunk(Sweep sweep, String nodeType, Tensor nodes, int offset, boolean inTableOrder) {
    this.sweep = sweep;
    this.nodeType = nodeType;
    this.nodes = nodes;
    this.offset = offset;
    this.inTableOrder = inTableOrder;
  }

  /** int32 ids, on the host. */
  public Tensor nodes() {
    return nodes;
  }

  /** The place of the first node among those that the pass visits. */
  public int offset() {
    return offset;
  }

  /** The table's rows for these nodes. */
  public Value own(Tape tape, Table table) {
    return inTableOrder && table.rows != null
        ? tape.constant(table.contents().asTensor().orElseThrow().slice(offset, nodes.rows()))
        : read(tape, table, nodes);
  }

  /** The table's rows for the input nodes of {@link #subgraph}. */
  public Value sources(Tape tape, Table table) {
    return read(tape, table, subgraph().inputNodes(table.nodeType()));
  }

  /** Where {@link #inPlace} has those rows. */
  public Tensor sourceRows(Tape tape, Table table) {
    return rowsOf(tape, table, subgraph().inputNodes(table.nodeType()));
  }

  /** The whole table, if the tape's kernels can read it where it is. SIMD must not read a file. */
  public static @Nullable Value inPlace(Tape tape, Table table) {
    return table
        .contents()
        .asTensor()
        .filter(all -> all.device().equals(tape.device()) && all.dataType() == DataType.FLOAT32)
        .filter(all -> !Backend.of(all.device()).onHost() || !all.segment().isMapped())
        .map(tape::constant)
        .orElse(null);
  }

  /** The in-edges of one type, whose indices are rows of {@link #sources}. */
  public Edges edges(EdgeType type) {
    return subgraph().blocks().getFirst().edges(type.name());
  }

  /** Each node's mean over its in-edges, straight from the table of their sources' messages. */
  public Value mean(Tape tape, EdgeType type, Table messages) {
    if (edges == null) {
      edges = load(sweep.inEdges);
    }
    Tensor indptr = tape.lease().on(tape.device(), edges.indptr(type.name()));
    Tensor sources =
        rowsOf(tape, messages, tape.lease().on(tape.device(), edges.sources(type.name())));
    Value table = inPlace(tape, messages);
    if (table == null) {
      // The messages are elsewhere, so each is fetched once.
      CompactionKernels.Compacted distinct =
          CompactionKernels.on(tape.device())
              .distinct(sources, (int) messages.contents().rows(), tape.lease());
      table = tape.read(messages.contents(), distinct.nodes().ids());
      sources = distinct.rows().getFirst();
    }
    return Ops.mean(tape, table, indptr, sources);
  }

  /** What {@code make} derives from all in-edges as one block. It is made once. */
  public <T> T block(Class<T> type, Function<BlockBatch, T> make) {
    if (derived == null) {
      derived = make.apply(subgraph());
    }
    return type.cast(derived);
  }

  @Override
  public void close() {
    pipelines.forEach(Batches::close);
  }

  private SampledBatch subgraph() {
    if (subgraph == null) {
      subgraph = load(sweep.inSubgraph);
    }
    return subgraph;
  }

  private <B extends Batch> B load(Stage<SeedBatch, B> stage) {
    ItemSet seeds = ItemSet.builder().add(nodeType, Map.of("seeds", nodes)).build();
    Items all = Items.of(seeds.with(Visibility.all())).batches((int) nodes.rows());
    Batches<B> pipeline = Batches.of(all.epoch(0).transform(stage));
    pipelines.add(pipeline);
    return pipeline.iterator().next();
  }

  private static Value read(Tape tape, Table table, Tensor ids) {
    return tape.read(table.contents(), rowsOf(tape, table, ids));
  }

  private static Tensor rowsOf(Tape tape, Table table, Tensor ids) {
    return table.ranks == null ? ids : RowKernels.select(table.ranks, ids, tape.lease());
  }
}
