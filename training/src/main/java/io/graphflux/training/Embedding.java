package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.autograd.Adam;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.CompactionKernels;

/**
 * Learned input rows for a node type that has no features. A step reads and updates only its
 * batch's rows, with their own moments. Both happen on the training thread, so that a prefetch
 * cannot make a batch see stale rows.
 */
record Embedding(Feature values, Feature mean, Feature square) {
  /** Small, so that what is learned soon outweighs the noise. */
  private static final Init START = new Init(0, 0.1f);

  static Embedding add(Parameters parameters, String nodeType, int nodes, int width) {
    String name = "embedding[" + nodeType + "]";
    return new Embedding(
        Feature.of(parameters.addWeights(name, nodes, width, START)),
        Feature.of(parameters.addState(name + "/mean", nodes, width)),
        Feature.of(parameters.addState(name + "/square", nodes, width)));
  }

  /** The rows {@code ids}. A node that is listed twice is updated once, by its summed gradient. */
  Value lookUp(Tape tape, Tensor ids) {
    if (!tape.isTraining() || ids.rows() == 0) {
      return tape.read(values, ids);
    }
    CompactionKernels.Compacted compacted =
        CompactionKernels.on(tape.device()).distinct(ids, (int) values.rows(), tape.lease());
    Tensor distinct = compacted.nodes().ids();
    Value rows = tape.variable(tape.read(values, distinct).tensor());
    tape.onStep(adam -> update(tape, adam, distinct, rows));
    return Ops.select(tape, rows, compacted.rows().getFirst());
  }

  private void update(Tape tape, Adam adam, Tensor ids, Value rows) {
    Tensor gradient = rows.gradient();
    if (gradient != null) {
      Tensor means = tape.read(mean, ids).tensor();
      Tensor squares = tape.read(square, ids).tensor();
      tape.math().adam(adam.current(0), null, gradient, rows.tensor(), means, squares);
      values.update(ids, rows.tensor());
      mean.update(ids, means);
      square.update(ids, squares);
    }
  }
}
