package io.graphflux.internal;

import java.util.Arrays;

/**
 * A random order of {@code 0..size-1} that is never stored: a Feistel network over the next power
 * of four, applied again until the result is in range (cycle walking).
 */
public final class Permutation {
  private static final int ROUNDS = 8;

  /** Feistel networks on fewer bits are measurably far from uniform. */
  private static final int MIN_HALF_BITS = 4;

  private final long size;
  private final int halfBits;
  private final long[] roundKeys = new long[ROUNDS];

  public Permutation(long size, long key) {
    this.size = size;
    this.halfBits = Math.max(MIN_HALF_BITS, (65 - Long.numberOfLeadingZeros(size - 1)) / 2);
    Arrays.setAll(roundKeys, round -> Hash.of(key, round));
  }

  /** The numbers from 0 up to {@code count}, stored, in an order that follows from {@code key}. */
  public static int[] shuffled(int count, long key) {
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      int other = (int) Hash.below(Hash.of(key, i), i + 1L);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }

  public long apply(long index) {
    long mask = (1L << halfBits) - 1;
    long value = index;
    do {
      long left = value >>> halfBits;
      long right = value & mask;
      for (long roundKey : roundKeys) {
        long mixed = left ^ (Hash.of(roundKey, right) & mask);
        left = right;
        right = mixed;
      }
      value = left << halfBits | right;
    } while (value >= size);
    return value;
  }
}
