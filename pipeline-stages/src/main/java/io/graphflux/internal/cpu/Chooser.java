package io.graphflux.internal.cpu;

import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Draw;
import java.util.Arrays;

/**
 * Chooses {@code k} of one node's candidates. These plain loops define every draw: tuned kernels
 * and other devices must write the same candidate numbers in the same order.
 */
final class Chooser {
  private long[] seen = new long[0];
  private double[] values = new double[0];
  private double[] sorted = new double[0];

  /** There is at least one candidate, and without replacement there are more than {@code k}. */
  void choose(Draw draw, Candidates candidates, int node, int tree, int k, int[] out) {
    switch (draw.method()) {
      case Draw.Latest _ -> {
        for (int j = 0; j < k; j++) {
          out[j] = candidates.count() - k + j;
        }
      }
      case Draw.Own _ -> throw new AssertionError("a user's rule also decides how many");
      case Draw.Independent keys ->
          independent(keys.keyOf(node, tree), draw.replace(), candidates, k, out);
      case Draw.Labor labor -> labor(labor, draw.replace(), candidates, k, out);
    }
  }

  /** Floyd's algorithm: {@code k} distinct numbers below {@code count} in {@code k} draws. */
  void floyd(long key, int count, int k, int[] out) {
    seen = ScratchPool.atLeast(seen, (count >>> 6) + 1);
    long[] taken = seen;
    for (int j = 0; j < k; j++) {
      int top = count - k + j;
      int pick = (int) Hash.below(Hash.of(key, j), top + 1L);
      // If it is taken, then top, which cannot be. Written without a branch that would mispredict.
      pick += (top - pick) & -(int) ((taken[pick >>> 6] >>> pick) & 1);
      taken[pick >>> 6] |= 1L << pick;
      out[j] = pick;
    }
    for (int j = 0; j < k; j++) {
      taken[out[j] >>> 6] = 0;
    }
  }

  private void independent(long key, boolean replace, Candidates candidates, int k, int[] out) {
    int count = candidates.count();
    if (!candidates.isWeighted() && !replace) {
      floyd(key, count, k, out);
    } else if (!candidates.isWeighted()) {
      for (int j = 0; j < k; j++) {
        out[j] = (int) Hash.below(Hash.of(key, j), count);
      }
    } else if (replace) {
      byCumulativeWeight(key, candidates, k, out);
    } else {
      // An exponential race: the k first arrivals are a draw without replacement by weight.
      values = ScratchPool.atLeast(values, count);
      for (int i = 0; i < count; i++) {
        values[i] = arrival((int) (Hash.of(key, i) >>> 32), candidates, i);
      }
      smallest(count, k, out);
    }
  }

  /** Each draw takes the first candidate whose running sum exceeds it, or else the last. */
  private void byCumulativeWeight(long key, Candidates candidates, int k, int[] out) {
    int count = candidates.count();
    values = ScratchPool.atLeast(values, count);
    double total = 0;
    for (int i = 0; i < count; i++) {
      total += candidates.weight(i);
      values[i] = total;
    }
    for (int j = 0; j < k; j++) {
      double target = Hash.unit(Hash.of(key, j)) * total;
      int low = 0;
      int high = count - 1;
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (values[middle] > target) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      out[j] = low;
    }
  }

  private void labor(Draw.Labor labor, boolean replace, Candidates candidates, int k, int[] out) {
    int count = candidates.count();
    if (!replace) {
      values = ScratchPool.atLeast(values, count);
      for (int i = 0; i < count; i++) {
        int source = candidates.source(i);
        values[i] = arrival(Hash.ofId(labor.keyOf(source), source), candidates, i);
      }
      smallest(count, k, out);
      return;
    }
    // With replacement, each draw is a race of its own; the earlier candidate wins a tie.
    for (int j = 0; j < k; j++) {
      double best = Double.POSITIVE_INFINITY;
      for (int i = 0; i < count; i++) {
        int source = candidates.source(i);
        double value = arrival(Hash.ofId(Hash.of(labor.keyOf(source), j), source), candidates, i);
        if (value < best) {
          best = value;
          out[j] = i;
        }
      }
    }
  }

  private static double arrival(int draw, Candidates candidates, int candidate) {
    return candidates.isWeighted()
        ? Hash.exponential(draw) / candidates.weight(candidate)
        : (double) Integer.toUnsignedLong(draw);
  }

  /** The {@code k} smallest values, in candidate order; the earlier candidate wins a tie. */
  private void smallest(int count, int k, int[] out) {
    sorted = ScratchPool.atLeast(sorted, count);
    System.arraycopy(values, 0, sorted, 0, count);
    Arrays.sort(sorted, 0, count);
    double limit = sorted[k - 1];
    int ties = 0;
    while (ties < k && sorted[k - 1 - ties] == limit) {
      ties++;
    }
    for (int i = 0, j = 0; j < k; i++) {
      if (values[i] < limit || (values[i] == limit && ties-- > 0)) {
        out[j++] = i;
      }
    }
  }
}
