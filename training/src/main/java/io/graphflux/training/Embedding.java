package io.graphflux.training;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Adam;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.TensorLease;
import java.lang.ref.WeakReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Learned input rows for a node type that has no features. A step reads and updates only its
 * batch's rows, with their own moments. Both happen on the training thread, so that a prefetch
 * cannot make a batch see stale rows. Another graph's nodes get the rows of their ids, or zeros.
 */
final class Embedding {
  /** Small, so that what is learned soon outweighs the noise. */
  private static final Init START = new Init(0, 0.1f);

  final EmbeddedIds ids;
  final Feature values;

  /** The values, and after them a row of zeros for unknown nodes. */
  private final Feature padded;

  private final Feature mean;
  private final Feature square;

  /** The graph of the last call, and its rows, unless it is the one that the ids are from. */
  private WeakReference<Graph> seen;

  private EmbeddedIds.@Nullable Match match;

  /** {@code own} is the graph that the ids are from, if that is at hand. */
  Embedding(Parameters parameters, EmbeddedIds ids, int width, @Nullable Graph own) {
    this.ids = ids;
    String name = "embedding[" + ids.nodeType() + "]";
    Tensor table =
        parameters
            .lease()
            .allocateTable(parameters.device(), DataType.FLOAT32, ids.count() + 1L, width);
    MathKernels.on(parameters.device()).fill(table.slice(ids.count(), 1), 0);
    padded = Feature.of(table);
    values = Feature.of(parameters.addWeights(name, table.slice(0, ids.count()), START));
    mean = Feature.of(parameters.addState(name + "/mean", ids.count(), width));
    square = Feature.of(parameters.addState(name + "/square", ids.count(), width));
    seen = new WeakReference<>(own == null ? null : CscGraph.of(own).root());
  }

  /** A row for each node of the graph. */
  Feature on(Graph graph) {
    CscGraph root = CscGraph.of(graph).root();
    boolean sameCount = graph.nodeCount(ids.nodeType()) == ids.count();
    if (!seen.refersTo(root) || (match == null && !sameCount)) {
      match = ids.new Match(graph);
      seen = new WeakReference<>(root);
    }
    if (match == null) {
      return values;
    }
    Tensor rows = match.rowsIn(graph);
    return sameCount && match.isInOrder() ? values : new Renumbered(padded, Feature.of(rows));
  }

  /** How many of the graph's nodes have no row. */
  long unknownIn(Graph graph) {
    Feature _ = on(graph);
    int[] rows = match == null ? new int[0] : match.rowsIn(graph).toIntArray();
    return IntStream.of(rows).filter(row -> row == ids.count()).count();
  }

  /** The rows of some nodes. One that is listed twice is updated once, by its summed gradient. */
  Value lookUp(Tape tape, Graph graph, Tensor nodes) {
    Feature table = on(graph);
    if (!tape.isTraining() || nodes.rows() == 0) {
      return tape.read(table, nodes);
    }
    if (!table.equals(values)) {
      throw Checks.refuse(
          "the model has embeddings for %d nodes%s, and trains them only on a graph of just those, in their order; build a model on this graph",
          ids.count(), Checks.ofType(ids.nodeType()));
    }
    CompactionKernels.Compacted compacted =
        CompactionKernels.on(tape.device()).distinct(nodes, ids.count(), tape.lease());
    Tensor distinct = compacted.nodes().ids();
    Value rows = tape.variable(tape.read(values, distinct).tensor());
    tape.onStep(adam -> update(tape, adam, distinct, rows));
    return Ops.select(tape, rows, compacted.rows().getFirst());
  }

  private void update(Tape tape, Adam adam, Tensor nodes, Value rows) {
    Tensor gradient = rows.gradient();
    if (gradient != null) {
      Tensor means = tape.read(mean, nodes).tensor();
      Tensor squares = tape.read(square, nodes).tensor();
      tape.math().adam(adam.current(0), null, gradient, rows.tensor(), means, squares);
      values.update(nodes, rows.tensor());
      mean.update(nodes, means);
      square.update(nodes, squares);
    }
  }

  /** Row {@code i} is row {@code numbers[i]} of the table. */
  private record Renumbered(Feature table, Feature numbers) implements Feature {
    @Override
    public long rows() {
      return numbers.rows();
    }

    @Override
    public int columns() {
      return table.columns();
    }

    @Override
    public DataType dataType() {
      return table.dataType();
    }

    @Override
    public Device device() {
      return table.device();
    }

    @Override
    public boolean mayBlock() {
      return false;
    }

    @Override
    public void read(Tensor nodes, Tensor out) {
      try (TensorLease lease = new TensorLease()) {
        table.read(
            lease.on(nodes.device(), FeatureRows.read(lease, Device.cpu(), numbers, nodes)), out);
      }
    }
  }
}
