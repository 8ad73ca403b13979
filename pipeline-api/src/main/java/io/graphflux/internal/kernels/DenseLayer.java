package io.graphflux.internal.kernels;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code dropout(activation(sum of input * weights + bias))}. Its methods work this out with one
 * plain kernel after another, which a device may replace by fewer passes.
 */
public record DenseLayer(
    List<Term> terms, @Nullable Tensor bias, Activation activation, Dropout dropout) {
  /** An input and the weights that map it. */
  public record Term(Tensor input, Tensor weights) {}

  /** Where the gradients of a term go. A constant input has none. */
  public record TermSums(@Nullable Sum input, Sum weights) {}

  /** Where the gradients of a layer go. */
  public record Sums(List<TermSums> terms, @Nullable Sum bias) {}

  public long rows() {
    return terms.getFirst().input().rows();
  }

  public int columns() {
    return terms.getFirst().weights().columns();
  }

  /** Whether the result differs from the sum, so that gradients need its slope. */
  public boolean bends() {
    return bends(activation, dropout);
  }

  /** As {@link #bends()}, for an activation and dropout outside a layer. */
  public static boolean bends(Activation activation, Dropout dropout) {
    return activation != Activation.IDENTITY || dropout.threshold() != 0;
  }

  /** The plain form of {@link MathKernels#dense}. */
  public void forward(MathKernels math, Tensor out, @Nullable Tensor slope) {
    Write write = Write.REPLACE;
    for (Term term : terms) {
      math.matmul(term.input(), term.weights(), Transpose.NEITHER, out, write);
      write = Write.ADD;
    }
    if (bends() || bias != null) {
      math.activate(out, bias, activation, dropout, out, slope);
    }
  }

  /** The plain form of {@link MathKernels#denseGradients}. */
  public void backward(MathKernels math, Tensor gradient, @Nullable Tensor slope, Sums sums) {
    if (slope != null) {
      math.multiply(gradient, slope, gradient, Write.REPLACE);
    }
    Sum shift = sums.bias();
    if (shift != null) {
      math.columnSums(gradient, shift.tensor(), shift.write());
    }
    for (int i = 0; i < terms.size(); i++) {
      Term term = terms.get(i);
      Sum weights = sums.terms().get(i).weights();
      Sum input = sums.terms().get(i).input();
      math.matmul(term.input(), gradient, Transpose.LEFT, weights.tensor(), weights.write());
      if (input != null) {
        math.matmul(gradient, term.weights(), Transpose.RIGHT, input.tensor(), input.write());
      }
    }
  }
}
