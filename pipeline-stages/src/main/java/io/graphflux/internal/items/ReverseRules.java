package io.graphflux.internal.items;

import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.visibility.Mirrors;
import io.graphflux.sampling.ReverseEdges;
import java.util.List;
import java.util.Map;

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

  /** The edge types that hold the reverses of {@code edgeType}. */
  List<String> reversesOf(String edgeType, Graph graph) {
    String named = pairs.get(edgeType);
    return named != null ? List.of(named) : withinType ? Mirrors.of(graph, edgeType) : List.of();
  }
}
