package io.graphflux.partition;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Positive sums by key, which clear in the time it took to fill them. */
final class Tally {
  /** The most edges to add at once. */
  static final int RUN = 256;

  private final int[] ends = new int[RUN];
  private final int[] amounts = new int[RUN];
  private final long[] sums;
  private final int[] keys;
  private int size;

  Tally(int keyCount) {
    sums = new long[keyCount];
    keys = new int[keyCount + 1];
  }

  /** Labels are loaded in a pass of their own, so that their cache misses overlap. */
  void addEdges(WeightedGraph graph, int node, long first, int count, int[] labels) {
    MemorySegment.copy(graph.targets(), JAVA_INT, first * Integer.BYTES, ends, 0, count);
    MemorySegment weights = graph.weights();
    if (weights == null) {
      Arrays.fill(amounts, 0, count, 1);
    } else {
      MemorySegment.copy(weights, JAVA_INT, first * Integer.BYTES, amounts, 0, count);
    }
    for (int i = 0; i < count; i++) {
      ends[i] = ends[i] == node ? -1 : labels[ends[i]];
    }
    int used = size;
    for (int i = 0; i < count; i++) {
      int key = ends[i];
      if (key >= 0) {
        long sum = sums[key];
        keys[used] = key;
        // One more if the sum was zero, without a branch that would often be mispredicted.
        used += (int) ((sum - 1) >>> 63);
        sums[key] = sum + amounts[i];
      }
    }
    size = used;
  }

  long get(int key) {
    return sums[key];
  }

  int size() {
    return size;
  }

  int key(int index) {
    return keys[index];
  }

  void clear() {
    for (int i = 0; i < size; i++) {
      sums[keys[i]] = 0;
    }
    size = 0;
  }
}
