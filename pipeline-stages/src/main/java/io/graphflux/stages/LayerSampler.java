package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.Frontier;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.CscBlock;
import io.graphflux.internal.batch.CscEdges;
import io.graphflux.internal.batch.Layers;
import io.graphflux.internal.batch.PickedLayer;
import io.graphflux.internal.batch.PickedLayer.TypedPicks;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.graph.RemoteEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.GraphTables;
import io.graphflux.internal.visibility.SeedTimes;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Samples one layer, for every edge type. All that needs no batch is checked and built up front.
 */
final class LayerSampler {
  /** {@code edges} is null in a sharded graph. */
  private record Relation(EdgeType type, @Nullable Adjacency edges, @Nullable Tensor weights) {
    boolean timed() {
      return edges != null && edges.times() != null;
    }
  }

  private final CscGraph graph;

  /** That graph where the draws read it: on the host for a user's chooser. */
  private final CscGraph source;

  private final Fanouts fanouts;
  private final Sampler options;
  private final List<Relation> relations;

  LayerSampler(String stage, Graph graph, Fanouts fanouts, Sampler sampler) {
    this.graph = CscGraph.of(graph);
    this.source = sampler.own() == null ? this.graph : this.graph.host();
    this.fanouts = fanouts;
    this.options = sampler;
    try {
      fanouts.edgeTypes().forEach(graph::edgeCount);
      if (options.weights() != null || options.time() != null) {
        this.graph.requireLocal(options.time() == null ? "weighted sampling" : "temporal sampling");
      }
      relations = graph.edgeTypes().stream().map(this::relation).toList();
      Temporal time = options.time();
      if (time != null && relations.stream().noneMatch(Relation::timed)) {
        throw Checks.refuse(
            "the graph has no edge or source node attribute \"%s\" to compare the seeds' times with, only %s; name one with ItemSet.withTimes or --time, or use ItemSet.ignoringTimes() or --ignore-times",
            time.attribute(), this.graph.attributes().keySet());
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(stage + ": " + e.getMessage(), e);
    }
  }

  /** Adds a layer with the fanouts of {@code hop}. */
  PickedLayer sample(Frontier batch, int hop) {
    Device device = options.own() == null ? batch.device() : Device.cpu();
    Backend.of(device).requireReadable("the graph", source.device());
    BatchCore core = BaseBatch.of(batch).core();
    UnaryOperator<Tensor> there = tensor -> core.lease().on(device, tensor);
    Layers layers =
        batch instanceof Sampled sampled
            ? compatible(sampled.layers())
            : Roots.of(batch, graph, options.reach().disjoint());
    Tensor bounds =
        options.time() == null
            ? null
            : there.apply(new SeedTimes(options.time()).bounds(batch, graph));
    Map<String, Adjacency> fetched = fetch(layers, core.lease());
    Map<String, TypedPicks> picks = new LinkedHashMap<>();
    Map<String, Draw.Filter> filters = new LinkedHashMap<>();
    for (Relation relation : relations) {
      String name = relation.type().name();
      Adjacency edges =
          relation.edges() != null ? relation.edges() : requireNonNull(fetched.get(name));
      Tensor excluded = core.excluded().get(name);
      Draw.Filter filter =
          new Draw.Filter(
              relation.weights(),
              excluded == null ? null : there.apply(excluded),
              relation.timed() ? bounds : null);
      Draw draw =
          new Draw(
              fanouts.at(hop, name),
              options.replace(),
              method(relation, edges, batch.position(), layers.blocks().size()),
              filter);
      Nodes nodes = layers.nodes(relation.type().destination()).map(there);
      Picks kept = kept(layers, relation, core);
      Picks drawn =
          SamplingKernels.on(device)
              .sample(edges, nodes, draw, kept == null ? null : kept.map(there), core.lease());
      DenseTensor.of(edges.indices()).requireAlive();
      Picks placed = drawn.moved(tensor -> core.lease().on(batch.device(), tensor));
      picks.put(name, new TypedPicks(relation.type(), edges, placed));
      filters.put(name, filter);
    }
    return new PickedLayer(core.with(core.trail().drawnUnder(filters)), layers, picks);
  }

  /** Adds all layers, each compacted. */
  SampledBatch sampleAll(Frontier batch) {
    SampledBatch sampled = Compaction.compact(sample(batch, 0));
    for (int hop = 1; hop < fanouts.layers(); hop++) {
      sampled = Compaction.compact(sample(sampled, hop));
    }
    return sampled;
  }

  /** Each layer's nodes start with those of the one before, so positions agree between layers. */
  private Map<String, Adjacency> fetch(Layers layers, TensorLease lease) {
    RemoteEdges remote = graph.remote();
    return remote == null
        ? Map.of()
        : remote.fetch(Ordered.mapValues(layers.nodes(), Nodes::ids), lease);
  }

  private Relation relation(EdgeType type) {
    if (graph.remote() != null) {
      return new Relation(type, null, null);
    }
    String time = options.time() == null ? null : options.time().attribute();
    return new Relation(
        type,
        time == null ? source.adjacency(type.name()) : GraphTables.byTime(source, type, time),
        options.weights() == null
            ? null
            : GraphTables.weights(graph, type, options.weights(), time));
  }

  /**
   * Positions and trees mean something only while all layers agree, and a layer without times would
   * see the future.
   */
  private Layers compatible(Layers layers) {
    if (!layers.graph().host().equals(graph.host())) {
      throw Checks.refuse(
          "the batch was sampled from %s, not %s; use one graph for all layers",
          layers.graph(), graph);
    }
    CscBlock last = layers.blocks().getFirst();
    boolean disjoint = layers.nodes().values().stream().anyMatch(nodes -> nodes.trees() != null);
    boolean temporal =
        last.edgesByType().values().stream().anyMatch(edges -> edges.adjacency().times() != null);
    if (disjoint != options.reach().disjoint() || temporal != (options.time() != null)) {
      throw Checks.refuse(
          "the layers so far are %sdisjoint and %stemporal; give this stage a sampler that is the same",
          disjoint ? "" : "not ", temporal ? "" : "not ");
    }
    return layers;
  }

  private @Nullable Picks kept(Layers layers, Relation relation, BatchCore core) {
    if (!options.reach().frontierOnly() || layers.blocks().isEmpty()) {
      return null;
    }
    CscEdges edges = layers.blocks().getFirst().edges(relation.type().name());
    Nodes sources =
        layers
            .nodes(relation.type().source())
            .map(column -> RowKernels.select(column, edges.indices(), core.lease()));
    return new Picks(edges.indptr(), edges.positions(), sources);
  }

  private Draw.Method method(Relation relation, Adjacency edges, BatchPosition batch, int layer) {
    if (options.time() != null && options.time().latest() && relation.timed()) {
      return new Draw.Latest();
    }
    boolean same = options.reach().sameInEveryBatch();
    BatchPosition position = same ? new BatchPosition(batch.seed(), 0, 0, 1, 0) : batch;
    Sampler.Labor labor = options.sharing();
    if (!labor.enabled()) {
      long key = Hash.of(Hash.of(position.randomSeed("neighbors"), layer), relation.type().name());
      Draw.Independent keys = new Draw.Independent(key, !same);
      return options.own() == null
          ? keys
          : new OwnDraw(
              options.own(), options.replace(), new CscRows(source, relation.type(), edges), keys);
    }
    // Keyed by the source's type, so that edge types agree about a node. Each node draws a new
    // number once per period, at its own phase, which moves the sample a little in every batch.
    long key = Hash.of(Hash.of(Hash.key(position.seed()), "labor"), position.rank());
    key = Hash.of(Hash.of(key, labor.acrossLayers() ? 0 : layer), relation.type().source());
    long period = position.step() / labor.acrossBatches();
    long switched = ((position.step() % labor.acrossBatches()) << 32) / labor.acrossBatches();
    return new Draw.Labor(
        Hash.of(key, period), Hash.of(key, period + 1), Hash.of(key, "phase"), (int) switched);
  }
}
