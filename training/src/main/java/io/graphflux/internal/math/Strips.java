package io.graphflux.internal.math;

import io.graphflux.internal.math.FloatOps.Terms;

/**
 * Cuts some columns into strips whose sums fit in registers. The last strip takes columns from the
 * one before it if it would be narrower than a vector, so no slow tail is left.
 */
record Strips(int columns) {
  private static final FloatOps LANES = FloatOps.BEST;
  private static final int NARROW = LANES.width();
  private static final int WIDE = 8 * NARROW;

  int count() {
    return Math.ceilDiv(columns, WIDE);
  }

  /** The first column of a strip, or the end after the last one. */
  int first(int strip) {
    return strip * WIDE >= columns
        ? columns
        : Math.max(0, Math.min(strip * WIDE, columns - NARROW));
  }

  int width(int strip) {
    return first(strip + 1) - first(strip);
  }

  /** Adds {@code width} columns of terms, from {@code column} on, to the sums at {@code at}. */
  static void add(Terms terms, int from, int to, int column, int width, float[] sums, int at) {
    if (width == WIDE) {
      LANES.addWide(terms, from, to, column, sums, at);
    } else if (width > NARROW) {
      LANES.addRagged(terms, from, to, column, width, sums, at);
    } else if (width == NARROW) {
      LANES.addNarrow(terms, from, to, column, sums, at);
    } else {
      ScalarFloatOps.add(terms, from, to, column, width, sums, at);
    }
  }
}
