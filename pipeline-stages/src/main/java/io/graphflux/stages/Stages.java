package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Frontier;
import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.flow.Relay;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Activity;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import java.util.Collection;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The built-in stages, in the order that a pipeline usually has them. The graphs and features that
 * one is given must stay open while it runs. Each obeys the {@link io.graphflux.items.Visibility}
 * of its batch's items.
 */
public final class Stages {
  private Stages() {}

  /**
   * Appends negative links: each type's positives stay first, followed by the negatives of each in
   * turn. It adds the columns {@code labels} (float32, 1 or 0) and {@code indexes} (int64, the row
   * of the positive), and repeats the others. Links that already have labels are left as they are.
   *
   * <p>A link with a time gets only destinations that exist by then. The negatives of a task's
   * validation and test links are distinct and are no known link, so there may be fewer than asked
   * for, and a link that can get no fair one is left out.
   */
  public static Stage<SeedBatch, SeedBatch> sampleNegatives(Graph graph, Negatives negatives) {
    return stage(
        NegativeSampling.STAGE, waits(graph), new NegativeSampling(CscGraph.of(graph), negatives));
  }

  /**
   * Hides the batch's links, their parallel edges and their reverses from every later layer. They
   * are removed before the draw, so a node still gets its full fanout.
   */
  public static Stage<SeedBatch, SeedBatch> excludeSeedEdges(Graph graph, ReverseEdges reverses) {
    return stage("excludeSeedEdges", waits(graph), new SeedEdgeExclusion(graph, reverses));
  }

  /**
   * Adds an int32 column {@code walks}: each seed node, then the nodes it visits, with -1 after a
   * dead end.
   */
  public static Stage<SeedBatch, SeedBatch> randomWalks(Graph graph, Walks walks) {
    return stage("randomWalks", waits(graph), new RandomWalks(CscGraph.of(graph), walks));
  }

  /** Uniform neighbour sampling without replacement. */
  public static <I extends Frontier> Stage<I, SampledBatch> sampleNeighbors(
      Graph graph, Fanouts fanouts) {
    return sampleNeighbors(graph, fanouts, Sampler.uniform());
  }

  /**
   * Adds one block per fanout: the same as {@link #sampleLayer} and {@link #compact}, once per
   * layer.
   */
  public static <I extends Frontier> Stage<I, SampledBatch> sampleNeighbors(
      Graph graph, Fanouts fanouts, Sampler sampler) {
    return sampling("sampleNeighbors", graph, fanouts, sampler, LayerSampler::sampleAll);
  }

  /** Samples in-neighbours for all nodes reached so far. {@code fanout} has one layer. */
  public static <I extends Frontier> Stage<I, LayerBatch> sampleLayer(
      Graph graph, Fanouts fanout, Sampler sampler) {
    if (fanout.layers() != 1) {
      throw Checks.refuse(
          "sampleLayer: the fanouts have %d layers; give one, or use sampleNeighbors",
          fanout.layers());
    }
    return sampling(
        "sampleLayer", graph, fanout, sampler, (layers, batch) -> layers.sample(batch, 0));
  }

  /** Turns the sampled layer into a block, whose edges refer to rows. */
  public static Stage<LayerBatch, SampledBatch> compact() {
    return Stage.of("compact", Compaction::compact);
  }

  /** Adds one block with all in-edges of the nodes reached so far. */
  public static <I extends Frontier> Stage<I, SampledBatch> inSubgraph(Graph graph) {
    return sampling(
        "inSubgraph",
        graph,
        Fanouts.fromSeeds(Fanouts.ALL),
        Sampler.uniform(),
        LayerSampler::sampleAll);
  }

  /**
   * Replaces the blocks by one that has the nodes reached so far as both sources and destinations,
   * and every edge among them. Pass the sampler that reached them, so that separate subgraphs,
   * times and zero weights are respected.
   */
  public static <I extends Frontier> Stage<I, SampledBatch> inducedSubgraph(
      Graph graph, Sampler sampler) {
    return sampling(
        "inducedSubgraph",
        graph,
        Fanouts.fromSeeds(Fanouts.ALL),
        new Sampler(
            sampler.sharing(),
            sampler.replace(),
            sampler.weights(),
            new Sampler.Reach(false, sampler.reach().disjoint(), false),
            sampler.time(),
            null),
        (layers, batch) -> Compaction.induce(layers.sample(batch, 0)));
  }

