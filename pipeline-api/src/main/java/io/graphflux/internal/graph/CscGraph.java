package io.graphflux.internal.graph;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A graph held as one {@link Adjacency} per edge type, with the tables that samplers derive from
 * it.
 */
public final class CscGraph implements Graph {
  private final Map<String, Integer> nodeCounts;
  private final Map<String, Adjacency> adjacencies;
  private final Map<String, Long> edgeCounts;
  private final List<EdgeType> edgeTypes;
  private final Map<FeatureKey, Tensor> attributes;
  private final Device device;
  private final TensorLease lease;
  private final @Nullable CscGraph host;
  private final @Nullable RemoteEdges remote;
  private final CscGraph whole;
  private final Map<Object, Object> derived = new HashMap<>();
  private volatile @Nullable Object origin;

  /** A graph on the CPU. Attributes are in the order of node and edge ids. */
  public CscGraph(
      Map<String, Integer> nodeCounts,
      Map<String, Adjacency> adjacencies,
      Map<FeatureKey, Tensor> attributes,
      TensorLease lease) {
    this(nodeCounts, adjacencies, attributes, Device.cpu(), lease, null, null, null);
    attributes.forEach((key, values) -> requireRows(key, values.rows()));
  }

  /** A sharded graph: it holds no edges, and sampling fetches those of each layer. */
  public CscGraph(Map<String, Integer> nodeCounts, RemoteEdges remote, TensorLease lease) {
    this(nodeCounts, Map.of(), Map.of(), Device.cpu(), lease, null, remote, null);
  }

  private CscGraph(
      Map<String, Integer> nodeCounts,
      Map<String, Adjacency> adjacencies,
      Map<FeatureKey, Tensor> attributes,
      Device device,
      TensorLease lease,
      @Nullable CscGraph host,
      @Nullable RemoteEdges remote,
      @Nullable CscGraph whole) {
    this.remote = remote;
    this.whole = whole == null ? this : whole;
    this.edgeCounts =
        remote == null
            ? Ordered.mapValues(adjacencies, Adjacency::edgeCount)
            : Ordered.copy(remote.edgeCounts());
    this.nodeCounts = Ordered.copy(nodeCounts);
    this.adjacencies = Ordered.copy(adjacencies);
    this.edgeTypes = edgeCounts.keySet().stream().map(EdgeType::of).toList();
    this.attributes = Ordered.copy(attributes);
    this.device = device;
    this.lease = lease;
    this.host = host;
  }

  public static CscGraph of(Graph graph) {
    return (CscGraph) graph;
  }

  @Override
  public List<String> nodeTypes() {
    return List.copyOf(nodeCounts.keySet());
  }

  @Override
  public List<EdgeType> edgeTypes() {
    return edgeTypes;
  }

  @Override
  public long nodeCount() {
    return nodeCounts.values().stream().mapToLong(Integer::longValue).sum();
  }

  @Override
  public int nodeCount(String nodeType) {
    return Checks.known("node type", nodeType, nodeCounts);
  }

