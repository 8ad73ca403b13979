package io.graphflux.partition;

import io.graphflux.internal.Hash;
import java.util.Arrays;

/**
 * Indices sorted by their labels.
 *
 * @param starts where each label's members begin, and then their total
 * @param members ascending within each label
 */
record Groups(int[] starts, int[] members) {
  /** Groups by counting sort. Labels are from 0 up to {@code count}. */
  static Groups of(int[] labels, int count) {
    int[] starts = new int[count + 1];
    for (int label : labels) {
      starts[label + 1]++;
    }
    for (int label = 0; label < count; label++) {
      starts[label + 1] += starts[label];
    }
    int[] next = Arrays.copyOf(starts, count);
    int[] members = new int[labels.length];
    for (int i = 0; i < labels.length; i++) {
      members[next[labels[i]]++] = i;
    }
    return new Groups(starts, members);
  }

  /** The numbers from 0 up to {@code count}, in an order that follows from {@code key}. */
  static int[] shuffled(int count, long key) {
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      int other = (int) Hash.below(Hash.of(key, i), i + 1L);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }
}
