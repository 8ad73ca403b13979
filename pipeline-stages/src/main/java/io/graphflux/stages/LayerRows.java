package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.graph.StoredEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.GraphTables;
import io.graphflux.sampling.Sampler;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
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
   * @param locate gives nodes their rows
   */
  record OfType(CscRows rows, @Nullable Tensor weights, UnaryOperator<Nodes> locate) {
    Adjacency edges() {
      return rows.edges();
    }
  }

  /** A batch's excerpts, by edge type. They only grow, so positions agree between its layers. */
  private record Read(Map<String, Excerpt> excerpts) {}

  private final CscGraph source;
  private final @Nullable String time;
  private final @Nullable String weights;
  private final Map<String, OfType> loaded = new LinkedHashMap<>();

  /** {@code source} is {@code graph} where the draws read it. */
  LayerRows(CscGraph graph, CscGraph source, Sampler options) {
    this.source = source;
    time = options.time() == null ? null : options.time().attribute();
    weights = options.weights();
    for (EdgeType type : graph.edgeTypes()) {
      if (weights != null) {
        GraphTables.requireWeights(graph, FeatureKey.edge(type.name(), weights));
      }
      if (graph.stored() == null) {
        Adjacency edges = GraphTables.byTime(source, type, time);
        Tensor aligned = weights == null ? null : GraphTables.weights(graph, type, weights, time);
        loaded.put(
            type.name(),
            new OfType(new CscRows(source, type, edges, Map.of()), aligned, nodes -> nodes));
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
        (type, nodes) ->
            missing.put(type, requireNonNull(known.get(type)).lacking(nodes.ids().toIntArray())));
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

  private OfType of(EdgeType type, Excerpt excerpt, TensorLease lease) {
    Uploads host = new Uploads(lease, Device.cpu());
    return new OfType(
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
