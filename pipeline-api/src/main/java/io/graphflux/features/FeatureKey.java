package io.graphflux.features;

import io.graphflux.errors.Checks;
import java.util.Locale;

/** Names one feature of one node or edge type. The type is empty in a graph without named types. */
public record FeatureKey(Domain domain, String type, String name) {
  /** What a row describes. */
  public enum Domain {
    NODE,
    EDGE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static FeatureKey node(String name) {
    return node("", name);
  }

  public static FeatureKey node(String nodeType, String name) {
    return new FeatureKey(Domain.NODE, nodeType, name);
  }

  public static FeatureKey edge(String name) {
    return edge("", name);
  }

  public static FeatureKey edge(String edgeType, String name) {
    return new FeatureKey(Domain.EDGE, edgeType, name);
  }

  @Override
  public String toString() {
    return domain + " feature \"" + name + "\"" + Checks.ofType(type);
  }
}
