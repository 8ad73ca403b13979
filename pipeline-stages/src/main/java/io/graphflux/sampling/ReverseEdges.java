package io.graphflux.sampling;

import io.graphflux.internal.items.ReverseRules;
import java.util.Map;

/**
 * Where a graph stores the reverse of a link, which would give the link away just as well.
 * Immutable, safe on any thread, and with nothing to close. Implemented only by GraphFlux.
 */
public interface ReverseEdges {
  /** Edges are directed: only the link itself is excluded. */
  static ReverseEdges none() {
    return new ReverseRules(false, Map.of());
  }

  /**
   * Reverses are in a link's own edge type, as in an undirected graph, and in any that mirrors it:
   * one that is named so, as {@code rev_buys} is, the only one that runs backward, or one whose
   * edges are mostly reverses.
   */
  static ReverseEdges sameType() {
    return new ReverseRules(true, Map.of());
  }

  /** These rules, except that each of two edge types holds the other's reverses. */
  ReverseEdges with(String edgeType, String reverseType);
}
