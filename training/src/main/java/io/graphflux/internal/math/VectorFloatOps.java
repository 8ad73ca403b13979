package io.graphflux.internal.math;

import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.XOR;

import io.graphflux.internal.kernels.Dropout;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * {@link ScalarFloatOps}, a vector at a time. Accumulators are spelled out, since only locals stay
 * in registers. No method of ours takes or gives a vector: if the compiler does not inline it, the
 * vector goes through the heap, which is ten times slower.
 */
final class VectorFloatOps implements FloatOps {
  private static final VectorSpecies<Float> FLOATS =
      VectorSpecies.of(float.class, VectorShape.forBitSize(Float.SIZE * RowSums.LANES));
  private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
  private static final int WIDTH = FLOATS.length();
  private static final int[] LANE_NUMBERS = IntStream.range(0, WIDTH).toArray();

  private VectorFloatOps() {}

  /** Typed as the interface, so that verifying a caller does not load this class. */
  static FloatOps create() {
    return new VectorFloatOps();
  }

  @Override
  public void tile(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    FloatVector left0 = FloatVector.fromArray(FLOATS, c, cAt);
    FloatVector right0 = FloatVector.fromArray(FLOATS, c, cAt + WIDTH);
    FloatVector left1 = FloatVector.fromArray(FLOATS, c, cAt + STRIDE);
    FloatVector right1 = FloatVector.fromArray(FLOATS, c, cAt + STRIDE + WIDTH);
    FloatVector left2 = FloatVector.fromArray(FLOATS, c, cAt + 2 * STRIDE);
    FloatVector right2 = FloatVector.fromArray(FLOATS, c, cAt + 2 * STRIDE + WIDTH);
    FloatVector left3 = FloatVector.fromArray(FLOATS, c, cAt + 3 * STRIDE);
    FloatVector right3 = FloatVector.fromArray(FLOATS, c, cAt + 3 * STRIDE + WIDTH);
    for (int k = 0; k < depth; k++) {
      FloatVector left = FloatVector.fromArray(FLOATS, b, bAt + k * 2 * WIDTH);
      FloatVector right = FloatVector.fromArray(FLOATS, b, bAt + k * 2 * WIDTH + WIDTH);
      FloatVector factor = FloatVector.broadcast(FLOATS, a[aAt + k]);
      left0 = factor.fma(left, left0);
      right0 = factor.fma(right, right0);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k + STRIDE]);
      left1 = factor.fma(left, left1);
      right1 = factor.fma(right, right1);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k + 2 * STRIDE]);
      left2 = factor.fma(left, left2);
      right2 = factor.fma(right, right2);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k + 3 * STRIDE]);
      left3 = factor.fma(left, left3);
      right3 = factor.fma(right, right3);
    }
    left0.intoArray(c, cAt);
    right0.intoArray(c, cAt + WIDTH);
    left1.intoArray(c, cAt + STRIDE);
    right1.intoArray(c, cAt + STRIDE + WIDTH);
    left2.intoArray(c, cAt + 2 * STRIDE);
    right2.intoArray(c, cAt + 2 * STRIDE + WIDTH);
    left3.intoArray(c, cAt + 3 * STRIDE);
    right3.intoArray(c, cAt + 3 * STRIDE + WIDTH);
  }

  @Override
  public void tileTurned(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    FloatVector left0 = FloatVector.fromArray(FLOATS, c, cAt);
    FloatVector right0 = FloatVector.fromArray(FLOATS, c, cAt + WIDTH);
    FloatVector left1 = FloatVector.fromArray(FLOATS, c, cAt + STRIDE);
    FloatVector right1 = FloatVector.fromArray(FLOATS, c, cAt + STRIDE + WIDTH);
    FloatVector left2 = FloatVector.fromArray(FLOATS, c, cAt + 2 * STRIDE);
    FloatVector right2 = FloatVector.fromArray(FLOATS, c, cAt + 2 * STRIDE + WIDTH);
    FloatVector left3 = FloatVector.fromArray(FLOATS, c, cAt + 3 * STRIDE);
    FloatVector right3 = FloatVector.fromArray(FLOATS, c, cAt + 3 * STRIDE + WIDTH);
    for (int k = 0; k < depth; k++) {
      FloatVector left = FloatVector.fromArray(FLOATS, b, bAt + k * STRIDE);
      FloatVector right = FloatVector.fromArray(FLOATS, b, bAt + k * STRIDE + WIDTH);
      FloatVector factor = FloatVector.broadcast(FLOATS, a[aAt + k * STRIDE]);
      left0 = factor.fma(left, left0);
      right0 = factor.fma(right, right0);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k * STRIDE + 1]);
      left1 = factor.fma(left, left1);
      right1 = factor.fma(right, right1);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k * STRIDE + 2]);
      left2 = factor.fma(left, left2);
      right2 = factor.fma(right, right2);
      factor = FloatVector.broadcast(FLOATS, a[aAt + k * STRIDE + 3]);
      left3 = factor.fma(left, left3);
      right3 = factor.fma(right, right3);
    }
    left0.intoArray(c, cAt);
    right0.intoArray(c, cAt + WIDTH);
    left1.intoArray(c, cAt + STRIDE);
    right1.intoArray(c, cAt + STRIDE + WIDTH);
    left2.intoArray(c, cAt + 2 * STRIDE);
    right2.intoArray(c, cAt + 2 * STRIDE + WIDTH);
    left3.intoArray(c, cAt + 3 * STRIDE);
    right3.intoArray(c, cAt + 3 * STRIDE + WIDTH);
  }

  @Override
  public void bend(
      float[] x, float[] slope, int at, int count, float[] out, int outAt, float[] sums) {
    for (int j = 0; j < count; j += WIDTH) {
      FloatVector product =
          FloatVector.fromArray(FLOATS, x, at + j)
              .mul(FloatVector.fromArray(FLOATS, slope, at + j));
      product.intoArray(out, outAt + j);
      FloatVector.fromArray(FLOATS, sums, j).add(product).intoArray(sums, j);
    }
  }

  @Override
  public void gelu(float[] x, float[] slope, int count) {
    // Two short loops: one long one would pass the compiler's inlining budget, and box its vectors.
    densities(x, slope, count);
    FloatVector one = FloatVector.broadcast(FLOATS, 1);
    FloatVector b1 = FloatVector.broadcast(FLOATS, Curves.B1);
    FloatVector b2 = FloatVector.broadcast(FLOATS, Curves.B2);
    FloatVector b3 = FloatVector.broadcast(FLOATS, Curves.B3);
    for (int i = 0; i < count; i += WIDTH) {
      FloatVector value = FloatVector.fromArray(FLOATS, x, i);
      FloatVector density = FloatVector.fromArray(FLOATS, slope, i);
      FloatVector t = one.div(value.abs().min(Curves.TAIL_END).fma(Curves.P, 1));
      FloatVector tail =
          t.fma(Curves.B5, Curves.B4).fma(t, b3).fma(t, b2).fma(t, b1).mul(t).mul(density);
      FloatVector below = one.sub(tail).blend(tail, value.lt(0));
      value.fma(density, below).intoArray(slope, i);
      value.mul(below).intoArray(x, i);
    }
  }

  private static void densities(float[] x, float[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = x[i] * x[i] * -0.5f;
    }
    exp(out, Curves.TAIL_END * Curves.TAIL_END * -0.5f, Curves.DENSITY_AT_ZERO, count);
  }

  @Override
  public void exp(float[] x, float least, int count) {
    exp(x, least, 1, count);
  }

  private static void exp(float[] x, float least, float factor, int count) {
    FloatVector high = FloatVector.broadcast(FLOATS, -Curves.LN2_HIGH);
    FloatVector low = FloatVector.broadcast(FLOATS, -Curves.LN2_LOW);
    FloatVector one = FloatVector.broadcast(FLOATS, 1);
    FloatVector e2 = FloatVector.broadcast(FLOATS, Curves.E2);
    FloatVector e3 = FloatVector.broadcast(FLOATS, Curves.E3);
    FloatVector e4 = FloatVector.broadcast(FLOATS, Curves.E4);
    for (int i = 0; i < count; i += WIDTH) {
      FloatVector power = FloatVector.fromArray(FLOATS, x, i).min(0).max(least);
      FloatVector shifted = power.fma(Curves.LOG2_E, Curves.ROUNDER);
      FloatVector twos = shifted.sub(Curves.ROUNDER);
      FloatVector r = twos.fma(low, twos.fma(high, power));
      FloatVector series = r.fma(Curves.E6, Curves.E5).fma(r, e4).fma(r, e3);
      series = series.fma(r, e2).fma(r, one).fma(r, one);
      FloatVector scale =
          shifted.reinterpretAsInts().add(127).lanewise(LSHL, 23).reinterpretAsFloats();
      series.mul(scale).mul(factor).intoArray(x, i);
    }
  }

  @Override
  public void drop(Dropout dropout, long index, float[] x, float[] slope, int count) {
    int low = (int) dropout.key();
    int high = (int) (dropout.key() >>> 32);
    int threshold = dropout.threshold() + Integer.MIN_VALUE;
    int scale = Float.floatToRawIntBits(dropout.scale());
    for (int i = 0; i < count; i += WIDTH) {
      // Hash.ofId, then an unsigned comparison.
      IntVector h =
          IntVector.fromArray(INTS, LANE_NUMBERS, 0)
              .add((int) index + i)
              .lanewise(XOR, low)
              .mul(0x21F0AAAD);
      h = h.lanewise(XOR, h.lanewise(LSHR, 16)).add(high).mul(0x735A2D97);
      h = h.lanewise(XOR, h.lanewise(LSHR, 15)).mul(0x9E3779B1).add(Integer.MIN_VALUE);
      FloatVector factor =
          IntVector.broadcast(INTS, scale).blend(0, h.lt(threshold)).reinterpretAsFloats();
      FloatVector.fromArray(FLOATS, x, i).mul(factor).intoArray(x, i);
      FloatVector.fromArray(FLOATS, slope, i).mul(factor).intoArray(slope, i);
    }
  }
}
