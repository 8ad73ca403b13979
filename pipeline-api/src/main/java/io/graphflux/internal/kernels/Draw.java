package io.graphflux.internal.kernels;

import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How to choose among each node's in-edges. A node's <em>candidates</em> are its in-edges in stored
 * order, less those that {@code filter} removes. If the fanout is -1, or without replacement is no
 * less than their number, all are taken, in order, unless the method is {@link Own}.
 */
public record Draw(int fanout, boolean replace, Method method, Filter filter) {
  /** The rule for a node that does not simply take all its candidates. */
  public sealed interface Method {}

  /** Independent draws under a key made of this one, the node's id and perhaps its tree. */
  public record Independent(long key, boolean perTree) implements Method {
    /** Outside disjoint sampling the tree is 0. */
    public long keyOf(int node, int tree) {
      return Hash.of(key, perTree ? (long) tree << 32 | node : node);
    }
  }

  /** A user's rule, which is asked about every node that may take an edge. Only on the CPU. */
  public non-sealed interface Own extends Method {
    /** At most {@code most} of a node's {@code count} candidates, which are at these positions. */
    int[] choose(int node, int tree, int count, IntToLongFunction positions, int most);
  }

  /**
   * The last candidates, which in an adjacency with times are the latest. Never with replacement.
   */
  public record Latest() implements Method {}

  /**
   * LABOR: the candidates whose sources have the smallest numbers. A source's number comes from
   * {@code nextKey} if its phase is below {@code switched}, and otherwise from {@code key}.
   *
   * @param switched unsigned; the share of all sources that have moved on, times 2^32
   */
  public record Labor(long key, long nextKey, long phaseKey, int switched) implements Method {
    /** The key that the number of {@code source} comes from. */
    public long keyOf(int source) {
      return Integer.compareUnsigned(Hash.ofId(phaseKey, source), switched) < 0 ? nextKey : key;
    }
  }

  /**
   * What removes edges from the candidates.
   *
   * @param weights float32 by position: zero removes an edge, and the others are drawn in
   *     proportion
   * @param excluded int64, ascending and distinct: {@code destination << 32 | source} of removed
   *     edges
   * @param timeBounds int64 with a row {@code [first, last]} per tree: the times kept, both
   *     included. Given only with an adjacency that has times.
   */
  public record Filter(
      @Nullable Tensor weights, @Nullable Tensor excluded, @Nullable Tensor timeBounds) {
    public static final Filter NONE = new Filter(null, null, null);
  }
}
