package io.graphflux.graph;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Edges that you keep, in a database or anywhere else. {@link Graph#of(GraphStore)} makes a graph
 * of them. Several threads call a store at once, and it may block. GraphFlux never closes it.
 */
public interface GraphStore {
  /** Rows that a store has in memory. They hold for each node that has not {@code changed}. */
  record Base(CompressedEdges edges, IntPredicate changed) {}

  /** By default the one type of a graph without named types. */
  default List<EdgeType> edgeTypes() {
    return List.of(EdgeType.UNTYPED);
  }

  /** By default those at the ends of the edge types. */
  default List<String> nodeTypes() {
    return edgeTypes().stream()
        .flatMap(type -> Stream.of(type.source(), type.destination()))
        .distinct()
        .toList();
  }

  int nodeCount(String nodeType);

  /** Every edge of the type has an id of its own, from 0 up to this number. Some may be unused. */
  long edgeCount(String edgeType);

  /** The values that each edge of the type is answered with, such as a weight or a time. */
  default Map<String, DataType> edgeAttributes(String edgeType) {
    return Map.of();
  }

  /** Host vectors with one value for each node of the type, such as a time. */
  default Map<String, Tensor> nodeAttributes(String nodeType) {
    return Map.of();
  }

  /**
   * Adds to each request all edges that lead into its nodes. The requests, one for each edge type,
   * are all that a layer needs.
   */
  void inEdges(List<EdgeRequest> requests);

  /**
   * Rows that samplers read in place, as fast as a loaded graph's. They still ask {@link #inEdges}
   * for other nodes, and whenever they need attributes or must hide links.
   */
  default Optional<Base> base(String edgeType) {
    return Optional.empty();
  }

  /**
   * Adds all edges that leave the nodes of a request, for one step of random walks. They need no
   * attributes.
   *
   * @return false, as by default, if the store cannot; walks then read all its edges into memory
   */
  default boolean outEdges(EdgeRequest request) {
    return false;
  }

  /**
   * The store as it is now, which must not change while {@code lease} is open. Each batch asks
   * once, and reads only that. Any snapshot may be read in place of one that equals it.
   */
  default GraphStore snapshot(Lease lease) {
    return this;
  }
}
