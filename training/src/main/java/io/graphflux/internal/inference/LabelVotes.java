package io.graphflux.internal.inference;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.internal.kernels.Adjacency;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Finds the commonest label among some neighbours of each node in a run. Every step is a loop over
 * the whole run, so that cache misses overlap and the compiler vectorises the counting.
 */
final class LabelVotes {
  static final int NODES = 256;
  private static final int VOTES = 16;

  private final MemorySegment indptr;
  private final MemorySegment indices;
  private final MemorySegment labels;
  private final MemorySegment own;
  private final long[] starts = new long[NODES];
  private final int[] degrees = new int[NODES];
  private final int[][] votes = new int[VOTES][NODES];
  private final int[] equal = new int[NODES];
  private final int[] most = new int[NODES];
  private final int[] winners = new int[NODES];

  /** {@code labels} are the sources', and {@code own} what a node keeps unless it is outvoted. */
  LabelVotes(Adjacency edges, MemorySegment labels, MemorySegment own) {
    this.indptr = edges.indptr().segment();
    this.indices = edges.indices().segment();
    this.labels = labels;
    this.own = own;
  }

  /**
   * The winner for each of {@code count} nodes; of equals, the larger label.
   *
   * @param place where among its edges a node's voters are, from 0 for the first to 1 for the last
   */
  int[] vote(int first, int count, double place) {
    for (int i = 0; i < count; i++) {
      long start = indptr.getAtIndex(JAVA_LONG, first + i);
      long degree = indptr.getAtIndex(JAVA_LONG, first + i + 1L) - start;
      degrees[i] = (int) Math.min(degree, VOTES);
      starts[i] = start + (long) ((degree - degrees[i]) * place);
    }
    for (int voter = 0; voter < VOTES; voter++) {
      collect(voter, count, votes[voter]);
    }
    Arrays.fill(most, 0);
    MemorySegment.copy(own, JAVA_INT, 4L * first, winners, 0, count);
    for (int voter = 0; voter < VOTES; voter++) {
      Arrays.fill(equal, 0);
      for (int other = voter + 1; other < VOTES; other++) {
        count(votes[voter], votes[other], equal);
      }
      prefer(votes[voter], equal, winners, most);
    }
    return winners;
  }

  /** A missing neighbour casts a negative vote that equals no other. */
  private void collect(int voter, int count, int[] into) {
    long last = indices.byteSize() / 4 - 1;
    for (int i = 0; i < count; i++) {
      into[i] = indices.get(JAVA_INT, 4 * Math.min(starts[i] + voter, last));
    }
    for (int i = 0; i < count; i++) {
      into[i] = labels.get(JAVA_INT, 4L * into[i]);
    }
    for (int i = 0; i < NODES; i++) {
      int missing = (degrees[i] - 1 - voter) >> 31;
      into[i] = (into[i] & ~missing) | (~voter & missing);
    }
  }

  private static void count(int[] a, int[] b, int[] equal) {
    for (int i = 0; i < NODES; i++) {
      int difference = a[i] ^ b[i];
      equal[i] += ~(difference | -difference) >>> 31;
    }
  }

  private static void prefer(int[] labels, int[] equal, int[] winners, int[] most) {
    for (int i = 0; i < NODES; i++) {
      int larger = (winners[i] - Math.max(labels[i], 0)) >> 31;
      int better = (most[i] - equal[i] + larger) >> 31;
      winners[i] ^= (winners[i] ^ labels[i]) & better;
      most[i] = Math.max(most[i], equal[i]);
    }
  }
}
