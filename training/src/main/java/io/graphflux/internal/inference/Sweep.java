package io.graphflux.internal.inference;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleConsumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs passes over a graph's nodes, a {@link Chunk} at a time. A row's bits do not depend on its
 * chunk, so the order and the threads are free. Its creator closes it.
 */
public final class Sweep implements AutoCloseable {
  private static final int NODES = 2048;

  /** Very wide rows come in smaller chunks, of about this many numbers. */
  private static final int NUMBERS = 1 << 21;

  /** With fewer chunks, threads do better to share each one's kernels. */
  private static final int CHUNKS_TO_SHARE = 16;

  /** Takes a chunk's rows, which are on the model's device and last for the call. */
  public interface Sink {
    void accept(Chunk chunk, Tensor rows);
  }

  final Graph graph;
  final Device device;
  final Stage<SeedBatch, LayerBatch> inEdges;
  final Stage<SeedBatch, SampledBatch> inSubgraph;

  /** Passes whose nodes all fit one chunk share it, and so its edges. */
  private @Nullable Chunk whole;

  private DoubleConsumer progress = _ -> {};
  private long expected;
  private long computed;

  /** {@code device} is the model's. */
  public Sweep(Graph graph, Device device) {
    this.graph = graph;
    this.device = device;
    Stage<SeedBatch, SeedBatch> near = Stages.copyTo(FeatureRows.readerOf(graph.device(), device));
    inEdges =
        near.then(Stages.sampleLayer(graph, Fanouts.fromSeeds(Fanouts.ALL), Sampler.uniform()));
    inSubgraph = near.then(Stages.inSubgraph(graph)).then(Stages.copyTo(device));
  }

  /** The int32 ids from {@code first} on. */
  public static Tensor ids(int first, int count, TensorLease lease) {
    Tensor ids = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
    MemorySegment values = ids.segment();
    for (int i = 0; i < count; i++) {
      values.setAtIndex(JAVA_INT, i, first + i);
    }
    return ids;
  }

  /** The usual number of nodes in a chunk of this table. */
  public static int chunkSize(Table table) {
    return Math.clamp(NUMBERS / Math.max(1, table.width()), 1, NODES);
  }

  /** Tells {@code listener} the share that is done of the next so many rows. */
  public synchronized void expect(long rows, DoubleConsumer listener) {
    expected = rows;
    computed = 0;
    progress = listener;
  }

  /** Computes the table's rows for {@code nodes}, in order, {@code size} at a time. */
  public void run(Table table, Tensor nodes, int size, Sink out) {
    if (nodes.rows() == 0 || nodes.rows() > size) {
      IntStream.range(0, Math.ceilDiv((int) nodes.rows(), size))
          .forEach(index -> compute(table, nodes, index * size, size, false, out));
      return;
    }
    if (whole == null || !whole.nodes().equals(nodes)) {
      close();
      whole = new Chunk(this, table.nodeType(), nodes, 0, false);
    }
    compute(table, whole, out);
  }

  /** The same in any order, and with a chunk for each thread where that is faster. */
  void share(Table table, Tensor nodes, boolean inTableOrder, Sink out) {
    boolean onHost = Backend.of(device).onHost();
    int size = chunkSize(table) * (onHost ? 1 : 2);
    int chunks = Math.ceilDiv((int) nodes.rows(), size);
    IntConsumer task = index -> compute(table, nodes, index * size, size, inTableOrder, out);
    if (onHost && chunks >= CHUNKS_TO_SHARE) {
      Parallel.forEachAlone(chunks, task);
    } else {
      IntStream.range(0, chunks).forEach(task);
    }
  }

  /** Refuses a chunk's rows unless they are all numbers. */
  public void requireFinite(String what, Table table, Chunk chunk, Tensor hostRows) {
    Finite.require(
        hostRows,
        row -> Finite.ofNode(what, graph, table.nodeType(), chunk.nodes().getLong(row, 0)));
  }

  @Override
  public void close() {
    if (whole != null) {
      whole.close();
      whole = null;
    }
  }

  private void compute(Table table, Tensor nodes, int first, int size, boolean inOrder, Sink out) {
    Tensor own = nodes.slice(first, Math.min(size, nodes.rows() - first));
    try (Chunk chunk = new Chunk(this, table.nodeType(), own, first, inOrder)) {
      compute(table, chunk, out);
    }
  }

  private void compute(Table table, Chunk chunk, Sink out) {
    try (Tape tape = Tape.inference(device)) {
      out.accept(chunk, requireNonNull(table.rows).of(tape, chunk).tensor());
    }
    count(chunk.nodes().rows());
  }

  private synchronized void count(long rows) {
    computed += rows;
    if (rows > 0 && computed <= expected) {
      progress.accept((double) computed / (double) expected);
    }
  }
}
