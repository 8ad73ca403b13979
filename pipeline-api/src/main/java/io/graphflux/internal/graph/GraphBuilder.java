package io.graphflux.internal.graph;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.util.LinkedHashMap;
import java.util.Map;

/** Builds a {@link CscGraph} from edge lists in memory. */
public final class GraphBuilder implements Graph.Builder {
  private record EdgeList(EdgeType type, Tensor sources, Tensor destinations) {}

  private final Map<String, Integer> nodeCounts = new LinkedHashMap<>();
  private final Map<String, EdgeList> edgeLists = new LinkedHashMap<>();
  private final Map<FeatureKey, Tensor> attributes = new LinkedHashMap<>();

  @Override
  public Graph.Builder nodes(String nodeType, int count) {
    if (nodeType.contains(":")) {
      throw Checks.refuse(
          "Graph: the node type \"%s\" contains a colon, which marks edge types; rename it",
          nodeType);
    }
    return add(
        nodeCounts, "node type", nodeType, Checks.atLeast("Graph", "the node count", count, 0));
  }

  @Override
  public Graph.Builder edges(String edgeType, int[] sources, int[] destinations) {
    return edges(edgeType, Tensor.of(sources), Tensor.of(destinations));
  }

  @Override
  public Graph.Builder edges(String edgeType, Tensor sources, Tensor destinations) {
    return add(
        edgeLists,
        "edge type",
        edgeType,
        new EdgeList(EdgeType.of(edgeType), sources, destinations));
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
          nodeCounts,
          Ordered.mapValues(edgeLists, edges -> compress(edges, lease)),
          attributes,
          lease);
    } catch (RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  private Adjacency compress(EdgeList edges, TensorLease lease) {
    return CscBuilder.build(
        "Graph: edges" + Checks.ofType(edges.type().name()),
        edges.sources(),
        edges.destinations(),
        Checks.known("node type", edges.type().source(), nodeCounts),
        Checks.known("node type", edges.type().destination(), nodeCounts),
        lease);
  }

  private <K, V> Graph.Builder add(Map<K, V> map, String what, K key, V value) {
    if (map.putIfAbsent(key, value) != null) {
      throw Checks.refuse("Graph: the %s \"%s\" was added twice; add it once", what, key);
    }
    return this;
  }
}
