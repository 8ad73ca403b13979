package io.graphflux.graph;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Edges that you keep, in a database or anywhere else. {@link Graph#of(GraphStore)} makes a graph
 * of them. Several threads call a store at once, and it may block. GraphFlux never closes it.
 */
public interface GraphStore {
  /**
   * Edges that a store has in memory, and how each node's have changed since. Several threads call
   * it.
   */
  interface Base {
    CompressedEdges edges();

    /**
     * Tells {@code out} how the node's in-edges differ from its row, if it has one, in {@link
     * #edges}.
     */
    void changes(int node, Changes out);
  }

  /**
   * Takes one node's changes, until the call that was given it returns. Implemented only by
   * GraphFlux.
   */
  interface Changes {
    /**
     * In the order of sources and then ids. The id is above those of the row's edges from that
     * source.
     */
    void add(int source, long edgeId);

    /** The edge at this place in the base's sources, in ascending order. */
    void remove(long position);
  }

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
   * Edges that samplers read in place, as they do a loaded graph's. They still ask {@link #inEdges}
   * if they need attributes, or must hide links.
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
