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
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.SeedTimes;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Samples one layer, for every edge type. All that needs no batch is checked and built up front.
 */
final class LayerSampler {
  private final CscGraph graph;

  /** Where the draws read the graph: on the host for a store or a user's chooser. */
  private final Device place;

  private final Fanouts fanouts;
  private final Sampler options;
  private final LayerRows rows;
  private final boolean onHost;

  LayerSampler(String stage, Graph graph, Fanouts fanouts, Sampler sampler) {
    this.graph = CscGraph.of(graph);
    this.onHost = sampler.own() != null || this.graph.isFromStore();
    CscGraph source = onHost ? this.graph.host() : this.graph;
    this.place = source.device();
    this.fanouts = fanouts;
    this.options = sampler;
    try {
      fanouts.edgeTypes().forEach(graph::edgeCount);
      rows = new LayerRows(this.graph, source, sampler);
      Temporal time = options.time();
      if (time != null && graph.edgeTypes().stream().noneMatch(rows::isTimed)) {
        throw Checks.refuse(
            "the graph has no edge or source node attribute \"%s\" to compare the seeds' times with, only %s; name one with ItemSet.withTimes or --time, or use ItemSet.ignoringTimes() or --ignore-times",
            time.attribute(), this.graph.attributes());
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(stage + ": " + e.getMessage(), e);
    }
  }

  /** Adds a layer with the fanouts of {@code hop}. */
  PickedLayer sample(Frontier batch, int hop) {
    Device device = onHost ? Device.cpu() : batch.device();
    Backend.of(device).requireReadable("the graph", place);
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
    Map<String, Nodes> reached = Ordered.mapValues(layers.nodes(), nodes -> nodes.map(there));
    Map<String, Nodes> wanted = new LinkedHashMap<>();
    graph.edgeTypes().stream()
        .filter(type -> fanouts.at(hop, type.name()) != 0)
        .forEach(type -> wanted.put(type.name(), requireNonNull(reached.get(type.destination()))));
    Map<String, LayerRows.OfType> read = rows.read(wanted, core.lease());
    Map<String, TypedPicks> picks = new LinkedHashMap<>();
    Map<String, Trail.Degrees> degrees = new LinkedHashMap<>();
    for (EdgeType type : graph.edgeTypes()) {
      String name = type.name();
      LayerRows.OfType own = requireNonNull(read.get(name));
      Tensor excluded = core.excluded().get(name);
      Draw.Filter filter =
          new Draw.Filter(
              own.weights(),
              excluded == null ? null : there.apply(excluded),
              rows.isTimed(type) ? bounds : null);
      Draw draw =
          new Draw(
              fanouts.at(hop, name),
              options.replace(),
              method(own.rows(), batch.position(), layers.blocks().size()),
              filter);
      Nodes nodes = requireNonNull(reached.get(type.destination()));
      Picks kept = kept(layers, type, core);
      Picks drawn = own.sample(nodes, draw, kept == null ? null : kept.map(there), core.lease());
      DenseTensor.of(own.rows().edges().indices()).requireAlive();
      Picks placed = drawn.moved(tensor -> core.lease().on(batch.device(), tensor));
      picks.put(name, new TypedPicks(type, own.places(), placed));
      degrees.put(name, degrees(name, filter, device, core.lease()));
    }
    return new PickedLayer(core.with(core.trail().drawnUnder(degrees)), layers, picks);
  }

  /** Adds all layers, each compacted. */
  SampledBatch sampleAll(Frontier batch) {
    SampledBatch sampled = Compaction.compact(sample(batch, 0));
    for (int hop = 1; hop < fanouts.layers(); hop++) {
      sampled = Compaction.compact(sample(sampled, hop));
    }
    return sampled;
  }

  private Trail.Degrees degrees(String type, Draw.Filter filter, Device device, TensorLease batch) {
    return (given, loops, lease) -> {
      Nodes nodes = given.map(column -> lease.on(device, column));
      LayerRows.OfType own = requireNonNull(rows.read(Map.of(type, nodes), batch).get(type));
      Draw.Filter same = new Draw.Filter(own.weights(), filter.excluded(), filter.timeBounds());
      return own.degrees(nodes, same, loops, lease);
    };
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
        last.edgesByType().values().stream()
            .anyMatch(edges -> edges.places().edges().times() != null);
    if (disjoint != options.reach().disjoint() || temporal != (options.time() != null)) {
      throw Checks.refuse(
          "the layers so far are %sdisjoint and %stemporal; give this stage a sampler that is the same",
          disjoint ? "" : "not ", temporal ? "" : "not ");
    }
    return layers;
  }

  private @Nullable Picks kept(Layers layers, EdgeType type, BatchCore core) {
    if (!options.reach().frontierOnly() || layers.blocks().isEmpty()) {
      return null;
    }
    CscEdges edges = layers.blocks().getFirst().edges(type.name());
    Nodes sources =
        layers
            .nodes(type.source())
            .map(column -> RowKernels.select(column, edges.indices(), core.lease()));
    return new Picks(edges.indptr(), edges.positions(), sources);
  }

  private Draw.Method method(CscRows edges, BatchPosition batch, int layer) {
    EdgeType type = edges.type();
    if (options.time() != null && options.time().latest() && rows.isTimed(type)) {
      return new Draw.Latest();
    }
    boolean same = options.reach().sameInEveryBatch();
    BatchPosition position = same ? new BatchPosition(batch.seed(), 0, 0, 1, 0) : batch;
    Sampler.Labor labor = options.sharing();
    if (!labor.enabled()) {
      long key = Hash.of(Hash.of(position.randomSeed("neighbors"), layer), type.name());
      Draw.Independent keys = new Draw.Independent(key, !same);
      return options.own() == null
          ? keys
          : new OwnDraw(options.own(), options.replace(), edges, keys);
    }
    // Keyed by the source's type, so that edge types agree about a node. Each node draws a new
    // number once per period, at its own phase, which moves the sample a little in every batch.
    long key = Hash.of(Hash.of(Hash.key(position.seed()), "labor"), position.rank());
    key = Hash.of(Hash.of(key, labor.acrossLayers() ? 0 : layer), type.source());
    long period = position.step() / labor.acrossBatches();
    long switched = ((position.step() % labor.acrossBatches()) << 32) / labor.acrossBatches();
    return new Draw.Labor(
        Hash.of(key, period), Hash.of(key, period + 1), Hash.of(key, "phase"), (int) switched);
  }
}
