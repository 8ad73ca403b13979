package io.graphflux.stages;

import static io.graphflux.fixtures.Pipelines.first;
import static io.graphflux.fixtures.Pipelines.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Block;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.history.HistoryStages;
import io.graphflux.history.OwnNodes;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.partition.Partition;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import io.graphflux.testing.BatchInvariants;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class SubgraphStagesTest {
  private static final Graph STAR = TinyGraphs.star();

  /** 1>0 at time 1 and 2>0 at time 9. */
  private static final Graph TIMED =
      Graph.builder()
          .nodes("", 3)
          .edges("", new int[] {1, 2}, new int[2])
          .edgeAttribute("", "timestamp", Tensor.of(1, 9))
          .build();

  /** The graphs {0, 1}, {2} and {}. */
  private static final Graph COLLECTION = Graph.of(3, new int[] {0, 1}, new int[] {1, 0});

  @TempDir Path folder;

  private static Flux<SeedBatch> seeds(ItemSet items) {
    return Items.of(items).epoch(0);
  }

  private static Tensor rows(int columns, int... values) {
    return Tensor.of(values).reshape(values.length / columns, columns);
  }

  private static void refuses(Flux<?> pipeline, String... words) {
    try (LeakCheck _ = LeakCheck.start()) {
      assertThatThrownBy(pipeline::blockLast).hasMessageContainingAll(words);
    }
  }

  /** Edges 0>1, 0>2 and 1>0, of which 0>2 is a test link. */
  private Dataset links() {
    HandMade data = new HandMade().nodes("", 3).edge("", 0, 1).edge("", 0, 2).edge("", 1, 0);
    return Dataset.open(
        data.item(HandMade.TRAIN, "", 0, 1).item(HandMade.TEST, "", 0, 2).writeTo(folder));
  }

  @Test
  void aHaloBatchHasItsLabelsMaskOffsetsAndCounts() {
    Partition partition = Partition.of(2, 2, 1, 0, 0);
    ItemSet train = ItemSet.of(4, 2, 1).withColumn("labels", Tensor.of(40, 20, 10));
    try (SampledBatch batch =
        Pipelines.seeds(2, 0)
            .transform(HistoryStages.haloSubgraph(STAR, partition))
            .transform(Stages.findItems(STAR, train))
            .blockFirst()) {
      BatchInvariants.check(batch);
      assertThat(ints(batch.inputNodes())).containsExactly(0, 1, 3, 4, 2);
      // Node 2 has a label, but is only in the halo.
      assertThat(ints(batch.seeds())).containsExactly(1, 4);
      assertThat(ints(batch.labels())).containsExactly(10, 40);
      assertThat(ints(batch.seedRows())).containsExactly(1, 3);
      OwnNodes own = OwnNodes.of(batch, partition);
      assertThat(own.mask()).containsExactly(false, true, false, true);
      assertThat(own.offsets()).containsExactly(3, 0);
      assertThat(own.counts()).containsExactly(2, 2);
    }
  }

  @Test
  void foundItemsReplaceAllSeedsAndMayRepeatOrBeNone() {
    Graph shop = TinyGraphs.shop();
    ItemSet items =
        ItemSet.builder()
            .add("user", Map.of("seeds", Tensor.ofLongs(1, 2, 1), "labels", Tensor.of(7, 8, 9)))
            .add("tag", Map.of("seeds", Tensor.of(1)))
            .build();
    try (SampledBatch batch =
        seeds(ItemSet.builder().add("item", Map.of("seeds", Tensor.of(0))).build())
            .transform(Stages.inSubgraph(shop))
            .transform(Stages.inducedSubgraph(shop, Sampler.uniform()))
            .transform(Stages.findItems(shop, items))
            .blockFirst()) {
      BatchInvariants.check(batch);
      assertThat(batch.itemTypes()).containsExactly("user", "tag");
      assertThat(ints(batch.labels("user"))).containsExactly(7, 9);
      assertThat(ints(batch.seeds("tag"))).isEmpty();
    }
  }

  @Test
  void findItemsRefusesWhatCouldLeak() {
    ItemSet timed = ItemSet.of(0).withColumn("timestamp", Tensor.of(5));
    assertThatThrownBy(() -> Stages.findItems(TIMED, timed))
        .hasMessageContainingAll("findItems", "ignoringTimes");
    assertThatThrownBy(() -> Stages.findItems(STAR, Pipelines.links("", 0, 3)))
        .hasMessageContaining("give nodes");
    assertThatThrownBy(() -> Stages.findItems(STAR, ItemSet.of(5))).hasMessageContaining("0..4");
    try (Dataset data = links()) {
      assertThatThrownBy(
              seeds(ItemSet.of(2).with(Visibility.all()))
                      .transform(Stages.inSubgraph(data.graph()))
                      .transform(Stages.findItems(data.graph(), ItemSet.of(2)))
                  ::blockLast)
          .hasMessageContaining("items.visibility()");
    }
  }

  @Test
  void listedNodesJoinTheBatchOrTheirOwnSeed() {
    ItemSet items = ItemSet.of(3, 4).withColumn("near", rows(2, 1, 3, 0, -1));
    for (boolean disjoint : new boolean[] {false, true}) {
      Sampler sampler = disjoint ? Sampler.uniform().disjoint() : Sampler.uniform();
      try (SampledBatch batch =
          seeds(items)
              .transform(Stages.addNodes(STAR, "", "near", disjoint))
              .doOnNext(BatchInvariants::check)
              .transform(Stages.inducedSubgraph(STAR, sampler))
              .blockFirst()) {
        assertThat(ints(batch.seeds())).containsExactly(3, 4);
        assertThat(ints(batch.seedRows())).containsExactly(0, 1);
        assertThat(Pipelines.layers(batch))
            .containsExactly(disjoint ? List.of("1>3") : List.of("0>3", "1>3", "3>0"));
      }
    }
  }

  @Test
  void eachEndOfALinkTakesHalfOfItsRow() {
    ItemSet link = Pipelines.links("", 3, 4).withColumn("near", rows(4, 0, 1, 0, -1));
    try (SampledBatch batch =
        seeds(link).transform(Stages.addNodes(STAR, "", "near", true)).blockFirst()) {
      Block block = batch.blocks().getFirst();
      assertThat(ints(block.sources())).containsExactly(3, 4, 0, 1, 0);
      assertThat(ints(block.subgraphs("").orElseThrow())).containsExactly(0, 1, 0, 0, 1);
    }
  }

  @Test
  void badListsAreRefused() {
    Map.of("node 5", Tensor.of(5), "node -2", Tensor.of(-2), "int32", Tensor.ofFloats(1))
        .forEach(
            (word, column) ->
                refuses(
                    seeds(ItemSet.of(0).withColumn("near", column))
                        .transform(Stages.addNodes(STAR, "", "near", false)),
                    "addNodes",
                    word));
  }

  private static List<List<Integer>> visible(
      Flux<SeedBatch> seeds, Graph graph, int[] roots, int... nodes) {
    return first(
        seeds,
        batch ->
            new VisibleGraph(batch, graph, "")
                .inEdges(roots, nodes).stream().map(SubgraphStagesTest::sources).toList());
  }

  private static List<Integer> sources(Optional<Neighbors> edges) {
    return edges.stream()
        .flatMap(row -> IntStream.range(0, row.count()).mapToObj(row::source))
        .toList();
  }

  @Test
  void eachRootReadsOnlyItsPast() {
    ItemSet items = ItemSet.of(0, 0, 0).withColumn("timestamp", Tensor.of(0, 5, 10));
    assertThat(visible(seeds(items), TIMED, new int[] {2, 0, 1, 2}, 0, 0, 0, 1))
        .containsExactly(List.of(1, 2), List.of(), List.of(1), List.of());
  }

  @Test
  void heldOutAndExcludedLinksAreNeitherReadNorWalked() {
    try (Dataset data = links()) {
      Graph graph = data.graph();
      Flux<SeedBatch> train = seeds(data.task().train());
      assertThat(visible(train, graph, new int[3], 0, 1, 2))
          .containsExactly(List.of(1), List.of(0), List.of());
      Flux<SeedBatch> excluded =
          train.transform(Stages.excludeSeedEdges(graph, ReverseEdges.none()));
      assertThat(visible(excluded, graph, new int[2], 0, 1)).containsExactly(List.of(1), List.of());
      assertThat(
              Pipelines.firstList(
                  Pipelines.seeds(0).transform(Stages.randomWalks(graph, Walks.of(99))),
                  batch -> ints(batch.column("walks"))))
          .containsOnly(0, 1);
    }
  }

  @Test
  void readsOutOfRangeAreRefused() {
    Flux<SeedBatch> one = Pipelines.seeds(0);
    assertThatThrownBy(() -> visible(one, STAR, new int[1], 5))
        .hasMessageContainingAll("nodes", "0..4");
    assertThatThrownBy(() -> visible(one, STAR, new int[] {1}, 0))
        .hasMessageContainingAll("roots", "0..0");
    assertThatThrownBy(() -> visible(one, STAR, new int[2], 0))
        .hasMessageContaining("one for each");
  }

  @Test
  void graphsMayBeLoneEmptyOrRepeated() {
    ItemSet graphs =
        ItemSet.of(70, 90, 80, 70)
            .withColumn("labels", Tensor.of(1, 2, 3, 1))
            .withColumn("nodes", rows(2, 0, 2, 3, 3, 2, 3, 0, 2));
    try (SampledBatch batch =
        seeds(graphs).transform(Stages.wholeGraphs(COLLECTION)).blockFirst()) {
      BatchInvariants.check(batch);
      Block block = batch.blocks().getFirst();
      assertThat(batch.blocks()).hasSize(1);
      assertThat(ints(batch.seeds())).containsExactly(70, 90, 80, 70);
      assertThat(ints(batch.labels())).containsExactly(1, 2, 3, 1);
      assertThat(ints(batch.seedRows())).containsExactly(0, 1, 2, 3);
      assertThat(ints(block.destinations())).containsExactly(0, 1, 2, 0, 1);
      assertThat(ints(block.subgraphs("").orElseThrow())).containsExactly(0, 0, 2, 3, 3);
      assertThat(ints(block.edges().indices())).containsExactly(1, 0, 4, 3);
      assertThat(ints(block.edges().edgeIds())).containsExactly(1, 0, 1, 0);
    }
    assertThat(
            Pipelines.collect(
                Items.of(graphs).batches(1).epoch(0).transform(Stages.wholeGraphs(COLLECTION)),
                SampledBatch::inputNodeCount))
        .containsExactly(2L, 0L, 1L, 2L);
  }

  @Test
  void graphsAndNodesAreNotTakenForEachOther() {
    ItemSet graphs = ItemSet.of(0).withColumn("nodes", rows(2, 0, 2));
    refuses(
        seeds(graphs).transform(Stages.sampleNeighbors(COLLECTION, Fanouts.fromSeeds(1))),
        "sampleNeighbors",
        "Stages.wholeGraphs");
    refuses(
        seeds(graphs).transform(Stages.randomWalks(COLLECTION, Walks.of(1))), "Stages.wholeGraphs");
    assertThatThrownBy(() -> Stages.findItems(COLLECTION, graphs)).hasMessageContaining("no nodes");
    refuses(Pipelines.seeds(0).transform(Stages.wholeGraphs(COLLECTION)), "no graphs");
  }

  @Test
  void badGraphsAreRefused() {
    Map.of(
            "[0, 4]", rows(2, 0, 4),
            "[2, 1]", rows(2, 2, 1),
            "[-1, 1]", rows(2, -1, 1),
            "into another", rows(2, 0, 1))
        .forEach(
            (word, range) ->
                refuses(
                    seeds(ItemSet.of(0).withColumn("nodes", range))
                        .transform(Stages.wholeGraphs(COLLECTION)),
                    "wholeGraphs",
                    word));
    ItemSet timed =
        ItemSet.of(0).withColumn("nodes", rows(2, 0, 3)).withColumn("timestamp", Tensor.of(5));
    refuses(seeds(timed).transform(Stages.wholeGraphs(TIMED)), "ignoringTimes");
    assertThatThrownBy(() -> Stages.wholeGraphs(TinyGraphs.shop())).hasMessageContaining("use one");
  }
}
