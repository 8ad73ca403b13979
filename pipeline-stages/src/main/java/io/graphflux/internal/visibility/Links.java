package io.graphflux.internal.visibility;

import java.util.Arrays;

/** A set of pairs of nodes, as ascending keys {@code destination << 32 | source}. */
public record Links(long[] keys) {
  public boolean contains(int source, int destination) {
    return Arrays.binarySearch(keys, (long) destination << 32 | source) >= 0;
  }
}