  @Override
  public long edgeCount() {
    return edgeCounts.values().stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public long edgeCount(String edgeType) {
    return Checks.known("edge type", edgeType, edgeCounts);
  }

  @Override
  public Neighbors inEdges(String edgeType, int node) {
    return rows(edgeType).row(node);
  }

  @Override
  public List<Neighbors> inEdges(String edgeType, Tensor nodes) {
    if (!Ids.canHold(nodes) || nodes.columns() != 1) {
      throw Checks.refuse("inEdges: the nodes are %s; give an int32 or int64 vector", nodes);
    }
    return LongStream.of(nodes.toLongArray()).mapToObj(rows(edgeType)::row).toList();
  }

  private CscRows rows(String edgeType) {
    Adjacency edges = host().adjacency(edgeType);
    return new CscRows(this, EdgeType.of(edgeType), edges);
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public CscGraph to(Device target, Lease owner) {
    if (target.equals(device)) {
      return this;
    }
    requireLocal("moving it to " + target.name());
    TensorLease into = TensorLease.of(owner);
    Map<String, Adjacency> placed =
        Ordered.mapValues(host().adjacencies, edges -> edges.place(target, into));
    return new CscGraph(nodeCounts, placed, attributes, target, into, host(), null, whole);
  }

  /** A {@link #view} of this graph's host, placed as this one is and sharing what is the same. */
  public CscGraph placed(CscGraph view) {
    Map<String, Adjacency> placed = new LinkedHashMap<>(adjacencies);
    view.adjacencies.forEach(
        (type, edges) -> {
          if (!edges.equals(host().adjacency(type))) {
            placed.put(type, edges.place(device, lease));
          }
        });
    return new CscGraph(nodeCounts, placed, view.attributes, device, lease, view, null, whole);
  }

  /** Where the edges of a sharded graph are; null if they are here. */
  public @Nullable RemoteEdges remote() {
    return remote;
  }

  /** Refuses {@code work}, which needs all edges at hand, on a sharded graph. */
  public void requireLocal(String work) {
    if (remote != null) {
      throw Checks.refuse(
          "a sharded graph does not support %s; it serves neighbour sampling without weights or times, so keep the graph local for anything else",
          work);
    }
  }

  public Adjacency adjacency(String edgeType) {
    requireLocal("work that reads all edges, such as negatives, walks or partitioning");
    return Checks.known("edge type", edgeType, adjacencies);
  }

  /** Host tensors with one row per node or edge id. */
  public Map<FeatureKey, Tensor> attributes() {
    return attributes;
  }

  /** This graph on the CPU with one more attribute. It shares the topology. */
  public CscGraph withAttribute(FeatureKey key, Tensor values) {
    requireLocal("attributes");
    requireRows(key, values.rows());
    return view(host().adjacencies, Ordered.with(attributes, key, values));
  }

  /** This graph on the CPU with only some edges of one type. They keep their ids. */
  public CscGraph withOnly(String edgeType, Adjacency edges) {
    return view(Ordered.with(host().adjacencies, edgeType, edges), attributes);
  }

  private CscGraph view(Map<String, Adjacency> edges, Map<FeatureKey, Tensor> values) {
    return new CscGraph(nodeCounts, edges, values, Device.cpu(), host().lease, null, null, whole);
  }

  /** The graph as it was built or opened, from which this one was made; or this one. */
  public CscGraph whole() {
    return whole;
  }

  /** What the data set that owns this graph has attached to it, if one does. */
  public @Nullable Object origin() {
    return whole.origin;
  }

  public void attach(Object origin) {
    whole.origin = origin;
  }

  /** The graph on the CPU that this one was placed from, or this one. */
  public CscGraph host() {
    return host == null ? this : host;
  }

  /** The owner of this graph's memory, and of the tables derived from it. */
  public TensorLease lease() {
    return lease;
  }

  /** The table under {@code key}, built once and shared by all pipelines on this graph. */
  public synchronized <T> T derived(Object key, Class<T> type, Supplier<T> build) {
    Object table = derived.get(key);
    if (table == null) {
      table = requireNonNull(build.get());
      derived.put(key, table);
    }
    return type.cast(table);
  }

  /**
   * Refuses a table that does not have one row for each node or edge that {@code key} describes.
   */
  public void requireRows(FeatureKey key, long rows) {
    long count =
        key.domain() == FeatureKey.Domain.NODE
            ? nodeCount(key.type())
            : whole.edgeCount(key.type());
    if (rows != count) {
      throw Checks.refuse(
          "%s has %d rows but the graph has %d %ss%s; store one row per %s",
          key, rows, count, key.domain(), Checks.ofType(key.type()), key.domain());
    }
  }

  @Override
  public String toString() {
    return "Graph[" + nodeCount() + " nodes, " + edgeCount() + " edges, on " + device.name() + "]";
  }
}
