package io.graphflux.internal.math;

import static io.graphflux.internal.math.FloatOps.STRIDE;
import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The tiles of {@link FloatOps} at three times the height, with the same bits. They need the 32
 * registers of AVX-512, and load a third as many vectors per FMA. Sums are spelled out, since only
 * locals stay in registers, and each tile has its own loop, since only constant strides spare range
 * checks.
 */
final class TallTiles {
  static final int ROWS = 12;
  static final int WIDTH = 16;

  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_512;

  private TallTiles() {}

  /** As {@link FloatOps#tile}. */
  static void tile(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    FloatVector left0 = fromArray(FLOATS, c, cAt);
    FloatVector right0 = fromArray(FLOATS, c, cAt + WIDTH);
    FloatVector left1 = fromArray(FLOATS, c, cAt + STRIDE);
    FloatVector right1 = fromArray(FLOATS, c, cAt + STRIDE + WIDTH);
    FloatVector left2 = fromArray(FLOATS, c, cAt + 2 * STRIDE);
    FloatVector right2 = fromArray(FLOATS, c, cAt + 2 * STRIDE + WIDTH);
    FloatVector left3 = fromArray(FLOATS, c, cAt + 3 * STRIDE);
    FloatVector right3 = fromArray(FLOATS, c, cAt + 3 * STRIDE + WIDTH);
    FloatVector left4 = fromArray(FLOATS, c, cAt + 4 * STRIDE);
    FloatVector right4 = fromArray(FLOATS, c, cAt + 4 * STRIDE + WIDTH);
    FloatVector left5 = fromArray(FLOATS, c, cAt + 5 * STRIDE);
    FloatVector right5 = fromArray(FLOATS, c, cAt + 5 * STRIDE + WIDTH);
    FloatVector left6 = fromArray(FLOATS, c, cAt + 6 * STRIDE);
    FloatVector right6 = fromArray(FLOATS, c, cAt + 6 * STRIDE + WIDTH);
    FloatVector left7 = fromArray(FLOATS, c, cAt + 7 * STRIDE);
    FloatVector right7 = fromArray(FLOATS, c, cAt + 7 * STRIDE + WIDTH);
    FloatVector left8 = fromArray(FLOATS, c, cAt + 8 * STRIDE);
    FloatVector right8 = fromArray(FLOATS, c, cAt + 8 * STRIDE + WIDTH);
    FloatVector left9 = fromArray(FLOATS, c, cAt + 9 * STRIDE);
    FloatVector right9 = fromArray(FLOATS, c, cAt + 9 * STRIDE + WIDTH);
    FloatVector left10 = fromArray(FLOATS, c, cAt + 10 * STRIDE);
    FloatVector right10 = fromArray(FLOATS, c, cAt + 10 * STRIDE + WIDTH);
    FloatVector left11 = fromArray(FLOATS, c, cAt + 11 * STRIDE);
    FloatVector right11 = fromArray(FLOATS, c, cAt + 11 * STRIDE + WIDTH);
    for (int k = 0; k < depth; k++) {
      FloatVector left = fromArray(FLOATS, b, bAt + k * 2 * WIDTH);
      FloatVector right = fromArray(FLOATS, b, bAt + k * 2 * WIDTH + WIDTH);
      FloatVector factor = broadcast(FLOATS, a[aAt + k]);
      left0 = factor.fma(left, left0);
      right0 = factor.fma(right, right0);
      factor = broadcast(FLOATS, a[aAt + k + STRIDE]);
      left1 = factor.fma(left, left1);
      right1 = factor.fma(right, right1);
      factor = broadcast(FLOATS, a[aAt + k + 2 * STRIDE]);
      left2 = factor.fma(left, left2);
      right2 = factor.fma(right, right2);
      factor = broadcast(FLOATS, a[aAt + k + 3 * STRIDE]);
      left3 = factor.fma(left, left3);
      right3 = factor.fma(right, right3);
      factor = broadcast(FLOATS, a[aAt + k + 4 * STRIDE]);
      left4 = factor.fma(left, left4);
      right4 = factor.fma(right, right4);
      factor = broadcast(FLOATS, a[aAt + k + 5 * STRIDE]);
      left5 = factor.fma(left, left5);
      right5 = factor.fma(right, right5);
      factor = broadcast(FLOATS, a[aAt + k + 6 * STRIDE]);
      left6 = factor.fma(left, left6);
      right6 = factor.fma(right, right6);
      factor = broadcast(FLOATS, a[aAt + k + 7 * STRIDE]);
      left7 = factor.fma(left, left7);
      right7 = factor.fma(right, right7);
      factor = broadcast(FLOATS, a[aAt + k + 8 * STRIDE]);
      left8 = factor.fma(left, left8);
      right8 = factor.fma(right, right8);
      factor = broadcast(FLOATS, a[aAt + k + 9 * STRIDE]);
      left9 = factor.fma(left, left9);
      right9 = factor.fma(right, right9);
      factor = broadcast(FLOATS, a[aAt + k + 10 * STRIDE]);
      left10 = factor.fma(left, left10);
      right10 = factor.fma(right, right10);
      factor = broadcast(FLOATS, a[aAt + k + 11 * STRIDE]);
      left11 = factor.fma(left, left11);
      right11 = factor.fma(right, right11);
    }
    left0.intoArray(c, cAt);
    right0.intoArray(c, cAt + WIDTH);
    left1.intoArray(c, cAt + STRIDE);
    right1.intoArray(c, cAt + STRIDE + WIDTH);
    left2.intoArray(c, cAt + 2 * STRIDE);
    right2.intoArray(c, cAt + 2 * STRIDE + WIDTH);
    left3.intoArray(c, cAt + 3 * STRIDE);
    right3.intoArray(c, cAt + 3 * STRIDE + WIDTH);
    left4.intoArray(c, cAt + 4 * STRIDE);
    right4.intoArray(c, cAt + 4 * STRIDE + WIDTH);
    left5.intoArray(c, cAt + 5 * STRIDE);
    right5.intoArray(c, cAt + 5 * STRIDE + WIDTH);
    left6.intoArray(c, cAt + 6 * STRIDE);
    right6.intoArray(c, cAt + 6 * STRIDE + WIDTH);
    left7.intoArray(c, cAt + 7 * STRIDE);
    right7.intoArray(c, cAt + 7 * STRIDE + WIDTH);
    left8.intoArray(c, cAt + 8 * STRIDE);
    right8.intoArray(c, cAt + 8 * STRIDE + WIDTH);
    left9.intoArray(c, cAt + 9 * STRIDE);
    right9.intoArray(c, cAt + 9 * STRIDE + WIDTH);
    left10.intoArray(c, cAt + 10 * STRIDE);
    right10.intoArray(c, cAt + 10 * STRIDE + WIDTH);
    left11.intoArray(c, cAt + 11 * STRIDE);
    right11.intoArray(c, cAt + 11 * STRIDE + WIDTH);
  }

