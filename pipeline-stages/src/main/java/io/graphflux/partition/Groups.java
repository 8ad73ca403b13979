package io.graphflux.partition;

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
}
