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
import io.graphflux.internal.cpu.PatchedDraw;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.graph.StoredEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.GraphTables;
import io.graphflux.sampling.Sampler;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The edges that a sampler's layers draw from: a loaded graph's own tables, a store's base, or the
 * rows that a batch has read from a store so far.
 */
final class LayerRows {
  /** The rows of one edge type. */
  sealed interface OfType {
    CscRows rows();

    default @Nullable Tensor weights() {
      return null;
    }

    Places places();

    Picks sample(Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease);

    Tensor degrees(Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease);
  }

  /** Whole rows, which {@code locate} finds for some nodes. */
  private record Whole(CscRows rows, @Nullable Tensor weights, UnaryOperator<Nodes> locate)
      implements OfType {
    @Override
    public Places places() {
      return new Places(rows.edges(), null);
    }

    @Override
    public Picks sample(Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
      return SamplingKernels.on(nodes.ids().device())
          .sample(rows.edges(), locate.apply(nodes), draw, kept, lease);
    }

    @Override
    public Tensor degrees(Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
      return SamplingKernels.on(nodes.ids().device())
          .degrees(rows.edges(), locate.apply(nodes), filter, loops, lease);
    }
  }

  /**
   * Whole rows of a store that has a base. Its other layers may be patched, so all use those
   * places.
   */
  private record ById(OfType whole, Places places) implements OfType {
    @Override
    public CscRows rows() {
      return whole.rows();
    }

    @Override
    public @Nullable Tensor weights() {
      return whole.weights();
    }

    @Override
    public Picks sample(Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
      Picks picks = whole.sample(nodes, draw, kept, lease);
      int first = kept == null ? 0 : kept.sources().count();
      Tensor fresh = picks.positions().slice(first, picks.sources().count() - first);
      long[] ids = RowKernels.select(rows().edges().edgeIds(), fresh, lease).toLongArray();
      long end = places.edges().edgeCount();
      Arrays.setAll(ids, edge -> end + ids[edge]);
      fresh.write(0, MemorySegment.ofArray(ids));
      return picks;
    }

    @Override
    public Tensor degrees(Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
      return whole.degrees(nodes, filter, loops, lease);
    }
  }

  private record Patched(CscRows rows, GraphStore.Base base, StoredEdges stored) implements OfType {
    @Override
    public Places places() {
      return new Places(rows.edges(), stored.idType(rows.type().name()));
    }

    @Override
    public Picks sample(Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
      return of(nodes, kept == null ? 0 : kept.nodeCount(), lease).sample(draw, kept);
    }

    @Override
    public Tensor degrees(Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
      return of(nodes, 0, lease).degrees(filter, loops);
    }

    private PatchedDraw of(Nodes nodes, int first, TensorLease lease) {
      return new PatchedDraw(
          rows.edges(), base, stored.edgeCount(rows.type().name()), nodes, first, lease);
    }
  }

  /** A batch's excerpts, by edge type. They only grow, so positions agree between its layers. */
  private record Read(Map<String, Excerpt> excerpts) {}

  private final CscGraph source;
  private final @Nullable String time;
  private final @Nullable String weights;

  /** The types that are read in place. */
  private final Map<String, OfType> loaded = new LinkedHashMap<>();

  /** Of the other types that have a base. */
  private final Map<String, Places> bases = new HashMap<>();

  /** {@code source} is {@code graph} where the draws read it. */
  LayerRows(CscGraph graph, CscGraph source, Sampler options) {
    this.source = source;
    time = options.time() == null ? null : options.time().attribute();
    weights = options.weights();
    StoredEdges stored = graph.stored();
    for (EdgeType type : graph.edgeTypes()) {
      if (weights != null) {
        GraphTables.requireWeights(graph, FeatureKey.edge(type.name(), weights));
      }
      if (stored == null) {
        Adjacency edges = GraphTables.byTime(source, type, time);
        Tensor aligned = weights == null ? null : GraphTables.weights(graph, type, weights, time);
        loaded.put(
            type.name(),
            new Whole(new CscRows(source, type, edges, Map.of()), aligned, nodes -> nodes));
      } else if (time == null) {
        OfType patched = stored.base(type).map(base -> of(type, base, stored)).orElse(null);
        if (patched != null && weights == null && options.own() == null) {
          loaded.put(type.name(), patched);
        } else if (patched != null) {
          bases.put(type.name(), patched.places());
        }
      }
    }
  }

  boolean isTimed(EdgeType type) {
    return GraphTables.isTimed(source, type, time);
  }

  /** Every type's rows, among them those of the nodes that are {@code wanted} for it. */
  Map<String, OfType> read(Map<String, Nodes> wanted, TensorLease lease) {
    StoredEdges stored = source.stored();
    if (stored == null || loaded.size() == source.edgeTypes().size()) {
      return loaded;
    }
    return BriefAccess.callUnmarked(() -> read(stored, wanted, lease));
  }

  private Map<String, OfType> read(
      StoredEdges stored, Map<String, Nodes> wanted, TensorLease lease) {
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
        (type, nodes) ->
            missing.put(type, requireNonNull(known.get(type)).lacking(nodes.ids().toIntArray())));
    missing.keySet().removeAll(loaded.keySet());
    missing.values().removeIf(nodes -> nodes.length == 0);
    stored
        .inEdges(missing, order, memory)
        .forEach(
            (type, more) ->
                known.merge(type, more, (old, _) -> Excerpt.join(List.of(old, more), memory)));
    Map<String, OfType> all = new LinkedHashMap<>();
    known.forEach((type, excerpt) -> all.put(type, of(EdgeType.of(type), excerpt, lease)));
    bases.forEach((type, places) -> all.put(type, new ById(requireNonNull(all.get(type)), places)));
    all.putAll(loaded);
    return all;
  }

  private OfType of(EdgeType type, GraphStore.Base base, StoredEdges stored) {
    CompressedEdges old = base.edges();
    Adjacency edges =
        new Adjacency(
            old.indptr(), old.sources(), old.edgeIds(), null, source.nodeCount(type.source()));
    return new Patched(new CscRows(source, type, edges, Map.of()), base, stored);
  }

  private OfType of(EdgeType type, Excerpt excerpt, TensorLease lease) {
    Uploads host = new Uploads(lease, Device.cpu());
    return new Whole(
        new CscRows(source, type, excerpt.edges(), excerpt.values()),
        weights == null
            ? null
            : GraphTables.weights(excerpt, FeatureKey.edge(type.name(), weights), lease),
        nodes -> {
          IntStream rows =
              IntStream.of(nodes.ids().toIntArray()).map(node -> Math.max(0, excerpt.rowOf(node)));
          return new Nodes(nodes.ids(), nodes.trees(), host.ints(rows.toArray(), 1));
        });
  }
}
