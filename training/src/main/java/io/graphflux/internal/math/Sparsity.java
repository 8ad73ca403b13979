package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.internal.Hash;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * How empty a table of 4-byte words is. Results depend on which tables count as sparse, so that
 * follows from the numbers alone, never from the machine.
 *
 * @param set the words that are not zero
 * @param fullestRow the most of them in one row
 */
public record Sparsity(long set, int fullestRow) {
  /** In a sparse table at most one word in so many is set. */
  public static final int RATIO = 8;

  private static final int SAMPLES = 512;

  /** Reads a table's rows, in ascending order. */
  public interface Rows {
    void read(long row, int[] into);
  }

  /** Counts a sparse table. A dense one is given up after a few rows. */
  public static Optional<Sparsity> of(long rows, int columns, Rows table) {
    int[] words = new int[columns];
    long set = 0;
    int fullest = 0;
    for (long row = 0; row < rows; row++) {
      table.read(row, words);
      int count = count(words);
      set += count;
      fullest = Math.max(fullest, count);
      if (set > Math.min(rows, 2 * row + 256) * columns / RATIO) {
        return Optional.empty();
      }
    }
    return Optional.of(new Sparsity(set, fullest));
  }

  /** The share that is not zero in a sample of some floats, for when there is no time to count. */
  public static double estimate(MemorySegment floats) {
    long size = floats.byteSize() / Float.BYTES;
    int set = 0;
    for (int i = 0; i < SAMPLES; i++) {
      set += isSet(floats.getAtIndex(JAVA_FLOAT, Hash.below(Hash.key(i), size)));
    }
    return (double) set / SAMPLES;
  }

  /** 0 for either zero and otherwise 1, without a branch. */
  public static int isSet(float value) {
    return -(Float.floatToRawIntBits(value) & Integer.MAX_VALUE) >>> 31;
  }

  private static int count(int[] words) {
    int count = 0;
    for (int word : words) {
      count += (word | -word) >>> 31;
    }
    return count;
  }
}
