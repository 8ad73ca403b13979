package io.graphflux.internal.graph;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A graph held as one {@link Adjacency} per edge type, or left in a store, with the tables that
 * samplers derive from it.
 */
public final class CscGraph implements Graph {
  /** Not closeable, so that a lease leaves a version that other batches share open. */
  private record Version(GraphStore store) {}

  private final Map<String, Integer> nodeCounts;
  private final Map<String, Adjacency> adjacencies;
  private final Map<String, Long> edgeCounts;
  private final List<EdgeType> edgeTypes;
  private final Map<FeatureKey, Tensor> tables;
  private final Set<FeatureKey> attributes;
  private final Device device;
  private final TensorLease lease;
  private final @Nullable CscGraph host;
  private final @Nullable StoredEdges stored;
  private final CscGraph whole;
  private final Map<Object, Object> derived = new HashMap<>();
  private volatile @Nullable Object origin;

  /** The graph that this one is a snapshot of, or a view of a snapshot; else its whole. */
  private final CscGraph root;

  private volatile @Nullable CscGraph latest;

  /** A graph on the CPU. Attributes are in the order of node and edge ids. */
  public CscGraph(
      Map<String, Integer> nodeCounts,
      Map<String, Adjacency> adjacencies,
      Map<FeatureKey, Tensor> attributes,
      TensorLease lease) {
    this(nodeCounts, adjacencies, attributes, Device.cpu(), lease, null, null, null, null);
  }

  CscGraph(StoredEdges stored) {
    this(stored, new TensorLease(), null, null);
  }

  private CscGraph(
      StoredEdges stored, TensorLease lease, @Nullable CscGraph whole, @Nullable CscGraph root) {
    this(
        stored.nodeCounts(),
        Map.of(),
        stored.nodeAttributes(),
        Device.cpu(),
        lease,
        null,
        stored,
        whole,
        root);
  }

  private CscGraph(
      Map<String, Integer> nodeCounts,
      Map<String, Adjacency> adjacencies,
      Map<FeatureKey, Tensor> tables,
      Device device,
      TensorLease lease,
      @Nullable CscGraph host,
      @Nullable StoredEdges stored,
      @Nullable CscGraph whole,
      @Nullable CscGraph root) {
    this.stored = stored;
    this.whole = whole == null ? this : whole;
    this.root = root == null ? this : root;
    this.edgeCounts =
        stored == null ? Ordered.mapValues(adjacencies, Adjacency::edgeCount) : stored.edgeCounts();
    this.nodeCounts = Ordered.copy(nodeCounts);
    this.adjacencies = Ordered.copy(adjacencies);
    this.edgeTypes = edgeCounts.keySet().stream().map(EdgeType::of).toList();
    this.tables = Ordered.copy(tables);
    Set<FeatureKey> keys = new LinkedHashSet<>(tables.keySet());
    keys.addAll(stored == null ? Set.of() : stored.columns().keySet());
    this.attributes = Collections.unmodifiableSet(keys);
    this.device = device;
    this.lease = lease;
    this.host = host;
    tables.forEach((key, values) -> requireRows(key, values.rows()));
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
    return nodeCounts.keySet().stream().mapToLong(this::nodeCount).sum();
  }

  @Override
  public int nodeCount(String nodeType) {
    int count = Checks.known("node type", nodeType, nodeCounts);
    return changing() == null
        ? count
        : BriefAccess.callUnmarked(() -> requireNonNull(stored).store().nodeCount(nodeType));
  }

  @Override
  public long edgeCount() {
    return edgeCounts.keySet().stream().mapToLong(this::edgeCount).sum();
  }

  @Override
  public long edgeCount(String edgeType) {
    long count = Checks.known("edge type", edgeType, edgeCounts);
    return changing() == null ? count : requireNonNull(stored).store().edgeCount(edgeType);
  }

  @Override
  public Neighbors inEdges(String edgeType, int node) {
    return now(graph -> CscRows.of(graph.host(), edgeType, new long[] {node})).getFirst();
  }

  @Override
  public List<Neighbors> inEdges(String edgeType, Tensor nodes) {
    if (!Ids.canHold(nodes) || nodes.columns() != 1) {
      throw Checks.refuse("inEdges: the nodes are %s; give an int32 or int64 vector", nodes);
    }
    return now(graph -> CscRows.of(graph.host(), edgeType, nodes.toLongArray()));
  }

  @Override
  public CompressedEdges compressedEdges(String edgeType) {
    return now(
        graph -> {
          Adjacency edges = graph.host().adjacency(edgeType);
          return new CompressedEdges(
              DenseTensor.of(edges.indptr()).readOnly(),
              DenseTensor.of(edges.indices()).readOnly(),
              DenseTensor.of(edges.edgeIds()).readOnly(),
              edges.sourceCount(),
              graph.whole.edgeCount(edgeType));
        });
  }

  @Override
  public Set<FeatureKey> attributes() {
    return attributes;
  }