  /**
   * Adds a block without edges, whose new sources are the nodes that a column lists; -1 is none.
   * With {@code disjoint}, or seeds with times, a row's nodes join its seed's own subgraph, and
   * each end of a link takes half of them. {@link #inducedSubgraph} then adds the edges.
   */
  public static <I extends Frontier> Stage<I, SampledBatch> addNodes(
      Graph graph, String nodeType, String column, boolean disjoint) {
    Checks.requireKnown("node type", nodeType, graph.nodeTypes());
    Sampler sampler = disjoint ? Sampler.uniform().disjoint() : Sampler.uniform();
    return sampling(
        "addNodes", graph, Fanouts.fromSeeds(0), sampler, new AddedNodes(nodeType, column)::addTo);
  }

  /**
   * Replaces the seeds by those of {@code items} that are among the last block's destinations, with
   * their labels and other columns. {@code seedRows()} says where they are; there may be none.
   */
  public static Stage<SampledBatch, SampledBatch> findItems(Graph graph, ItemSet items) {
    return Stage.of("findItems", new ItemSearch(graph, items));
  }

  /**
   * Makes one block of all nodes and edges of seeds that are whole graphs. Their column {@code
   * nodes} has each one's first node and the one after its last. The block's {@code subgraphs} give
   * each node's graph, as a row of the seeds.
   */
  public static Stage<SeedBatch, SampledBatch> wholeGraphs(Graph graph) {
    return stage("wholeGraphs", waits(graph), new WholeGraphs(graph));
  }

  /** Fetches the named features of the input nodes, for every node type that has them. */
  public static <I extends BlockBatch> Stage<I, MiniBatch> fetchFeatures(
      FeatureStore store, String... names) {
    return fetchNamed("fetchFeatures", store, FeatureKey.Domain.NODE, names);
  }

  /** Fetches exactly these node and edge features. */
  public static <I extends BlockBatch> Stage<I, MiniBatch> fetchFeatures(
      FeatureStore store, Collection<FeatureKey> keys) {
    FeatureFetch fetch = FeatureFetch.exactly("fetchFeatures", store, keys);
    return stage("fetchFeatures", fetch.blocks(), fetch);
  }

  /** Fetches the named features of every block's edges, for every edge type that has them. */
  public static <I extends BlockBatch> Stage<I, MiniBatch> fetchEdgeFeatures(
      FeatureStore store, String... names) {
    return fetchNamed("fetchEdgeFeatures", store, FeatureKey.Domain.EDGE, names);
  }

  /** Moves the batch to {@code device}, where the stages after it then run. It fits anywhere. */
  public static <B extends Batch> Stage<B, B> copyTo(Device device) {
    return Stage.copyTo(device);
  }

  /** A prefetch of {@code batches}, with the defaults of {@link Prefetch#of}. */
  public static <B extends Batch> Stage<B, B> prefetch(int batches) {
    return prefetch(Prefetch.of(batches));
  }

  /**
   * Runs the stages upstream ahead of the subscriber, on the workers of a Reactor scheduler.
   * Batches still arrive in order. Without it, each batch is made on the thread that asks for it.
   */
  public static <B extends Batch> Stage<B, B> prefetch(Prefetch settings) {
    return batches ->
        Relay.after(batches, "prefetch", actual -> new PrefetchOperator<>(settings, actual));
  }

  /**
   * Tells {@code observer} of every stage upstream as it finishes a batch, and of how long the
   * subscriber waits and consumes. Put it last. The observer is called from several threads at
   * once, and must be quick and not throw.
   */
  public static <B extends Batch> Stage<B, B> observe(Consumer<Activity> observer) {
    return new Observation<>(observer);
  }

  private static <I extends Frontier, O extends Batch> Stage<I, O> sampling(
      String stage,
      Graph graph,
      Fanouts fanouts,
      Sampler sampler,
      BiFunction<LayerSampler, Frontier, O> draw) {
    SightedSampler samplers = new SightedSampler(stage, graph, fanouts, sampler);
    return stage(stage, waits(graph), batch -> samplers.sample(batch, draw));
  }

  private static <I extends BlockBatch> Stage<I, MiniBatch> fetchNamed(
      String name, FeatureStore store, FeatureKey.Domain domain, String[] names) {
    FeatureFetch fetch = new FeatureFetch(store, FeatureRows.keysNamed(name, store, domain, names));
    return stage(name, fetch.blocks(), fetch);
  }

  private static boolean waits(Graph graph) {
    return CscGraph.of(graph).stored() != null;
  }

  private static <I extends Batch, O extends Batch> Stage<I, O> stage(
      String name, boolean blocks, Function<? super I, ? extends O> step) {
    return blocks ? Stage.blocking(name, step) : Stage.of(name, step);
  }
}
