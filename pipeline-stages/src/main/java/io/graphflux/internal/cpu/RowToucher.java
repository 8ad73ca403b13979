package io.graphflux.internal.cpu;

import java.lang.foreign.MemorySegment;

/**
 * Brings the next few rows of an adjacency into the cache. Java has no prefetch, but the misses of
 * a tight loop of loads overlap. The hardware follows a long row by itself once it is being read.
 */
final class RowToucher {
  static final int ROWS = 16;
  private static final int LINE = 64;
  private static final int MOST_BYTES = 16 * LINE;

  private final long[] lines = new long[ROWS * (MOST_BYTES / LINE + 1)];

  /** Keeps the JIT from dropping the loads. */
  @SuppressWarnings("unused")
  private int sum;

  /**
   * Touches at most {@link #ROWS} rows, {@code first} up to {@code end}. A negative start is
   * skipped.
   */
  void touch(MemorySegment indices, long[] starts, int[] counts, int first, int end) {
    int count = 0;
    for (int row = first; row < end; row++) {
      long from = starts[row] * Integer.BYTES;
      long to = from + Math.min(MOST_BYTES, (long) counts[row] * Integer.BYTES);
      for (long at = from & -LINE; from >= 0 && at < to; at += LINE) {
        lines[count++] = at;
      }
    }
    int total = 0;
    for (int i = 0; i < count; i++) {
      total += indices.get(Layouts.INT, lines[i]);
    }
    sum = total;
  }
}
