package io.graphflux.internal.visibility;

import java.util.Arrays;
import java.util.stream.LongStream;

/** A set of pairs of nodes, as ascending keys. */
public record Links(long[] keys) {
  static Links of(LongStream keys) {
    return new Links(keys.sorted().toArray());
  }

  static long key(long source, long destination) {
    return destination << 32 | source;
  }

  static long reversed(long key) {
    return Long.rotateLeft(key, 32);
  }

  public boolean contains(int source, int destination) {
    return Arrays.binarySearch(keys, key(source, destination)) >= 0;
  }
}