  /** As {@link FloatOps#tileTurned}. */
  static void tileTurned(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt) {
    FloatVector left0 = fromArray(FLOATS, c, cAt);
    FloatVector right0 = fromArray(FLOATS, c, cAt + WIDTH);
    FloatVector left1 = fromArray(FLOATS, c, cAt + STRIDE);
    FloatVector right1 = fromArray(FLOATS, c, cAt + STRIDE + WIDTH);
    FloatVector left2 = fromArray(FLOATS, c, cAt + 2 * STRIDE);
    FloatVector right2 = fromArray(FLOATS, c, cAt + 2 * STRIDE + WIDTH);
    FloatVector left3 = fromArray(FLOATS, c, cAt + 3 * STRIDE);
    FloatVector right3 = fromArray(FLOATS, c, cAt + 3 * STRIDE + WIDTH);
    FloatVector left4 = fromArray(FLOATS, c, cAt + 4 * STRIDE);
    FloatVector right4 = fromArray(FLOATS, c, cAt + 4 * STRIDE + WIDTH);
    FloatVector left5 = fromArray(FLOATS, c, cAt + 5 * STRIDE);
    FloatVector right5 = fromArray(FLOATS, c, cAt + 5 * STRIDE + WIDTH);
    FloatVector left6 = fromArray(FLOATS, c, cAt + 6 * STRIDE);
    FloatVector right6 = fromArray(FLOATS, c, cAt + 6 * STRIDE + WIDTH);
    FloatVector left7 = fromArray(FLOATS, c, cAt + 7 * STRIDE);
    FloatVector right7 = fromArray(FLOATS, c, cAt + 7 * STRIDE + WIDTH);
    FloatVector left8 = fromArray(FLOATS, c, cAt + 8 * STRIDE);
    FloatVector right8 = fromArray(FLOATS, c, cAt + 8 * STRIDE + WIDTH);
    FloatVector left9 = fromArray(FLOATS, c, cAt + 9 * STRIDE);
    FloatVector right9 = fromArray(FLOATS, c, cAt + 9 * STRIDE + WIDTH);
    FloatVector left10 = fromArray(FLOATS, c, cAt + 10 * STRIDE);
    FloatVector right10 = fromArray(FLOATS, c, cAt + 10 * STRIDE + WIDTH);
    FloatVector left11 = fromArray(FLOATS, c, cAt + 11 * STRIDE);
    FloatVector right11 = fromArray(FLOATS, c, cAt + 11 * STRIDE + WIDTH);
    for (int k = 0; k < depth; k++) {
      FloatVector left = fromArray(FLOATS, b, bAt + k * STRIDE);
      FloatVector right = fromArray(FLOATS, b, bAt + k * STRIDE + WIDTH);
      FloatVector factor = broadcast(FLOATS, a[aAt + k * STRIDE]);
      left0 = factor.fma(left, left0);
      right0 = factor.fma(right, right0);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 1]);
      left1 = factor.fma(left, left1);
      right1 = factor.fma(right, right1);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 2]);
      left2 = factor.fma(left, left2);
      right2 = factor.fma(right, right2);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 3]);
      left3 = factor.fma(left, left3);
      right3 = factor.fma(right, right3);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 4]);
      left4 = factor.fma(left, left4);
      right4 = factor.fma(right, right4);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 5]);
      left5 = factor.fma(left, left5);
      right5 = factor.fma(right, right5);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 6]);
      left6 = factor.fma(left, left6);
      right6 = factor.fma(right, right6);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 7]);
      left7 = factor.fma(left, left7);
      right7 = factor.fma(right, right7);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 8]);
      left8 = factor.fma(left, left8);
      right8 = factor.fma(right, right8);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 9]);
      left9 = factor.fma(left, left9);
      right9 = factor.fma(right, right9);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 10]);
      left10 = factor.fma(left, left10);
      right10 = factor.fma(right, right10);
      factor = broadcast(FLOATS, a[aAt + k * STRIDE + 11]);
      left11 = factor.fma(left, left11);
      right11 = factor.fma(right, right11);
    }
    left0.intoArray(c, cAt);
    right0.intoArray(c, cAt + WIDTH);
    left1.intoArray(c, cAt + STRIDE);
    right1.intoArray(c, cAt + STRIDE + WIDTH);
    left2.intoArray(c, cAt + 2 * STRIDE);
    right2.intoArray(c, cAt + 2 * STRIDE + WIDTH);
    left3.intoArray(c, cAt + 3 * STRIDE);
    right3.intoArray(c, cAt + 3 * STRIDE + WIDTH);
    left4.intoArray(c, cAt + 4 * STRIDE);
    right4.intoArray(c, cAt + 4 * STRIDE + WIDTH);
    left5.intoArray(c, cAt + 5 * STRIDE);
    right5.intoArray(c, cAt + 5 * STRIDE + WIDTH);
    left6.intoArray(c, cAt + 6 * STRIDE);
    right6.intoArray(c, cAt + 6 * STRIDE + WIDTH);
    left7.intoArray(c, cAt + 7 * STRIDE);
    right7.intoArray(c, cAt + 7 * STRIDE + WIDTH);
    left8.intoArray(c, cAt + 8 * STRIDE);
    right8.intoArray(c, cAt + 8 * STRIDE + WIDTH);
    left9.intoArray(c, cAt + 9 * STRIDE);
    right9.intoArray(c, cAt + 9 * STRIDE + WIDTH);
    left10.intoArray(c, cAt + 10 * STRIDE);
    right10.intoArray(c, cAt + 10 * STRIDE + WIDTH);
    left11.intoArray(c, cAt + 11 * STRIDE);
    right11.intoArray(c, cAt + 11 * STRIDE + WIDTH);
  }
}
