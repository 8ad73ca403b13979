package io.graphflux.internal.batch;

import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Nodes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A {@link Block}. All maps are by type, in the graph's order. */
public record CscBlock(
    Map<String, Nodes> nodes,
    Map<String, Integer> destinationCounts,
    Map<String, CscEdges> edgesByType)
    implements Block {
  @Override
  public List<String> nodeTypes() {
    return List.copyOf(nodes.keySet());
  }

  public Nodes nodes(String nodeType) {
    return Checks.known("node type", nodeType, nodes);
  }

  @Override
  public Tensor sources(String nodeType) {
    return nodes(nodeType).ids();
  }

  @Override
  public Tensor destinations(String nodeType) {
    return sources(nodeType).slice(0, Checks.known("node type", nodeType, destinationCounts));
  }

  @Override
  public Optional<Tensor> subgraphs(String nodeType) {
    return Optional.ofNullable(nodes(nodeType).trees());
  }

  @Override
  public List<Edges> allEdges() {
    return List.copyOf(edgesByType.values());
  }

  @Override
  public CscEdges edges(String edgeType) {
    return Checks.known("edge type", edgeType, edgesByType);
  }

  CscBlock moved(UnaryOperator<Tensor> move) {
    return new CscBlock(
        Ordered.mapValues(nodes, list -> list.map(move)),
        destinationCounts,
        Ordered.mapValues(edgesByType, edges -> edges.moved(move)));
  }
}
