package io.graphflux.internal.math;

import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Applies a bias, an activation and dropout to runs of a matrix's elements, and stores them. */
final class Activator {
  private final float @Nullable [] biases;
  private final Activation activation;
  private final Dropout dropout;
  private final Matrix out;
  private final @Nullable Matrix slope;

  Activator(
      @Nullable Matrix bias,
      Activation activation,
      Dropout dropout,
      Matrix out,
      @Nullable Matrix slope) {
    this.biases = bias == null ? null : repeated(bias);
    this.activation = activation;
    this.dropout = dropout;
    this.out = out;
    this.slope = slope;
  }

  /** Takes the elements from {@code index} on in {@code values}. Both arrays hold a whole run. */
  void finish(long index, int count, float[] values, float[] slopes) {
    if (biases != null) {
      // With equal indexes into both arrays, the compiler vectorises the sum.
      System.arraycopy(biases, (int) (index % out.columns()), slopes, 0, count);
      Elementwise.add(slopes, values, count);
    }
    switch (activation) {
      case IDENTITY -> Arrays.fill(slopes, 0, count, 1);
      case RELU -> relu(values, slopes, count);
      case ELU -> elu(values, slopes, count);
      case GELU -> FloatOps.BEST.gelu(values, slopes, count);
    }
    if (dropout.threshold() != 0) {
      FloatOps.BEST.drop(dropout, index, values, slopes, count);
    }
    out.write(index, values, 0, count);
    if (slope != null) {
      slope.write(index, slopes, 0, count);
    }
  }

  /** The bias over and over, so that a run may start at any column. */
  private static float[] repeated(Matrix bias) {
    int columns = (int) bias.size();
    float[] values = new float[columns + Elementwise.RUN];
    for (int at = 0; columns > 0 && at < values.length; at += columns) {
      bias.read(0, values, at, Math.min(columns, values.length - at));
    }
    return values;
  }

  private static void relu(float[] x, float[] slope, int count) {
    for (int i = 0; i < count; i++) {
      x[i] = Math.max(x[i], 0);
      slope[i] = Math.signum(x[i]);
    }
  }

  private static void elu(float[] x, float[] slope, int count) {
    System.arraycopy(x, 0, slope, 0, count);
    FloatOps.BEST.exp(slope, -80, count);
    for (int i = 0; i < count; i++) {
      x[i] = Math.max(x[i], 0) + (slope[i] - 1);
    }
  }
}
