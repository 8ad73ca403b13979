package io.graphflux.internal.math;

import static io.graphflux.internal.math.Curves.B1;
import static io.graphflux.internal.math.Curves.B2;
import static io.graphflux.internal.math.Curves.B3;
import static io.graphflux.internal.math.Curves.B4;
import static io.graphflux.internal.math.Curves.B5;

import io.graphflux.internal.kernels.Dropout;

/** The definition of {@link FloatOps}, and what runs without the Vector API. */
final class ScalarFloatOps implements FloatOps {
  private static final int WIDTH = RowSums.LANES;

  @Override
  public void tile(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    for (int k = 0; k < depth; k++) {
      step(a, aAt + k, STRIDE, b, bAt + k * 2 * WIDTH, c, cAt);
    }
  }

  @Override
  public void tileTurned(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    for (int k = 0; k < depth; k++) {
      step(a, aAt + k * STRIDE, 1, b, bAt + k * STRIDE, c, cAt);
    }
  }

  /** Adds a row of {@code b} to each row of a tile, times factors that lie {@code gap} apart. */
  private static void step(float[] a, int aAt, int gap, float[] b, int bAt, float[] c, int cAt) {
    for (int i = 0; i < TILE_ROWS; i++) {
      float factor = a[aAt + i * gap];
      for (int j = 0; j < 2 * WIDTH; j++) {
        int at = cAt + i * STRIDE + j;
        c[at] = Fma.of(factor, b[bAt + j], c[at]);
      }
    }
  }

  @Override
  public void bend(
      float[] x, float[] slope, int at, int count, float[] out, int outAt, float[] sums) {
    for (int j = 0; j < count; j++) {
      out[outAt + j] = x[at + j] * slope[at + j];
      sums[j] += out[outAt + j];
    }
  }

  @Override
  public void exp(float[] x, float least, int count) {
    for (int i = 0; i < count; i++) {
      x[i] = Curves.exp(Math.max(Math.min(x[i], 0), least));
    }
  }

  @Override
  public void gelu(float[] x, float[] slope, int count) {
    for (int i = 0; i < count; i++) {
      float size = Math.min(Math.abs(x[i]), Curves.TAIL_END);
      float density = Curves.exp(size * size * -0.5f) * Curves.DENSITY_AT_ZERO;
      float t = 1 / Fma.of(size, Curves.P, 1);
      float tail = Fma.of(Fma.of(Fma.of(Fma.of(t, B5, B4), t, B3), t, B2), t, B1) * t * density;
      float below = x[i] < 0 ? tail : 1 - tail;
      slope[i] = Fma.of(x[i], density, below);
      x[i] *= below;
    }
  }

  @Override
  public void drop(Dropout dropout, long index, float[] x, float[] slope, int count) {
    for (int i = 0; i < count; i++) {
      float factor = dropout.factor(index + i);
      x[i] *= factor;
      slope[i] *= factor;
    }
  }
}
