package io.graphflux.internal.items;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.sampling.ReverseEdges;
import java.util.Map;
import java.util.Optional;

/** The settings behind {@link ReverseEdges}. {@code pairs} lists each pair in both directions. */
public record ReverseRules(boolean withinType, Map<String, String> pairs) implements ReverseEdges {
  @Override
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
    return new ReverseRules(
        withinType,
        Ordered.with(Ordered.with(pairs, edgeType, reverseType), reverseType, edgeType));
  }

  /** The edge type that holds the reverses of {@code edgeType}. */
  Optional<String> reverseOf(String edgeType) {
    EdgeType type = EdgeType.of(edgeType);
    return Optional.ofNullable(
        pairs.getOrDefault(
            edgeType, withinType && type.source().equals(type.destination()) ? edgeType : null));
  }
}
