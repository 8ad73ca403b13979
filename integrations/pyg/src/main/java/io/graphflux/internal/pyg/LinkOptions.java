package io.graphflux.internal.pyg;

import io.graphflux.device.Tensor;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What a link loader makes of each link.
 *
 * @param amount negatives for each link, perhaps 0 or a fraction
 * @param triplet whether a negative shares its link's source, and each link has {@code amount}
 * @param candidates for the sources and the destinations of negatives; empty if a task draws them
 */
record LinkOptions(double amount, boolean triplet, List<Candidates> candidates) {
  /**
   * The nodes that may be an end of a negative.
   *
   * @param nodes null for all below {@code count}
   * @param times from when on each of the nodes exists, ascending
   * @param weights the running sum of their weights
   */
  record Candidates(
      int count, @Nullable Tensor nodes, @Nullable Tensor times, @Nullable Tensor weights) {
    /** One that exists at the time, or else the earliest, as in PyG. */
    int draw(RandomGenerator random, long time) {
      Tensor since = times;
      Tensor sums = weights;
      int limit =
          since == null ? count : Math.max(1, first(count, at -> since.getLong(at, 0) > time));
      int place;
      if (sums == null) {
        place = random.nextInt(limit);
      } else {
        double point = random.nextDouble() * sums.getDouble(limit - 1, 0);
        place = first(limit - 1, at -> sums.getDouble(at, 0) > point);
      }
      return nodes == null ? place : (int) nodes.getLong(place, 0);
    }

    /** The first number below {@code end} from which on the test holds, or {@code end}. */
    private static int first(int end, IntPredicate test) {
      int low = 0;
      for (int high = end; low < high; ) {
        int middle = (low + high) >>> 1;
        if (test.test(middle)) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }
  }
}
