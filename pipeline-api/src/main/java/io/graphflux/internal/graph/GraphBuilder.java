package io.graphflux.internal.graph;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Builds a {@link CscGraph} from edge lists in memory, or on a store. */
public final class GraphBuilder implements Graph.Builder, Graph.Provider {
  private final Map<String, Integer> nodeCounts = new LinkedHashMap<>();
  private final Map<String, Function<TensorLease, Adjacency>> edgeLists = new LinkedHashMap<>();
  private final Map<FeatureKey, Tensor> attributes = new LinkedHashMap<>();

  static int checkedNodeCount(String nodeType, int count) {
    if (nodeType.contains(":")) {
      throw Checks.refuse(
          "Graph: the node type \"%s\" contains a colon, which marks edge types; rename it",
          nodeType);
    }
    return Checks.atLeast("Graph", "the node count", count, 0);
  }

  @Override
  public Graph.Builder nodes(String nodeType, int count) {
    return add(nodeCounts, "node type", nodeType, checkedNodeCount(nodeType, count));
  }

  @Override
  public Graph.Builder edges(String edgeType, int[] sources, int[] destinations) {
    return edges(edgeType, Tensor.of(sources), Tensor.of(destinations));
  }

  @Override
  public Graph.Builder edges(String edgeType, Tensor sources, Tensor destinations) {
    EdgeType type = EdgeType.of(edgeType);
    return add(
        edgeLists,
        "edge type",
        edgeType,
        lease ->
            CscBuilder.build(
                origin(edgeType),
                sources,
                destinations,
                count(type.source()),
                count(type.destination()),
                lease));
  }

  @Override
  public Graph.Builder compressedEdges(
      String edgeType, Tensor indptr, Tensor sources, Tensor edgeIds) {
    EdgeType type = EdgeType.of(edgeType);
    return add(
        edgeLists,
        "edge type",
        edgeType,
        _ ->
            CscBuilder.adopt(
                origin(edgeType),
                new Adjacency(indptr, sources, edgeIds, null, count(type.source())),
                count(type.destination())));
  }

  @Override
  public Graph.Builder nodeAttribute(String nodeType, String name, Tensor values) {
    return add(attributes, "attribute", FeatureKey.node(nodeType, name), values);
  }

  @Override
  public Graph.Builder edgeAttribute(String edgeType, String name, Tensor values) {
    return add(attributes, "attribute", FeatureKey.edge(edgeType, name), values);
  }

  @Override
  public Graph build() {
    TensorLease lease = new TensorLease();
    try {
      return new CscGraph(
          nodeCounts, Ordered.mapValues(edgeLists, edges -> edges.apply(lease)), attributes, lease);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  @Override
  public Graph.Builder builder() {
    return this;
  }

  @Override
  public Graph on(GraphStore store) {
    return new CscGraph(StoredEdges.of(store));
  }

  private static String origin(String edgeType) {
    return "Graph: edges" + Checks.ofType(edgeType);
  }

  private int count(String nodeType) {
    return Checks.known("node type", nodeType, nodeCounts);
  }

  private <K, V> Graph.Builder add(Map<K, V> map, String what, K key, V value) {
    if (map.putIfAbsent(key, value) != null) {
      throw Checks.refuse("Graph: the %s \"%s\" was added twice; add it once", what, key);
    }
    return this;
  }
}
