package io.graphflux.graph;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Services;
import java.util.List;
import java.util.Set;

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

  /**
   * The graph whose edges {@code store} keeps. It gives the batches of a loaded graph with the same
   * edges and ids, and is sampled on the CPU.
   */
  static Graph of(GraphStore store) {
    return Services.require(Provider.class, "pipeline-api").get().on(store);
  }

  /** Starts a graph with types or attributes. */
  static Builder builder() {
    return Services.require(Provider.class, "pipeline-api").get().builder();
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

  /** All edges of a type, as read-only views. A store is first read whole. */
  CompressedEdges compressedEdges(String edgeType);

  /** The values of nodes and edges that samplers can use, such as weights and times. */
  Set<FeatureKey> attributes();

  /** An attribute, with one row for each id. That of a store's edges is first read whole. */
  Feature attribute(FeatureKey key);

  /**
   * This graph as it is now, and stays while {@code lease} is open. With a batch's lease, it is the
   * version that all stages read for that batch. Only a graph on a {@link GraphStore} has several.
   */
  Graph snapshot(Lease lease);

  /** Where the topology is. */
  Device device();

  /**
   * This graph on {@code device}, valid while this graph is and {@code lease} is open. One on a
   * store stays where it is.
   */
  Graph to(Device device, Lease lease);

  /** Collects types, edges and attributes. Not thread-safe. */
  interface Builder {
    Builder nodes(String nodeType, int count);

    Builder edges(String edgeType, int[] sources, int[] destinations);

    /** Adds edges from int32 or int64 vectors on the host. */
    Builder edges(String edgeType, Tensor sources, Tensor destinations);

    /** Adds edges as {@link CompressedEdges} describes them, with the ids from 0 and no copy. */
    Builder compressedEdges(String edgeType, Tensor indptr, Tensor sources, Tensor edgeIds);

    /** Adds one value per node, such as a time, for samplers to use. */
    Builder nodeAttribute(String nodeType, String name, Tensor values);

    /** Adds one value per edge, in the order of the edges, such as a weight or a time. */
    Builder edgeAttribute(String edgeType, String name, Tensor values);

    /** Checks every id and builds the graph. */
    Graph build();
  }

  /** The service behind the factories above. It is not for users to call or implement. */
  interface Provider {
    Builder builder();

    Graph on(GraphStore store);
  }
}
