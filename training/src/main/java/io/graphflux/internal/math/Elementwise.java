package io.graphflux.internal.math;

import io.graphflux.internal.kernels.AdamStep;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Sum;
import java.util.Arrays;

/**
 * Kernels that treat each element alone. They pass over memory once, a cache-sized run at a time;
 * the loops over a run are plain enough for the compiler to vectorise.
 */
final class Elementwise {
  /** A multiple of {@link FloatOps#MAX_WIDTH}. */
  static final int RUN = 1024;

  private Elementwise() {}

  private interface RunTask {
    void run(long index, int count, float[] a, float[] b, float[] c, float[] d);
  }

  static void fill(Matrix out, float value) {
    forRuns(
        out,
        (index, count, a, _, _, _) -> {
          Arrays.fill(a, 0, count, value);
          out.write(index, a, 0, count);
        });
  }

  static void scale(float factor, Matrix x, Matrix out, Write write) {
    forRuns(
        out,
        (index, count, a, b, c, _) -> {
          x.read(index, a, 0, count);
          Arrays.fill(b, 0, count, factor);
          product(a, b, c, out, index, count, write);
        });
  }

  static void multiply(Matrix x, Matrix y, Matrix out, Write write) {
    forRuns(
        out,
        (index, count, a, b, c, _) -> {
          x.read(index, a, 0, count);
          y.read(index, b, 0, count);
          product(a, b, c, out, index, count, write);
        });
  }

  static void activate(Matrix x, Activator activator) {
    forRuns(
        x,
        (index, count, values, slopes, _, _) -> {
          x.read(index, values, 0, count);
          activator.finish(index, count, values, slopes);
        });
  }

  static void adam(
      AdamStep step, float clip, Matrix gradient, Matrix values, Matrix mean, Matrix square) {
    forRuns(
        values,
        (index, count, g, w, m, v) -> {
          gradient.read(index, g, 0, count);
          values.read(index, w, 0, count);
          mean.read(index, m, 0, count);
          square.read(index, v, 0, count);
          blend(clip, g, step.weightDecay(), w, count);
          blend(step.beta1(), m, 1 - step.beta1(), g, count);
          multiply(g, g, count);
          blend(step.beta2(), v, 1 - step.beta2(), g, count);
          descend(step.stepSize(), step.rootCorrection(), step.epsilon(), m, v, w, count);
          values.write(index, w, 0, count);
          mean.write(index, m, 0, count);
          square.write(index, v, 0, count);
        });
  }

  /** Adds up, in order, the parts in the shape of {@code sum} that lie one after another. */
  static void addParts(Matrix parts, Sum sum) {
    Matrix out = new Matrix(sum.tensor());
    forRuns(
        out,
        (index, count, part, total, _, _) -> {
          out.start(sum.write(), index, total, 0, count);
          for (long at = index; at < parts.size(); at += out.size()) {
            parts.read(at, part, 0, count);
            add(part, total, count);
          }
          out.write(index, total, 0, count);
        });
  }

  static void add(float[] x, float[] sums, int count) {
    for (int i = 0; i < count; i++) {
      sums[i] += x[i];
    }
  }

  private static void forRuns(Matrix shape, RunTask task) {
    long size = shape.size();
    Parallel.forRanges(
        Math.ceilDiv(size, RUN),
        RUN,
        (from, to) -> {
          Scratch scratch = Scratch.get();
          for (long index = from * RUN; index < to * RUN; index += RUN) {
            task.run(
                index,
                (int) Math.min(RUN, size - index),
                scratch.floats(0, RUN),
                scratch.floats(1, RUN),
                scratch.floats(2, RUN),
                scratch.floats(3, RUN));
          }
        });
  }

  private static void product(
      float[] a, float[] b, float[] old, Matrix out, long index, int count, Write write) {
    multiply(b, a, count);
    if (write == Write.ADD) {
      out.read(index, old, 0, count);
      add(old, a, count);
    }
    out.write(index, a, 0, count);
  }

  private static void multiply(float[] factors, float[] x, int count) {
    for (int i = 0; i < count; i++) {
      x[i] *= factors[i];
    }
  }

  private static void blend(float keep, float[] x, float take, float[] y, int count) {
    for (int i = 0; i < count; i++) {
      x[i] = keep * x[i] + take * y[i];
    }
  }

  private static void descend(
      float size, float correction, float epsilon, float[] m, float[] v, float[] w, int count) {
    for (int i = 0; i < count; i++) {
      w[i] -= size * m[i] / ((float) Math.sqrt(v[i]) * correction + epsilon);
    }
  }
}
