package io.graphflux.training;

import io.graphflux.batch.BlockBatch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Ops.Term;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Groups;
import java.util.List;

/**
 * Predicts for whole graphs, by a linear map of the mean of their nodes' rows and of the sum. The
 * one suits what does not depend on a graph's size, and the other what is counted.
 */
record Pooling(Linear ofMean, Parameter ofSum) {
  /** Keeps the sum over a few dozen nodes near the size of their mean. */
  private static final float SUM_FACTOR = 1f / 32;

  static Pooling add(Parameters parameters, Shape shape, int outputs) {
    int width = shape.outputs();
    return new Pooling(
        Linear.add(parameters, "pooling/mean", width, outputs, shape.weightDecay()),
        parameters.add("pooling/sum", width, outputs, Init.fanIn(width), shape.weightDecay()));
  }

  /** Zeros for a graph without nodes. */
  static Value means(Tape tape, Value nodes, BlockBatch batch) {
    Groups graphs = graphs(tape, batch);
    return Ops.mean(tape, nodes, graphs.indptr(), graphs.positions());
  }

  Value logits(Tape tape, Value nodes, BlockBatch batch) {
    Groups graphs = graphs(tape, batch);
    Tensor factors = tape.filled(nodes.rows(), 1, SUM_FACTOR);
    List<Term> terms =
        List.of(
            new Term(Ops.mean(tape, nodes, graphs.indptr(), graphs.positions()), ofMean.weights()),
            new Term(
                Ops.weightedSum(tape, nodes, graphs.indptr(), graphs.positions(), factors), ofSum));
    return Ops.dense(tape, terms, ofMean.bias(), Activation.IDENTITY, 0);
  }

  private static Groups graphs(Tape tape, BlockBatch batch) {
    Tensor graphOf = batch.blocks().getLast().subgraphs(batch.itemTypes().getFirst()).orElseThrow();
    return tape.math().group(graphOf, batch.seedCount(), tape.lease());
  }
}