  @Override
  public Feature attribute(FeatureKey key) {
    Checks.requireKnown("attribute", key, attributes);
    return now(graph -> Feature.of(requireNonNull(graph.table(key))));
  }

  @Override
  public CscGraph snapshot(Lease owner) {
    StoredEdges edges = changing();
    if (edges == null) {
      return this;
    }
    Supplier<Version> ask =
        () ->
            new Version(
                requireNonNull(edges.store().snapshot(owner), "GraphStore.snapshot gave null"));
    GraphStore version = owner.once(List.of(whole), Version.class, ask).store();
    return owner.once(List.of(this, Version.class), CscGraph.class, () -> at(edges, version));
  }

  /** What {@code work} makes of one version of this graph. */
  public <T> T now(Function<CscGraph, T> work) {
    if (changing() == null) {
      return work.apply(this);
    }
    try (Lease brief = Lease.open()) {
      return work.apply(snapshot(brief));
    }
  }

  /** The store, unless this graph is one version of it. */
  private @Nullable StoredEdges changing() {
    return stored != null && root.equals(whole) ? stored : null;
  }

  private CscGraph at(StoredEdges edges, GraphStore version) {
    CscGraph graph = latest;
    if (graph == null || !requireNonNull(graph.stored).store().equals(version)) {
      graph = new CscGraph(edges.at(version), lease, null, root);
      latest = graph;
    }
    return graph;
  }

  @Override
  public Device device() {
    return device;
  }

  @Override
  public CscGraph to(Device target, Lease owner) {
    if (target.equals(device) || stored != null) {
      return this;
    }
    TensorLease into = TensorLease.of(owner);
    Map<String, Adjacency> placed =
        Ordered.mapValues(host().adjacencies, edges -> edges.place(target, into));
    return new CscGraph(nodeCounts, placed, tables, target, into, host(), null, whole, root);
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
    return new CscGraph(nodeCounts, placed, view.tables, device, lease, view, null, whole, root);
  }

  /** Null if the edges are here. */
  public @Nullable StoredEdges stored() {
    return stored;
  }

  /** Whether this graph is on a store, or was read from one, and so is sampled on the CPU. */
  public boolean isFromStore() {
    return whole.stored != null;
  }

  /** This graph with its edges at hand, for work that needs them all. A store is read once. */
  public CscGraph loaded() {
    return stored == null
        ? this
        : derived(StoredEdges.class, CscGraph.class, () -> now(CscGraph::read));
  }

  private CscGraph read() {
    StoredEdges edges = requireNonNull(stored);
    TensorLease own = new TensorLease();
    Map<String, Adjacency> all = new LinkedHashMap<>();
    Map<FeatureKey, Tensor> values = new LinkedHashMap<>(tables);
    edgeTypes.forEach(type -> all.put(type.name(), edges.readAll(type, values, own)));
    return new CscGraph(nodeCounts, all, values, Device.cpu(), own, null, null, whole, root);
  }

  /** Of the {@link #loaded} graph. */
  public Adjacency adjacency(String edgeType) {
    return Checks.known("edge type", edgeType, loaded().adjacencies);
  }

  /** An attribute on the host, by id. Those of edges are the {@link #loaded} graph's. */
  public @Nullable Tensor table(FeatureKey key) {
    return attributes.contains(key) && !tables.containsKey(key)
        ? loaded().table(key)
        : tables.get(key);
  }

  /** This graph on the CPU with one more attribute. It shares the topology. */
  public CscGraph withAttribute(FeatureKey key, Tensor values) {
    CscGraph graph = host().loaded();
    return graph.view(graph.adjacencies, Ordered.with(graph.tables, key, values));
  }

  /** This graph on the CPU with the attribute {@code same} under a second name. */
  public CscGraph withAlias(FeatureKey key, FeatureKey same) {
    return stored == null
        ? withAttribute(key, requireNonNull(table(same)))
        : new CscGraph(stored.withAlias(key, same), lease, whole, root);
  }

  /** This loaded graph on the CPU with only some edges of one type. They keep their ids. */
  public CscGraph withOnly(String edgeType, Adjacency edges) {
    return view(Ordered.with(host().adjacencies, edgeType, edges), tables);
  }

  /** This graph on a store without some edges. */
  public CscGraph hiding(Map<String, StoredEdges.Hidden> edges) {
    return new CscGraph(requireNonNull(stored).hiding(edges), lease, whole, root);
  }

  private CscGraph view(Map<String, Adjacency> edges, Map<FeatureKey, Tensor> values) {
    return new CscGraph(
        nodeCounts, edges, values, Device.cpu(), host().lease, null, null, whole, root);
  }

  /** Where to keep what is {@link #derived} for all versions of this graph. */
  public CscGraph root() {
    return root;
  }

  /** The graph as it was built or opened, from which this one was made; or this one. */
  public CscGraph whole() {
    return whole;
  }

  /** What the data set that owns this graph has attached to it, if one does. */
  public @Nullable Object origin() {
    return root.origin;
  }

  public void attach(Object origin) {
    root.origin = origin;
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
