package io.graphflux.dataset;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Elements;
import java.lang.foreign.MemorySegment;

/**
 * The least and greatest element of a tensor, and whether all are whole numbers. It runs on every
 * opening, before the JIT compiler has warmed up, so it loops over plain arrays.
 */
record Extent(double least, double greatest, boolean whole) {
  private static final int BLOCK = 4096;

  static Extent of(Tensor tensor) {
    MemorySegment memory = tensor.segment();
    DataType type = tensor.dataType();
    Extent extent = new Extent(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, true);
    int[] ints = new int[BLOCK];
    long[] longs = new long[BLOCK];
    float[] floats = new float[BLOCK];
    for (long first = 0, total = tensor.rows() * tensor.columns(); first < total; first += BLOCK) {
      int count = (int) Math.min(BLOCK, total - first);
      long offset = first * type.bytes();
      switch (type) {
        case INT32 -> {
          MemorySegment.copy(memory, JAVA_INT, offset, ints, 0, count);
          extent = extent.and(ofInts(ints, count));
        }
        case INT64 -> {
          MemorySegment.copy(memory, JAVA_LONG, offset, longs, 0, count);
          extent = extent.and(ofLongs(longs, count));
        }
        case FLOAT32 -> {
          MemorySegment.copy(memory, JAVA_FLOAT, offset, floats, 0, count);
          extent = extent.and(ofFloats(floats, count));
        }
        default -> {
          for (int i = 0; i < count; i++) {
            double value = Elements.getDouble(memory, type, first + i);
            extent = extent.and(new Extent(value, value, value == Math.rint(value)));
          }
        }
      }
    }
    return extent;
  }

  /** Whether every element is one of {@code 0..bound - 1}. */
  boolean isBelow(int bound) {
    return whole && least >= 0 && greatest < bound;
  }

  private Extent and(Extent other) {
    return new Extent(
        Math.min(least, other.least), Math.max(greatest, other.greatest), whole && other.whole);
  }

  private static Extent ofInts(int[] values, int count) {
    int least = values[0];
    int greatest = least;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
    }
    return new Extent(least, greatest, true);
  }

  private static Extent ofLongs(long[] values, int count) {
    long least = values[0];
    long greatest = least;
    for (int i = 0; i < count; i++) {
      least = Math.min(least, values[i]);
      greatest = Math.max(greatest, values[i]);
    }
    return new Extent((double) least, (double) greatest, true);
  }

  private static Extent ofFloats(float[] values, int count) {
    float least = values[0];
    float greatest = least;
    boolean whole = true;
    for (int i = 0; i < count; i++) {
      float value = values[i];
      least = value < least ? value : least;
      greatest = value > greatest ? value : greatest;
      whole &= value == (int) value;
    }
    return new Extent(least, greatest, whole);
  }
}
