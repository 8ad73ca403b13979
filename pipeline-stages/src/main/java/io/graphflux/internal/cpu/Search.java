package io.graphflux.internal.cpu;

import java.lang.foreign.MemorySegment;

/** Binary searches in ascending memory. Each returns {@code to} if no element qualifies. */
public final class Search {
  private Search() {}

  public static long firstLongAbove(MemorySegment values, long from, long to, long bound) {
    long low = from;
    long high = to;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (values.getAtIndex(Layouts.LONG, middle) > bound) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  public static long firstLongAtLeast(MemorySegment values, long from, long to, long bound) {
    return bound == Long.MIN_VALUE ? from : firstLongAbove(values, from, to, bound - 1);
  }

  static long firstIntAtLeast(MemorySegment values, long from, long to, int bound) {
    long low = from;
    long high = to;
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (values.getAtIndex(Layouts.INT, middle) >= bound) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
