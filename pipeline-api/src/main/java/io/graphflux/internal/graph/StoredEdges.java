package io.graphflux.internal.graph;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a {@link GraphStore}, as some task sees it. All reads of a store go through here.
 *
 * @param columns the store's own name of each edge attribute
 * @param hidden by edge type
 */
public record StoredEdges(
    GraphStore store,
    Map<String, Integer> nodeCounts,
    Map<String, Long> edgeCounts,
    Map<FeatureKey, Tensor> nodeAttributes,
    Map<FeatureKey, String> columns,
    Map<String, Hidden> hidden) {
  private static final int NODES_AT_ONCE = 1 << 14;

  /** Edges that are dropped as they are read. They are tested at the attribute {@code time}. */
  public record Hidden(EdgeTest edges, @Nullable String time) {}

  /** Asks the store what it holds. */
  public static StoredEdges of(GraphStore store) {
    Map<String, Integer> nodeCounts = new LinkedHashMap<>();
    Map<FeatureKey, Tensor> attributes = new LinkedHashMap<>();
    for (String type : store.nodeTypes()) {
      nodeCounts.put(type, GraphBuilder.checkedNodeCount(type, store.nodeCount(type)));
      new TreeMap<>(store.nodeAttributes(type))
          .forEach(
              (name, values) ->
                  attributes.put(FeatureKey.node(type, name), CscRows.single(name, values)));
    }
    Map<String, Long> edgeCounts = new LinkedHashMap<>();
    Map<FeatureKey, String> columns = new LinkedHashMap<>();
    for (EdgeType type : store.edgeTypes()) {
      Checks.requireKnown("node type", type.source(), nodeCounts.keySet());
      Checks.requireKnown("node type", type.destination(), nodeCounts.keySet());
      long count = store.edgeCount(type.name());
      edgeCounts.put(type.name(), Checks.atLeast("Graph", "the edge count", count, 0));
      new TreeMap<>(store.edgeAttributes(type.name()))
          .forEach((name, _) -> columns.put(FeatureKey.edge(type.name(), name), name));
    }
    return new StoredEdges(store, nodeCounts, edgeCounts, attributes, columns, Map.of());
  }

  /** The same view of another version. */
  StoredEdges at(GraphStore version) {
    StoredEdges now = of(version);
    return new StoredEdges(
        version, now.nodeCounts, now.edgeCounts, now.nodeAttributes, columns, hidden);
  }

  /** With the attribute {@code same} under a second name. */
  StoredEdges withAlias(FeatureKey key, FeatureKey same) {
    Tensor table = nodeAttributes.get(same);
    return new StoredEdges(
        store,
        nodeCounts,
        edgeCounts,
        table == null ? nodeAttributes : Ordered.with(nodeAttributes, key, table),
        table == null ? Ordered.with(columns, key, requireNonNull(columns.get(same))) : columns,
        hidden);
  }

  StoredEdges hiding(Map<String, Hidden> edges) {
    return new StoredEdges(store, nodeCounts, edgeCounts, nodeAttributes, columns, edges);
  }

  /**
   * The in-edges of some nodes for each edge type, in one call of the store.
   *
   * @param time by edge type, the attribute to order its rows by, if any
   */
  public Map<String, Excerpt> inEdges(
      Map<String, int[]> nodes, Function<String, @Nullable String> time, Excerpt.Memory memory) {
    Map<String, Answer> answers = new LinkedHashMap<>();
    nodes.forEach(
        (type, ids) ->
            answers.put(type, new Answer(this, EdgeType.of(type), distinct(ids), false)));
    List<EdgeRequest> requests =
        List.copyOf(answers.values().stream().filter(one -> one.nodes().length > 0).toList());
    if (!requests.isEmpty()) {
      store.inEdges(requests);
    }
    return Ordered.mapValues(
        answers, one -> new Arrangement(this, one).excerpt(time.apply(one.edgeType()), memory));
  }

  /** The rows that the store has in memory, unless some of their edges may be hidden. */
  public Optional<GraphStore.Base> base(EdgeType type) {
    Optional<GraphStore.Base> base =
        hidden.containsKey(type.name()) ? Optional.empty() : store.base(type.name());
    CompressedEdges edges = base.map(GraphStore.Base::edges).orElse(null);
    if (edges != null
        && (edges.sourceCount() > nodeCount(type.source())
            || edges.idCount() > edgeCount(type.name()))) {
      throw Checks.refuse(
          "the graph store %s has a base%s with %d sources and %d edge ids; give no more than it counts",
          store.getClass().getName(),
          Checks.ofType(type.name()),
          edges.sourceCount(),
          edges.idCount());
    }
    return base;
  }

  /** For each edge type, an excerpt with one empty row, which serves nodes that are not read. */
  public Map<String, Excerpt> blank(
      Function<String, @Nullable String> time, Excerpt.Memory memory) {
    Map<String, Excerpt> blank = new LinkedHashMap<>();
    for (String type : edgeCounts.keySet()) {
      Answer none = new Answer(this, EdgeType.of(type), new int[] {-1}, false);
      blank.put(type, new Arrangement(this, none).excerpt(time.apply(type), memory));
    }
    return blank;
  }

  /** The in-edges of some nodes, ordered by source. */
  public Excerpt inEdges(String edgeType, int[] nodes, Excerpt.Memory memory) {
    return requireNonNull(inEdges(Map.of(edgeType, nodes), _ -> null, memory).get(edgeType));
  }

  /** The out-edges of some nodes, ordered by destination, if the store gives them. */
  public Optional<Excerpt> outEdges(String edgeType, int[] nodes, Excerpt.Memory memory) {
    Answer answer = new Answer(this, EdgeType.of(edgeType), distinct(nodes), true);
    // Out-edges come without the times that would tell which are hidden.
    boolean timed = hidden.values().stream().anyMatch(edges -> edges.time() != null);
    return !timed && (nodes.length == 0 || store.outEdges(answer))
        ? Optional.of(new Arrangement(this, answer).excerpt(null, memory))
        : Optional.empty();
  }

  /**
   * All edges of a type, as tables of {@code lease}. Their attributes join {@code values}, by id.
   */
  Adjacency readAll(EdgeType type, Map<FeatureKey, Tensor> values, TensorLease lease) {
    Excerpt.Memory tables = (kind, rows) -> lease.allocateTable(Device.cpu(), kind, rows, 1);
    int count = nodeCount(type.destination());
    try (TensorLease scratch = new TensorLease()) {
      List<Excerpt> parts = new ArrayList<>();
      for (long first = 0; first == 0 || first < count; first += NODES_AT_ONCE) {
        IntStream nodes =
            IntStream.range((int) first, (int) Math.min(count, first + NODES_AT_ONCE));
        parts.add(inEdges(type.name(), nodes.toArray(), Excerpt.Memory.of(scratch)));
      }
      Excerpt all = Excerpt.join(parts, tables);
      String origin = "the graph store " + store.getClass().getName();
      CscBuilder.requireDistinct(origin, all.edges().edgeIds(), edgeCount(type.name()));
      all.values()
          .forEach(
              (key, table) -> {
                Tensor byPosition = scratch.copy(table, Device.cpu());
                Tensor byId =
                    table.rows() == edgeCount(type.name())
                        ? table
                        : tables.vector(table.dataType(), edgeCount(type.name()));
                byId.segment().fill((byte) 0);
                RowKernels.on(Device.cpu()).scatter(byPosition, all.edges().edgeIds(), byId);
                values.put(key, byId);
              });
      return all.edges();
    }
  }

  int nodeCount(String nodeType) {
    return Checks.known("node type", nodeType, nodeCounts);
  }

  public long edgeCount(String edgeType) {
    return Checks.known("edge type", edgeType, edgeCounts);
  }

  public DataType idType(String edgeType) {
    return edgeCount(edgeType) > Integer.MAX_VALUE ? DataType.INT64 : DataType.INT32;
  }

  private static int[] distinct(int[] ids) {
    int[] sorted = ids.clone();
    Arrays.sort(sorted);
    return IntStream.range(0, sorted.length)
        .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
        .map(i -> sorted[i])
        .toArray();
  }
}
