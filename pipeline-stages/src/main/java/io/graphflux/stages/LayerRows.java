package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.batch.Places;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.graph.StoredEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.GraphTables;
import io.graphflux.sampling.Sampler;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The edges that a sampler's layers draw from: a loaded graph's own tables, or the rows that a
 * batch has read from a store so far.
 */
final class LayerRows {
  /**
   * The rows of one edge type.
   *
   * @param excerpt what has been read, if the graph is on a store
   * @param base the store's rows for the nodes that the excerpt lacks, if they are read in place
   */
  record OfType(
      CscRows rows, @Nullable Tensor weights, @Nullable Excerpt excerpt, @Nullable Adjacency base) {
    Places places() {
      return new Places(base, rows.edges());
    }

    Picks sample(Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
      if (base != null) {
        int first = kept == null ? 0 : kept.nodeCount();
        return new PatchedRows(base, requireNonNull(excerpt), nodes, first, lease)
            .sample(draw, kept);
      }
      return SamplingKernels.on(nodes.ids().device())
          .sample(rows.edges(), located(nodes, lease), draw, kept, lease);
    }

    Tensor degrees(Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
      if (base != null) {
        return new PatchedRows(base, requireNonNull(excerpt), nodes, 0, lease)
            .degrees(filter, loops);
      }
      return SamplingKernels.on(nodes.ids().device())
          .degrees(rows.edges(), located(nodes, lease), filter, loops, lease);
    }

    private Nodes located(Nodes nodes, TensorLease lease) {
      if (excerpt == null) {
        return nodes;
      }
      int[] found = nodes.ids().toIntArray();
      Arrays.setAll(found, i -> Math.max(0, excerpt.rowOf(found[i])));
      return new Nodes(nodes.ids(), nodes.trees(), new Uploads(lease, Device.cpu()).ints(found, 1));
    }
  }

  /** A batch's excerpts, by edge type. They only grow, so positions agree between its layers. */
  private record Read(Map<String, Excerpt> excerpts) {}

  private final CscGraph source;
  private final @Nullable String time;
  private final @Nullable String weights;
  private final Map<String, OfType> loaded = new LinkedHashMap<>();
  private final Map<String, GraphStore.Base> bases = new HashMap<>();

  /** {@code source} is {@code graph} where the draws read it. */
  LayerRows(CscGraph graph, CscGraph source, Sampler options) {
    this.source = source;
    time = options.time() == null ? null : options.time().attribute();
    weights = options.weights();
    for (EdgeType type : graph.edgeTypes()) {
      if (weights != null) {
        GraphTables.requireWeights(graph, FeatureKey.edge(type.name(), weights));
      }
      StoredEdges stored = graph.stored();
      if (stored == null) {
        Adjacency edges = GraphTables.byTime(source, type, time);
        Tensor aligned = weights == null ? null : GraphTables.weights(graph, type, weights, time);
        loaded.put(
            type.name(),
            new OfType(new CscRows(source, type, edges, Map.of()), aligned, null, null));
      } else if (weights == null && options.own() == null && !isTimed(type)) {
        stored.base(type).ifPresent(base -> bases.put(type.name(), base));
      }
    }
  }

  boolean isTimed(EdgeType type) {
    return GraphTables.isTimed(source, type, time);
  }

  /** Every type's rows, among them those of the nodes that are {@code wanted} for it. */
  Map<String, OfType> read(Map<String, Nodes> wanted, TensorLease lease) {
    StoredEdges stored = source.stored();
    if (stored == null) {
      return loaded;
    }
    Excerpt.Memory memory = Excerpt.Memory.of(lease);
    Function<String, @Nullable String> order = type -> isTimed(EdgeType.of(type)) ? time : null;
    Map<String, Excerpt> known =
        lease
            .once(
                Arrays.asList(source, time),
                Read.class,
                () -> new Read(stored.blank(order, memory)))
            .excerpts();
    Map<String, int[]> missing = new LinkedHashMap<>();
    wanted.forEach(
        (type, nodes) -> missing.put(type, lacking(type, requireNonNull(known.get(type)), nodes)));
    missing.values().removeIf(nodes -> nodes.length == 0);
    stored
        .inEdges(missing, order, memory)
        .forEach(
            (type, more) ->
                known.merge(type, more, (old, _) -> Excerpt.join(List.of(old, more), memory)));
    Map<String, OfType> all = new LinkedHashMap<>();
    known.forEach((type, excerpt) -> all.put(type, of(EdgeType.of(type), excerpt, lease)));
    return all;
  }

  private int[] lacking(String type, Excerpt known, Nodes nodes) {
    GraphStore.Base base = bases.get(type);
    int rows = base == null ? 0 : base.edges().destinationCount();
    IntPredicate changed = base == null ? _ -> true : base.changed();
    return IntStream.of(nodes.ids().toIntArray())
        .filter(node -> (node >= rows || changed.test(node)) && known.rowOf(node) < 0)
        .toArray();
  }

  private OfType of(EdgeType type, Excerpt excerpt, TensorLease lease) {
    GraphStore.Base base = bases.get(type.name());
    CompressedEdges old = base == null ? null : base.edges();
    return new OfType(
        new CscRows(source, type, excerpt.edges(), excerpt.values()),
        weights == null
            ? null
            : GraphTables.weights(excerpt, FeatureKey.edge(type.name(), weights), lease),
        excerpt,
        old == null
            ? null
            : new Adjacency(
                old.indptr(), old.sources(), old.edgeIds(), null, excerpt.edges().sourceCount()));
  }
}
