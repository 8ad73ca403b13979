package io.graphflux.sampling;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import java.util.Map;

/**
 * Where a graph stores the reverse of a link, which would give the link away just as well.
 *
 * @param pairs each pair of types, in both directions
 */
public record ReverseEdges(boolean withinType, Map<String, String> pairs) {

  public ReverseEdges {
    pairs = Ordered.copy(pairs);
  }

  /** Edges are directed: only the link itself is excluded. */
  public static ReverseEdges none() {
    return new ReverseEdges(false, Map.of());
  }

  /**
   * Reverses are in a link's own edge type, as in an undirected graph, and in any that mirrors it:
   * one that is named so, as {@code rev_buys} is, the only one that runs backward, or one whose
   * edges are mostly reverses.
   */
  public static ReverseEdges sameType() {
    return new ReverseEdges(true, Map.of());
  }

  /** These rules, except that each of two edge types holds the other's reverses. */
  public ReverseEdges with(String edgeType, String reverseType) {
    EdgeType forward = EdgeType.of(edgeType);
    EdgeType backward = EdgeType.of(reverseType);
    if (!forward.source().equals(backward.destination())
        || !forward.destination().equals(backward.source())) {
      throw Checks.refuse(
          "excludeSeedEdges: \"%s\" cannot be the reverse of \"%s\"; name a type from \"%s\" to"
              + " \"%s\"",
          reverseType, edgeType, forward.destination(), forward.source());
    }
    return new ReverseEdges(
        withinType,
        Ordered.with(Ordered.with(pairs, edgeType, reverseType), reverseType, edgeType));
  }
}
