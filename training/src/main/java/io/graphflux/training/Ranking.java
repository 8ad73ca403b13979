package io.graphflux.training;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Scores of positives and negatives, each in a group, and how the former rank among the latter. */
final class Ranking {
  private final Keys positives = new Keys();
  private final Keys negatives = new Keys();

  void add(float score, boolean positive, int group) {
    // A key sorts by group, then by score. Adding 0 merges the two zeros.
    int bits = Float.floatToIntBits(score + 0f);
    (positive ? positives : negatives)
        .add((long) group << 32 | Integer.toUnsignedLong(bits ^ (bits >> 31 | Integer.MIN_VALUE)));
  }

  double rocAuc() {
    long[] sorted = negatives.stream().map(Ranking::score).sorted().toArray();
    double beaten =
        positives.stream().map(Ranking::score).mapToDouble(score -> midRank(sorted, score)).sum();
    return beaten / ((double) positives.size * negatives.size);
  }

  /**
   * Of the positives; with {@code ofRarer}, of the negatives if they are fewer. Ties count
   * together.
   */
  double averagePrecision(boolean ofRarer) {
    boolean flip = ofRarer && negatives.size < positives.size;
    LongUnaryOperator best = key -> flip ? score(key) : -score(key);
    long[] hits = (flip ? negatives : positives).stream().map(best).sorted().toArray();
    long[] misses = (flip ? positives : negatives).stream().map(best).sorted().toArray();
    double sum =
        LongStream.of(hits)
            .mapToDouble(
                key ->
                    (double) below(hits, key + 1)
                        / ((long) below(hits, key + 1) + below(misses, key + 1)))
            .sum();
    return misses.length == 0 ? Double.NaN : sum / hits.length;
  }

  /**
   * Where a positive stands among the negatives of its group.
   *
   * @param above the negatives with a higher score
   * @param rivals all the negatives of the group
   */
  record Place(int group, int above, int tied, int rivals) {
    /** From 1. A tie costs half a place. */
    double rank() {
      return 1 + above + tied / 2.0;
    }
  }

  /** The places of the positives that have a rival, after {@code regroup} has merged groups. */
  Stream<Place> places(IntUnaryOperator regroup) {
    LongUnaryOperator moved =
        key -> (long) regroup.applyAsInt((int) (key >>> 32)) << 32 | score(key);
    long[] sorted = negatives.stream().map(moved).sorted().toArray();
    return positives.stream()
        .map(moved)
        .mapToObj(
            key -> {
              long group = key >>> 32;
              int end = below(sorted, (group + 1) << 32);
              int notAbove = below(sorted, key + 1);
              return new Place(
                  (int) group,
                  end - notAbove,
                  notAbove - below(sorted, key),
                  end - below(sorted, group << 32));
            })
        .filter(place -> place.rivals() > 0);
  }

  private static long score(long key) {
    return key & 0xFFFFFFFFL;
  }

  /** The keys below {@code key}, plus half of those equal to it. */
  private static double midRank(long[] sorted, long key) {
    return (below(sorted, key) + (double) below(sorted, key + 1)) / 2;
  }

  private static int below(long[] sorted, long key) {
    int low = 0;
    for (int count = sorted.length; count > 0; ) {
      int half = count / 2;
      boolean less = sorted[low + half] < key;
      low += less ? half + 1 : 0;
      count = less ? count - half - 1 : half;
    }
    return low;
  }

  private static final class Keys {
    private long[] values = new long[16];
    private int size;

    void add(long key) {
      if (size == values.length) {
        values = Arrays.copyOf(values, Math.addExact(size, size / 2));
      }
      values[size++] = key;
    }

    LongStream stream() {
      return Arrays.stream(values, 0, size);
    }
  }
}
