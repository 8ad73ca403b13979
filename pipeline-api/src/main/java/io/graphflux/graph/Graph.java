package io.graphflux.graph;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Services;
import java.util.List;

/**
 * A directed multigraph with typed nodes and edges. Node ids count from 0 within each type, and an
 * edge's id is its position in the list it was built from. A graph without named types has one node
 * type and one edge type, both called {@code ""}.
 *
 * <p>A graph built from arrays is freed by the garbage collector; any other belongs to its data set
 * or lease. Implemented only by GraphFlux.
 */
public interface Graph {
  /**
   * An untyped graph whose edge {@code i} runs from {@code sources[i]} to {@code destinations[i]}.
   */
  static Graph of(int nodeCount, int[] sources, int[] destinations) {
    return builder().nodes("", nodeCount).edges("", sources, destinations).build();
  }

  /** Starts a graph with types or attributes. */
  static Builder builder() {
    return Services.require(Builder.class, "pipeline-api").get();
  }

  List<String> nodeTypes();

  List<EdgeType> edgeTypes();

  /** The nodes of all types. */
  long nodeCount();

  int nodeCount(String nodeType);

  /** The edges of all types. */
  long edgeCount();

  long edgeCount(String edgeType);

  /**
   * All edges into {@code node}, also those that a task holds out. {@code Visibility.graph} gives
   * the graph without them.
   */
  Neighbors inEdges(String edgeType, int node);

  /** The in-edges of the only edge type. */
  default Neighbors inEdges(int node) {
    return inEdges(Checks.only("edge type", edgeTypes()).name(), node);
  }

  /** The in-edges of each node in an int32 or int64 vector on the host. */
  List<Neighbors> inEdges(String edgeType, Tensor nodes);

  /** The number of edges into each node in such a vector. */
  default int[] inDegrees(String edgeType, Tensor nodes) {
    return inEdges(edgeType, nodes).stream().mapToInt(Neighbors::count).toArray();
  }

  /** Where the topology is. */
  Device device();

  /** This graph on {@code device}, valid while this graph is and {@code lease} is open. */
  Graph to(Device device, Lease lease);

  /** Collects types, edges and attributes. Not thread-safe. */
  interface Builder {
    Builder nodes(String nodeType, int count);

    Builder edges(String edgeType, int[] sources, int[] destinations);

    /** Adds edges from int32 or int64 vectors on the host. */
    Builder edges(String edgeType, Tensor sources, Tensor destinations);

    /** Adds one value per node, such as a time, for samplers to use. */
    Builder nodeAttribute(String nodeType, String name, Tensor values);

    /** Adds one value per edge, in the order of the edges, such as a weight or a time. */
    Builder edgeAttribute(String edgeType, String name, Tensor values);

    /** Checks every id and builds the graph. */
    Graph build();
  }
}
