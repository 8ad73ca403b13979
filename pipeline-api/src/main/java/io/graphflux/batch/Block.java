package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.List;
import java.util.Optional;

/**
 * One layer: a bipartite graph from source nodes to destination nodes, numbered by row. The
 * destinations of each type are the first rows of its sources. It is freed with its batch.
 */
public interface Block {
  /** All node types of the graph. Some may have no nodes here. */
  List<String> nodeTypes();

  /** The int32 id, in the graph, of each source row. */
  Tensor sources(String nodeType);

  /** The sources of the only node type. */
  default Tensor sources() {
    return sources(Checks.only("node type", nodeTypes()));
  }

  /** The int32 id, in the graph, of each destination row. */
  Tensor destinations(String nodeType);

  /** The destinations of the only node type. */
  default Tensor destinations() {
    return destinations(Checks.only("node type", nodeTypes()));
  }

  /**
   * After disjoint or temporal sampling, the int32 subgraph of each source row. Subgraphs are
   * numbered by seed, through the item types in order; each end of a link has its own. In a batch
   * of whole graphs, this is each node's graph.
   */
  Optional<Tensor> subgraphs(String nodeType);

  /** The edges of every type of the graph, in its order. Some may be empty. */
  List<Edges> allEdges();

  Edges edges(String edgeType);

  /** The edges of the only edge type. */
  default Edges edges() {
    return edges(
        Checks.only("edge type", allEdges().stream().map(edges -> edges.type().name()).toList()));
  }

  /** The edges of all types. */
  default long edgeCount() {
    return allEdges().stream().mapToLong(Edges::count).sum();
  }
}
