package io.graphflux.training;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;

/**
 * All that a model's shapes need of its data, so that a saved one opens without them.
 *
 * @param nodes by node type
 * @param edges for each edge type, the columns of the feature that the model reads; 0 for none
 */
record Schema(Map<String, Input> nodes, Map<EdgeType, Integer> edges) {
  /** Where a node type's input rows come from. */
  enum Kind {
    FEATURE,
    EMBEDDING,
    CONSTANT
  }

  /**
   * @param count the rows of an embedding; 0 for the other kinds
   * @param standardized whether a feature has columns that are too large to take as they are
   */
  record Input(Kind kind, int width, int count, boolean standardized) {
    static Input parse(String text) {
      Scanner words = new Scanner(text);
      return new Input(
          Kind.valueOf(words.next().toUpperCase(Locale.ROOT)),
          Integer.parseUnsignedInt(words.next()),
          Integer.parseUnsignedInt(words.next()),
          words.hasNext("standardized"));
    }

    @Override
    public String toString() {
      return kind.name().toLowerCase(Locale.ROOT)
          + " "
          + width
          + " "
          + count
          + (standardized ? " standardized" : "");
    }
  }

  static Schema of(Graph graph, Model.Builder recipe) {
    Map<String, Input> nodes = new LinkedHashMap<>();
    for (String type : graph.nodeTypes()) {
      FeatureKey key = FeatureKey.node(type, recipe.feature);
      int width = width(graph, recipe.features, key);
      boolean large =
          width > 0 && !recipe.normalize && Standardizing.hasLargeColumns(recipe.features.get(key));
      Input own =
          recipe.embeddingWidth == 0
              ? new Input(Kind.CONSTANT, 1, 0, false)
              : new Input(Kind.EMBEDDING, recipe.embeddingWidth, graph.nodeCount(type), false);
      nodes.put(type, width < 0 ? own : new Input(Kind.FEATURE, width, 0, large));
    }
    Map<EdgeType, Integer> edges = new LinkedHashMap<>();
    String name = Recipe.edgeFeature(recipe);
    for (EdgeType type : graph.edgeTypes()) {
      int width =
          name == null ? 0 : width(graph, recipe.features, FeatureKey.edge(type.name(), name));
      edges.put(type, Math.max(0, width));
    }
    return new Schema(nodes, edges);
  }

  List<EdgeType> edgeTypes() {
    return List.copyOf(edges.keySet());
  }

  List<String> typesWith(Kind kind) {
    return nodes.keySet().stream().filter(type -> input(type).kind() == kind).toList();
  }

  Input input(String nodeType) {
    return Checks.known("node type", nodeType, nodes);
  }

  boolean readsEdges() {
    return edges.values().stream().anyMatch(width -> width > 0);
  }

  /** -1 if there is no such feature. */
  private static int width(Graph graph, FeatureStore features, FeatureKey key) {
    if (!features.keys().contains(key)) {
      return -1;
    }
    CscGraph.of(graph).requireRows(key, features.get(key).rows());
    return features.get(key).columns();
  }
}
