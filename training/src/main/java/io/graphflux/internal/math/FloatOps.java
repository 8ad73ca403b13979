package io.graphflux.internal.math;

import io.graphflux.internal.kernels.Dropout;

/**
 * The inner loops that the Vector API speeds up. A lane never talks to another, so {@link
 * VectorFloatOps} at any width gives the bits of {@link ScalarFloatOps}.
 */
interface FloatOps {
  /** The vector loops if the JVM has the Vector API and FMA, and otherwise their scalar twins. */
  FloatOps BEST =
      RowSums.VECTORS && Fma.IN_HARDWARE ? VectorFloatOps.create() : new ScalarFloatOps();

  /**
   * Arrays given to {@link #exp}, {@link #gelu} and {@link #drop} have room for a whole number of
   * these.
   */
  int MAX_WIDTH = 16;

  /**
   * Eight sums keep two FMA units busy. With ten or more in AVX2's 16 registers, the JIT compiler
   * spills and halves the rate.
   */
  int TILE_ROWS = 4;

  /** The distance between rows in the arrays of {@link #tile}; a constant spares range checks. */
  int STRIDE = 272;

  /**
   * Adds a product to {@link #TILE_ROWS} rows and two vectors' columns of {@code c}, by one FMA per
   * step of {@code depth}. The rows of {@code b} are adjacent.
   */
  void tile(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt);

  /**
   * As {@link #tile}, but {@code a} is read transposed, and {@code b} has the stride of the others.
   */
  void tileTurned(float[] a, int aAt, float[] b, int bAt, int depth, float[] c, int cAt);

  /**
   * Writes the products of {@code count} elements of {@code x} and {@code slope} to {@code out},
   * and adds them to the start of {@code sums}. It may go on to the end of a vector.
   */
  void bend(float[] x, float[] slope, int at, int count, float[] out, int outAt, float[] sums);

  /**
   * Replaces each {@code x}, once it is held between {@code least} and 0, by {@link Curves#exp}.
   */
  void exp(float[] x, float least, int count);

  /** Replaces each {@code x} by its GELU, and writes the derivative. */
  void gelu(float[] x, float[] slope, int count);

  /** Multiplies both arrays by the factors of the elements from {@code index} on. */
  void drop(Dropout dropout, long index, float[] x, float[] slope, int count);
}
