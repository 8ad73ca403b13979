package io.graphflux.internal.deep;

import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.kernels.RowKernels;
import java.util.List;
import java.util.function.Consumer;

/** Operations over a {@link Neighborhood}, each with its gradient. */
final class GraphOps {
  private static final float LEAK = 0.2f;

  private GraphOps() {}

  /** The normalised adjacency times {@code x}. */
  static Value convolve(Tape tape, Neighborhood edges, Value x) {
    Tensor out = tape.allocate(edges.destinationCount(), x.columns());
    tape.math()
        .sumRows(
            edges.indptr(), edges.sourceRows(), edges.weights(1), x.tensor(), out, Write.REPLACE);
    return tape.record(out, List.of(x), gradient -> spreadBack(tape, edges, 1, gradient, x));
  }

  /** {@code (1 - alpha) * convolve(x) + alpha * initial}, in one tensor. */
  static Value teleport(Tape tape, Neighborhood edges, Value x, float alpha, Value initial) {
    MathKernels math = tape.math();
    Tensor out = tape.allocateLike(initial.tensor());
    math.scale(alpha, initial.tensor(), out, Write.REPLACE);
    math.sumRows(
        edges.indptr(), edges.sourceRows(), edges.weights(1 - alpha), x.tensor(), out, Write.ADD);
    return tape.record(
        out,
        List.of(x, initial),
        gradient -> {
          initial.contribute((sum, write) -> math.scale(alpha, gradient, sum, write));
          spreadBack(tape, edges, 1 - alpha, gradient, x);
        });
  }

  /** Each head's attention, by edge, from the scores of sources and of destinations. */
  static Value attention(Tape tape, Neighborhood edges, Value sources, Value destinations) {
    MathKernels math = tape.math();
    PropagationKernels kernels = PropagationKernels.on(tape.device());
    Tensor scores = RowKernels.select(sources.tensor(), edges.indices(), tape.lease());
    math.scale(
        1,
        RowKernels.select(destinations.tensor(), edges.destinationRows(), tape.lease()),
        scores,
        Write.ADD);
    Tensor shares = tape.allocateLike(scores);
    kernels.edgeSoftmax(edges.indptr(), scores, LEAK, shares);
    return tape.record(
        shares,
        List.of(sources, destinations),
        gradient -> {
          kernels.edgeSoftmaxGradient(edges.indptr(), scores, LEAK, shares, gradient);
          Neighborhood.Reversed bySource = edges.reversed();
          sources.contribute(
              (sum, write) ->
                  math.sumRows(bySource.indptr(), bySource.edges(), null, gradient, sum, write));
          MathKernels.Groups own =
              math.group(edges.destinationRows(), edges.destinationCount(), tape.lease());
          destinations.contribute(
              (sum, write) ->
                  math.sumRows(own.indptr(), own.positions(), null, gradient, sum, write));
        });
  }

  /** For each destination and head, the sum of its sources' rows, weighted by {@code shares}. */
  static Value attend(Tape tape, Neighborhood edges, Value shares, Value x) {
    PropagationKernels kernels = PropagationKernels.on(tape.device());
    Tensor out = tape.allocate(edges.destinationCount(), x.columns());
    kernels.sumHeads(edges.indptr(), edges.indices(), shares.tensor(), x.tensor(), out);
    return tape.record(
        out,
        List.of(shares, x),
        gradient -> {
          Neighborhood.Reversed bySource = edges.reversed();
          Tensor weights = RowKernels.select(shares.tensor(), bySource.edges(), tape.lease());
          contribute(
              tape,
              x,
              sum ->
                  kernels.sumHeads(
                      bySource.indptr(), bySource.destinations(), weights, gradient, sum));
          contribute(
              tape,
              shares,
              sum -> kernels.dotHeads(edges.indptr(), edges.indices(), gradient, x.tensor(), sum));
        });
  }

  /** The matrix product of two values, after {@code activation}. */
  static Value product(Tape tape, Value left, Value right, Activation activation) {
    MathKernels math = tape.math();
    Tensor out = tape.allocate(left.rows(), right.columns());
    math.matmul(left.tensor(), right.tensor(), Transpose.NEITHER, out, Write.REPLACE);
    Tensor slope =
        activation != Activation.IDENTITY && tape.isTraining() ? tape.allocateLike(out) : null;
    if (activation != Activation.IDENTITY) {
      math.activate(out, null, activation, Dropout.NONE, out, slope);
    }
    return tape.record(
        out,
        List.of(left, right),
        gradient -> {
          if (slope != null) {
            math.multiply(gradient, slope, gradient, Write.REPLACE);
          }
          right.contribute(
              (sum, write) -> math.matmul(left.tensor(), gradient, Transpose.LEFT, sum, write));
          left.contribute(
              (sum, write) -> math.matmul(gradient, right.tensor(), Transpose.RIGHT, sum, write));
        });
  }

  /** The rows of {@code own} and then the constant rows of {@code halo}, after dropout. */
  static Value joinAndDrop(Tape tape, Value own, Tensor halo, double probability) {
    MathKernels math = tape.math();
    Tensor out = tape.allocate(own.rows() + halo.rows(), own.columns());
    Dropout dropout = tape.dropout(probability);
    drop(math, own.tensor(), dropout, out.slice(0, own.rows()));
    drop(math, halo, tape.dropout(probability), out.slice(own.rows(), halo.rows()));
    // Dropout is its own derivative, and hashing again is cheaper than keeping the mask.
    return tape.record(
        out,
        List.of(own),
        gradient ->
            contribute(tape, own, sum -> drop(math, gradient.slice(0, own.rows()), dropout, sum)));
  }

  private static void drop(MathKernels math, Tensor x, Dropout dropout, Tensor out) {
    math.activate(x, null, Activation.IDENTITY, dropout, out, null);
  }

  private static void spreadBack(
      Tape tape, Neighborhood edges, float factor, Tensor gradient, Value x) {
    Neighborhood.Reversed bySource = edges.reversed();
    x.contribute(
        (sum, write) ->
            tape.math()
                .sumRows(
                    bySource.indptr(),
                    bySource.destinations(),
                    edges.reversedWeights(factor),
                    gradient,
                    sum,
                    write));
  }

  /** Contributes through a kernel that can only replace. */
  private static void contribute(Tape tape, Value value, Consumer<Tensor> kernel) {
    value.contribute(
        (sum, write) -> {
          Tensor term = write == Write.REPLACE ? sum : tape.allocateLike(sum);
          kernel.accept(term);
          if (write == Write.ADD) {
            tape.math().scale(1, term, sum, Write.ADD);
          }
        });
  }
}
