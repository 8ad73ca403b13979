package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Sums weighted rows of floats: each column is one chain of FMAs in the rows' order, so neither the
 * Vector API nor its width changes a bit.
 *
 * <p>The columns are cut into strips whose sums fit in registers. The last strip takes columns from
 * the one before it if it would be narrower than a vector, so no slow tail is left.
 */
record RowSums(int columns) {
  /** Whether the JVM was started with the Vector API. */
  static final boolean VECTORS = ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();

  /** Floats per vector. */
  static final int LANES = VECTORS ? VectorRowSums.WIDTH : 8;

  private static final int WIDE = 8 * LANES;

  /** The rows that are summed at a time, which should stay in the cache from strip to strip. */
  private static final int ROWS = 64;

  /** Weighted rows of a matrix: term {@code e} is {@code weights[e]} times row {@code rows[e]}. */
  record Terms(MemorySegment matrix, long rowBytes, int[] rows, float[] weights) {}

  int strips() {
    return Math.ceilDiv(columns, WIDE);
  }

  /** The first column of a strip, or the end after the last one. */
  int first(int strip) {
    return strip * WIDE >= columns ? columns : Math.max(0, Math.min(strip * WIDE, columns - LANES));
  }

  int width(int strip) {
    return first(strip + 1) - first(strip);
  }

  /** Adds all columns of the terms {@code from} up to {@code to} to the sums at {@code at}. */
  void add(Terms terms, int from, int to, float[] sums, int at) {
    for (int term = from; term < to; term += ROWS) {
      for (int strip = 0, column = 0; column < columns; strip++) {
        int end = first(strip + 1);
        addStrip(terms, term, Math.min(to, term + ROWS), column, end - column, sums, at + column);
        column = end;
      }
    }
  }

  /** As {@link #add}, for the {@code width} columns from {@code column} on. */
  static void addStrip(Terms terms, int from, int to, int column, int width, float[] sums, int at) {
    if (!Fma.IN_HARDWARE) {
      addRowByRow(terms, from, to, column, width, sums, at);
    } else if (!VECTORS || width < LANES) {
      addPlainly(terms, from, to, column, width, sums, at);
    } else if (width == WIDE) {
      VectorRowSums.addWide(terms, from, to, column, sums, at);
    } else if (width > 4 * LANES) {
      VectorRowSums.addRagged(terms, from, to, column, width, sums, at);
    } else {
      VectorRowSums.addNarrow(terms, from, to, column, width, sums, at);
    }
  }

  private static void addRowByRow(
      Terms terms, int from, int to, int column, int width, float[] sums, int at) {
    float[] row = new float[width];
    for (int e = from; e < to; e++) {
      long first = terms.rows()[e] * terms.rowBytes() + 4L * column;
      MemorySegment.copy(terms.matrix(), JAVA_FLOAT_UNALIGNED, first, row, 0, width);
      Fma.addRow(terms.weights()[e], row, 0, sums, at, width);
    }
  }

  static void addPlainly(
      Terms terms, int from, int to, int column, int width, float[] sums, int at) {
    for (int e = from; e < to; e++) {
      long row = terms.rows()[e] * terms.rowBytes() + 4L * column;
      for (int j = 0; j < width; j++) {
        float value = terms.matrix().get(JAVA_FLOAT_UNALIGNED, row + 4L * j);
        sums[at + j] = Fma.of(terms.weights()[e], value, sums[at + j]);
      }
    }
  }
}
