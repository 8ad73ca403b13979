package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.batch.SingleGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.Graph;
import io.graphflux.internal.visibility.Mirrors;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.sampling.Walks;
import io.graphflux.testing.Snapshot;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** A graph on a store gives the batches of a loaded one, and asks for no more than they need. */
class GraphStoreTest {
  private static final String SAME = "a:x:a";
  private static final List<String> EDGE_TYPES = List.of(SAME, "a:y:b", "b:z:a");
  private static final int NODES = 900;
  private static final Temporal PAST = Temporal.before("t");

  private final Graph loaded = randomGraph();
  private final CopiedStore store = new CopiedStore(loaded);
  private final Graph stored = Graph.of(store);

  static Stream<Sampler> samplers() {
    return Stream.of(
        Sampler.uniform(),
        Sampler.uniform().withReplacement(),
        Sampler.uniform().frontierOnly(),
        Sampler.uniform().disjoint(),
        Sampler.uniform().weightedBy("w"),
        Sampler.uniform().temporal(PAST),
        Sampler.uniform().temporal(PAST.mostRecent()),
        Sampler.uniform().temporal(Temporal.before("t,u")).weightedBy("w").withReplacement(),
        Sampler.labor(),
        Sampler.labor().weightedBy("w"),
        Sampler.labor().withReplacement().frontierOnly(),
        Sampler.labor().layerDependency().batchDependency(3),
        Sampler.choosing(
            "heaviest",
            (edges, _, _) ->
                IntStream.range(0, edges.count())
                    .boxed()
                    .max(Comparator.comparingDouble(edge -> edges.getFloat("w", edge)))
                    .stream()
                    .mapToInt(edge -> edge)
                    .toArray()));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void nodeAndLinkBatchesAreTheSame(Sampler sampler) {
    for (ItemSet plain : List.of(nodes(7, 3, 3, 88, 41, 0, NODES - 1), links())) {
      ItemSet items =
          sampler.time() == null
              ? plain
              : plain.withColumn(
                  "timestamp",
                  Tensor.ofLongs(new SplittableRandom(2).longs(plain.size(), 20, 60).toArray()));
      assertThat(batches(stored, items, sampler)).isEqualTo(batches(loaded, items, sampler));
    }
  }

  @Test
  void eachLayerIsOneCallForTheNodesThatAreNew() {
    Fanouts fanouts = Fanouts.fromSeeds(3, 2, 2).with("a:y:b", Fanouts.fromSeeds(0, 0, 0));
    int reached =
        Pipelines.first(
            Items.of(nodes(5, 5, 6))
                .epoch(0)
                .transform(
                    Stages.sampleNeighbors(
                        stored, fanouts, Sampler.uniform().weightedBy("w").disjoint())),
            batch ->
                (int)
                    IntStream.of(batch.blocks().getFirst().destinations("a").toIntArray())
                        .distinct()
                        .count());
    assertThat(store.calls).hasValue(3);
    assertThat(store.nodesAsked).as("two types lead into each").hasValue(2 * reached);
  }

  @Test
  void layersOfSeveralStagesAndInducedSubgraphsAreTheSame() {
    Sampler sampler = Sampler.uniform().frontierOnly();
    assertSame(
        graph ->
            Items.of(nodes(7, 3, 88))
                .epoch(0)
                .transform(Stages.sampleLayer(graph, Fanouts.fromSeeds(3), sampler))
                .transform(Stages.compact())
                .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(4), sampler))
                .transform(Stages.inducedSubgraph(graph, sampler)));
  }

  @Test
  void uniformNegativesAreTheSameWithoutReadingAllEdges() {
    assertSame(graph -> negatives(graph, links(), Negatives.uniform(3)));
    assertThat(store.calls).hasValue(0);
    assertSame(graph -> negatives(graph, links(), Negatives.uniform(9).trueOnly()));
    assertThat(store.nodesAsked.get()).isBetween(1, NODES / 2);
  }

  @Test
  void negativesByDegreeAndInTimeAreTheSameAfterOneWholeRead() {
    ItemSet timed =
        links()
            .withColumn("t", Tensor.ofLongs(LongStream.range(0, links().size()).toArray()))
            .withTimes(PAST);
    for (Negatives negatives : List.of(Negatives.byDegree(3), Negatives.byDegree(3).trueOnly())) {
      assertSame(graph -> negatives(graph, links(), negatives));
      assertSame(graph -> negatives(graph, timed, negatives));
    }
    assertSame(graph -> negatives(graph, timed, Negatives.uniform(2).trueOnly()));
    assertThat(store.nodesAsked).hasValue(EDGE_TYPES.size() * NODES);
  }

  @Test
  void aSourceThatIsLinkedToNearlyAllGetsTheOneNegativeThatIsLeft() {
    Graph star = Graph.of(200, new int[199], IntStream.range(0, 199).toArray());
    assertThat(
            Pipelines.firstList(
                negatives(
                    Graph.of(new CopiedStore(star)),
                    Pipelines.links("", 0, 1),
                    Negatives.uniform(2).trueOnly()),
                batch -> Pipelines.ints(batch.seeds())))
        .containsExactly(0, 1, 0, 199, 0, 199);
  }

  @Test
  void walksAreTheSameWithOrWithoutOutEdges() {
    Graph inOnly =
        Graph.of(
            new CopiedStore(loaded) {
              @Override
              public boolean outEdges(EdgeRequest request) {
                return false;
              }
            });
    for (Walks walks :
        List.of(Walks.of(6).along("a:y:b", "b:z:a"), Walks.of(6).along(SAME).node2vec(0.25, 4))) {
      Function<Graph, Flux<? extends Batch>> pipeline =
          graph ->
              Items.of(nodes(1, 2, 3, 3, 850, 899))
                  .epoch(0)
                  .transform(Stages.randomWalks(graph, walks));
      assertSame(pipeline);
      assertThat(snapshots(pipeline.apply(inOnly))).isEqualTo(snapshots(pipeline.apply(loaded)));
    }
    assertThat(store.calls).hasValue(12);
    assertThat(store.nodesAsked).hasValue(0);
  }

  @Test
  void itIsReadAsALoadedGraphIs() {
    Function<Graph, List<String>> read =
        graph ->
            graph.inEdges(SAME, Tensor.of(9, 2, 9, NODES - 1)).stream()
                .flatMap(
                    row ->
                        IntStream.range(0, row.count())
                            .mapToObj(
                                edge ->
                                    row.source(edge)
                                        + ">"
                                        + row.node()
                                        + " "
                                        + row.edgeId(edge)
                                        + " "
                                        + row.getFloat("w", edge)
                                        + " "
                                        + row.getLong("t", edge)))
                .toList();
    assertThat(read.apply(stored)).isNotEmpty().isEqualTo(read.apply(loaded));
    assertThat(store.calls).hasValue(1);
    assertThat(stored.attributes()).isEqualTo(loaded.attributes());
    FeatureKey weight = FeatureKey.edge(SAME, "w");
    assertThat(FeatureRows.read(stored.attribute(weight), new int[] {4, 77}).toFloatArray())
        .isEqualTo(FeatureRows.read(loaded.attribute(weight), new int[] {4, 77}).toFloatArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"untimed", "timed", "mirror untimed"})
  void aTasksHeldOutLinksAreHidden(String times, @TempDir Path folder) {
    HandMade made = new HandMade().nodes("u", 300).nodes("i", 300);
    SplittableRandom random = new SplittableRandom(4);
    for (int link = 0; link < 1200; link++) {
      int user = random.nextInt(300);
      int item = random.nextInt(300);
      int split = link % 60 < 3 ? link % 3 : -1;
      long time = random.nextInt(50);
      made =
          times.equals("untimed")
              ? made.edge("u:buys:i", user, item)
              : made.edge("u:buys:i", user, item, time);
      made =
          times.equals("timed")
              ? made.edge("i:sold:u", item, user, time)
              : made.edge("i:sold:u", item, user);
      made = split < 0 ? made : made.item(split, "u:buys:i", user, item);
      made =
          split < 0 || times.equals("untimed")
              ? made
              : made.column(split, "u:buys:i", "timestamp", (double) time);
    }
    try (Dataset data = Dataset.open(made.writeTo(folder))) {
      Graph copy = Graph.of(new CopiedStore(data.graph()));
      for (ItemSet items : List.of(data.task().train(), data.task().test())) {
        Function<Graph, List<Snapshot>> run =
            graph ->
                snapshots(
                    negatives(graph, items, Negatives.uniform(4).trueOnly())
                        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(-1, -1))));
        assertThat(run.apply(copy)).isEqualTo(run.apply(data.graph()));
        assertThat(
                items
                    .visibility()
                    .graph(copy)
                    .inDegrees("i:sold:u", Tensor.of(IntStream.range(0, 300).toArray())))
            .satisfies(
                degrees -> assertThat(IntStream.of(degrees).sum()).isLessThanOrEqualTo(1200 - 40));
      }
    }
  }

  @Test
  void anUnnamedMirrorIsFoundWithoutReadingAllEdges() {
    int[] from = new SplittableRandom(1).ints(30_000, 0, 30_000).toArray();
    int[] to = new SplittableRandom(2).ints(30_000, 0, 30_000).toArray();
    CopiedStore three =
        new CopiedStore(
            Graph.builder()
                .nodes("a", 30_000)
                .edges("a:cites:a", from, to)
                .edges("a:cited:a", to, from)
                .edges("a:other:a", from, from)
                .build());
    assertThat(Mirrors.of(Graph.of(three), "a:cites:a")).containsExactly("a:cites:a", "a:cited:a");
    assertThat(three.nodesAsked.get()).isLessThan(30_000);
  }

  private void assertSame(Function<Graph, Flux<? extends Batch>> pipeline) {
    assertThat(snapshots(pipeline.apply(stored)))
        .isNotEmpty()
        .isEqualTo(snapshots(pipeline.apply(loaded)));
  }

  private static List<Snapshot> snapshots(Flux<? extends Batch> pipeline) {
    return Pipelines.collect(pipeline, Snapshot::of);
  }

  private static Flux<SeedBatch> negatives(Graph graph, ItemSet links, Negatives negatives) {
    return Items.of(links).batches(8).epoch(0).transform(Stages.sampleNegatives(graph, negatives));
  }

  private static ItemSet nodes(int... ids) {
    return ItemSet.builder().add("a", Map.of("seeds", Tensor.of(ids))).build();
  }

  private ItemSet links() {
    return Pipelines.links(
        SAME,
        IntStream.range(0, 24)
            .flatMap(node -> IntStream.of(loaded.inEdges(SAME, node).source(0), node))
            .toArray());
  }

  private static List<List<Object>> batches(Graph graph, ItemSet items, Sampler sampler) {
    Flux<SeedBatch> seeds = Items.of(items).shuffle(3).batches(4).epoch(1);
    if (items.types().contains(SAME)) {
      seeds = seeds.transform(Stages.excludeSeedEdges(graph, ReverseEdges.none()));
    }
    return Pipelines.collect(
        seeds
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 2, 4), sampler))
            .transform(Stages.prefetch(4)),
        batch ->
            List.of(
                Snapshot.of(batch),
                Pipelines.ints(batch.toSingleGraph(SingleGraph.Repeats.DROP).edgeIndex(SAME))));
  }

  /** With parallel edges, zero weights, equal times, and nodes that no edge leads into. */
  private static Graph randomGraph() {
    SplittableRandom random = new SplittableRandom(1);
    Graph.Builder builder = Graph.builder().nodes("a", NODES).nodes("b", NODES);
    for (String type : EDGE_TYPES) {
      int[] sources = random.ints(20_000, 0, NODES).toArray();
      float[] weights = new float[sources.length];
      IntStream.range(0, weights.length).forEach(edge -> weights[edge] = random.nextInt(4) * 0.3f);
      builder
          .edges(type, sources, random.ints(sources.length, 0, NODES - 50).toArray())
          .edgeAttribute(type, "w", Tensor.ofFloats(weights))
          .edgeAttribute(
              type,
              type.equals("a:y:b") ? "u" : "t",
              Tensor.of(random.ints(sources.length, 0, 50).toArray()));
    }
    return builder
        .nodeAttribute("b", "t", Tensor.ofLongs(random.longs(NODES, 0, 40).toArray()))
        .build();
  }
}
