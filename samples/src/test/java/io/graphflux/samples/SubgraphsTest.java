package io.graphflux.samples;

import static io.graphflux.fixtures.Pipelines.collect;
import static io.graphflux.fixtures.Pipelines.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.importer.Importer;
import io.graphflux.importer.Input;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.testing.BatchInvariants;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** PageRank, ShaDow, GraphSAINT, Cluster-GCN and pooling. */
class SubgraphsTest {
  /** 0-1-2-3, in both directions. */
  private static final Graph PATH =
      Graph.of(4, new int[] {0, 1, 1, 2, 2, 3}, new int[] {1, 0, 2, 1, 3, 2});

  private static final Graph RANDOM = TinyGraphs.random(60, 240, 3);
  private static final PageRank EXACT = new PageRank(30, 0.15, 1e-9);

  @TempDir Path folder;

  private static Flux<SeedBatch> seeds(ItemSet items) {
    return Items.of(items).epoch(0);
  }

  /** By seed and node. */
  private static float[][] pageRanks(Graph graph, Flux<SeedBatch> seeds) {
    return Pipelines.first(
        seeds.transform(EXACT.neighbors(graph)),
        batch -> {
          int[] nodes = batch.column("ppr").toIntArray();
          float[] scores = batch.column("ppr_scores").toFloatArray();
          float[][] all = new float[nodes.length / EXACT.top()][graph.nodeCount("")];
          IntStream.range(0, nodes.length)
              .filter(i -> nodes[i] >= 0)
              .forEach(i -> all[i / EXACT.top()][nodes[i]] = scores[i]);
          return all;
        });
  }

  @Test
  void aDeadEndsMassReturnsToTheSeed() {
    float[][] scores = pageRanks(Graph.of(2, new int[] {1}, new int[] {0}), Pipelines.seeds(1, 0));
    assertThat(scores[0]).containsExactly(new float[] {0, 1}, within(1e-4f));
    assertThat(scores[1]).containsExactly(new float[] {0.5405f, 0.4595f}, within(1e-4f));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void pageRankAgreesWithPowerIteration(int seed) {
    Graph graph = TinyGraphs.random(30, 25 * seed, seed);
    float[][] scores = pageRanks(graph, seeds(ItemSet.range(30)));
    for (int root = 0; root < 30; root++) {
      float[] rank = new float[30];
      rank[root] = 1;
      for (int step = 0; step < 150; step++) {
        float[] next = new float[30];
        next[root] = 0.15f;
        for (int node = 0; node < 30; node++) {
          Neighbors edges = graph.inEdges(node);
          next[root] += edges.count() == 0 ? 0.85f * rank[node] : 0;
          for (int edge = 0; edge < edges.count(); edge++) {
            next[edges.source(edge)] += 0.85f * rank[node] / edges.count();
          }
        }
        rank = next;
      }
      assertThat(scores[root]).containsExactly(rank, within(1e-5f));
    }
  }

  @Test
  void aPageRankSubgraphIsTheBestNodesWithTheirEdges() {
    ItemSet items = ItemSet.of(0, 3).withColumn("labels", Tensor.of(7, 8));
    try (SampledBatch batch =
        seeds(items).transform(new PageRank(2, 0.5, 1e-6).subgraphs(PATH)).blockFirst()) {
      assertThat(ints(batch.column("ppr"))).containsExactly(0, 1, 3, 2);
      assertThat(ints(batch.labels())).containsExactly(7, 8);
      assertThat(Pipelines.layers(batch)).containsExactly(List.of("1>0", "2>3", "0>1", "3>2"));
    }
    assertThatThrownBy(() -> new PageRank(2, 0, 1e-4)).hasMessageContaining("restart is 0");
  }

  @Test
  void laterEdgesSteerNothing() {
    Graph graph =
        Graph.builder()
            .nodes("", 3)
            .edges("", new int[] {1, 2, 2}, new int[] {0, 0, 1})
            .edgeAttribute("", "timestamp", Tensor.of(1, 9, 9))
            .build();
    ItemSet items = ItemSet.of(0, 0).withColumn("timestamp", Tensor.of(5, 10));
    float[][] scores = pageRanks(graph, seeds(items));
    assertThat(scores[0]).containsExactly(new float[] {0.5405f, 0.4595f, 0}, within(1e-4f));
    assertThat(scores[1][2]).isPositive();
    for (var stage :
        List.of(EXACT.subgraphs(graph), Subgraphs.shadow(graph, Fanouts.fromSeeds(5, 5)))) {
      assertThat(Pipelines.firstList(seeds(items).transform(stage), Pipelines::layers).getFirst())
          .containsExactlyInAnyOrder("1>0", "1>0", "2>0", "2>1");
    }
    assertThatThrownBy(() -> new GraphSaint(graph, items, 1, Walks.of(1)).epoch(0, 1))
        .hasMessageContaining("ignoringTimes");
    assertThatThrownBy(() -> Subgraphs.clusters(graph, Partition.whole(3), items, 1, 0))
        .hasMessageContaining("ignoringTimes");
  }

  @Test
  void heldOutLinksSteerNothing() {
    HandMade links = new HandMade().nodes("", 3).item(HandMade.TRAIN, "", 0, 1);
    links.edge("", 0, 1).edge("", 1, 0).edge("", 0, 2).edge("", 2, 0).item(HandMade.TEST, "", 0, 2);
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      Graph graph = data.graph();
      Flux<SeedBatch> train = seeds(data.task().train());
      assertThat(pageRanks(graph, train)[0])
          .containsExactly(new float[] {0.5405f, 0.4595f, 0}, within(1e-4f));
      assertThat(
              pageRanks(
                  graph, train.transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType())))[
                  0])
          .containsExactly(new float[] {1, 0, 0}, within(1e-4f));
      ItemSet nodes = ItemSet.range(3);
      assertThat(
              collect(
                  new GraphSaint(graph, nodes, 1, Walks.of(9)).epoch(0, 50),
                  batch -> ints(batch.inputNodes()).stream().sorted().toList()))
          .containsOnly(List.of(0, 1), List.of(2));
      for (Flux<SampledBatch> batches :
          List.of(
              Subgraphs.clusters(graph, Partition.whole(3), nodes, 1, 0),
              train.transform(Subgraphs.shadow(graph, Fanouts.fromSeeds(5, 5))))) {
        assertThat(Pipelines.firstList(batches, Pipelines::layers).getFirst())
            .containsOnly("0>1", "1>0");
      }
    }
  }

  @Test
  void eachSeedHasASubgraphWithItsOwnCopyOfASharedNeighbour() {
    Graph graph =
        Graph.builder()
            .nodes("user", 2)
            .nodes("item", 1)
            .nodes("tag", 1)
            .edges("tag:suits:user", new int[2], new int[] {0, 1})
            .edges("tag:marks:item", new int[1], new int[1])
            .build();
    ItemSet items =
        ItemSet.builder()
            .add("user", Map.of("seeds", Tensor.of(0, 1)))
            .add("item", Map.of("seeds", Tensor.of(0)))
            .build();
    try (SampledBatch batch =
        seeds(items).transform(Subgraphs.shadow(graph, Fanouts.fromSeeds(2, 2))).blockFirst()) {
      BatchInvariants.check(batch);
      Block block = batch.blocks().getFirst();
      assertThat(ints(block.subgraphs("user").orElseThrow())).containsExactly(0, 1);
      assertThat(ints(block.subgraphs("item").orElseThrow())).containsExactly(2);
      assertThat(ints(block.sources("tag"))).containsExactly(0, 0, 0);
      assertThat(ints(block.subgraphs("tag").orElseThrow())).containsExactly(0, 1, 2);
      assertThat(block.edgeCount()).isEqualTo(3);
    }
  }

  @Test
  void cutEdgesReturnWhenBothPartsAreInABatch() {
    Partition halves = Partition.of(0, 0, 1, 1);
    ItemSet train = ItemSet.of(3).withColumn("labels", Tensor.of(9));
    assertThat(
            collect(Subgraphs.clusters(PATH, halves, train, 1, 0), SubgraphsTest::edgesAndLabels))
        .containsExactlyInAnyOrder("2 []", "2 [9]");
    assertThat(
            collect(Subgraphs.clusters(PATH, halves, train, 2, 0), SubgraphsTest::edgesAndLabels))
        .containsExactly("6 [9]");
  }

  @Test
  void aModelReadsTheRowsOfFoundItems() {
    FeatureStore store = TinyGraphs.features(PATH);
    ItemSet train = ItemSet.of(2, 3);
    Flux<SampledBatch> cluster = Subgraphs.clusters(PATH, Partition.whole(4), train, 1, 0);
    try (Model model = Model.builder(PATH, store, new Objective.Classes(3)).layers(1).build()) {
      List<float[]> rows =
          collect(
              cluster
                  .concatWith(seeds(train).transform(Stages.inSubgraph(PATH)))
                  .transform(Stages.fetchFeatures(store, "feat")),
              batch -> model.predict(batch).get("").toFloatArray());
      assertThat(rows.getFirst()).hasSize(6).containsExactly(rows.getLast(), within(1e-5f));
    }
  }

  private static String edgesAndLabels(BlockBatch batch) {
    BatchInvariants.check(batch);
    return batch.blocks().getFirst().edgeCount() + " " + ints(batch.labels());
  }

  /** The labels stand in for losses. */
  private static double weightedLoss(MiniBatch batch) {
    return IntStream.range(0, batch.seedCount())
        .mapToDouble(
            i -> batch.labels().getFloat(i, 0) * batch.column("loss_weight").getFloat(i, 0))
        .sum();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 300})
  void whereEveryDrawCoversAllNodesTheWeightedLossIsThePlainMean(int steps) {
    ItemSet train = ItemSet.range(4).withColumn("labels", Tensor.ofFloats(1, 2, 3, 10));
    GraphSaint saint = new GraphSaint(PATH, train, 4, Walks.of(2));
    List<Double> losses =
        collect(
            saint.epoch(0, steps).transform(saint.normalization(steps)),
            batch -> {
              assertThat(batch.column("loss_weight").toFloatArray()).hasSize(4).containsOnly(0.25f);
              assertThat(batch.edgeFeature(0, "norm").toFloatArray()).hasSize(6).containsOnly(1);
              return weightedLoss(batch);
            });
    assertThat(losses).hasSize(steps).containsOnly(4.0);
  }

  @Test
  void saintsLossAndMessagesAreUnbiased() {
    // The hub 3 is met far more often than the others, and 4 is no training node.
    Graph graph = Graph.of(5, new int[] {0, 1, 2, 4, 3}, new int[] {3, 3, 3, 3, 0});
    ItemSet train = ItemSet.range(4).withColumn("labels", Tensor.ofFloats(1, 2, 3, 10));
    GraphSaint saint = new GraphSaint(graph, train, 2, Walks.of(1));
    Stage<SampledBatch, MiniBatch> normalization = saint.normalization(2000);
    double loss = 0;
    double messages = 0;
    int visits = 0;
    try (Batches<MiniBatch> batches = Batches.of(saint.epoch(0, 2000).transform(normalization))) {
      for (MiniBatch batch : batches) {
        assertThat(ints(batch.seeds())).doesNotContain(4);
        loss += weightedLoss(batch);
        visits += ints(batch.inputNodes()).contains(3) ? 1 : 0;
        List<String> edges = Pipelines.layers(batch).getFirst();
        for (int i = 0; i < edges.size(); i++) {
          messages += edges.get(i).endsWith(">3") ? batch.edgeFeature(0, "norm").getFloat(i, 0) : 0;
        }
      }
    }
    assertThat(loss / 2000).isCloseTo(4, within(0.15));
    assertThat(messages / visits).isCloseTo(4, within(0.15));
  }

  @Test
  void loneAndEmptyGraphsEachPoolToARow() {
    Graph graph = Graph.of(3, new int[] {0, 1}, new int[] {1, 0});
    FeatureStore features = FeatureStore.of("feat", new float[][] {{1}, {2}, {5}});
    ItemSet graphs =
        ItemSet.range(3).withColumn("nodes", Tensor.of(0, 2, 2, 3, 3, 3).reshape(3, 2));
    Flux<MiniBatch> epoch =
        Items.of(graphs)
            .batches(32)
            .epoch(0)
            .transform(Stages.wholeGraphs(graph))
            .transform(Stages.fetchFeatures(features, "feat"));
    assertThat(collect(epoch, batch -> Subgraphs.sumPool(batch, batch.nodeFeature("feat"))))
        .containsExactly(new float[][] {{3}, {5}, {0}});
    try (Model model = Model.builder(graph, features, new Objective.Classes(2)).layers(1).build()) {
      assertThatThrownBy(() -> collect(epoch, model::predict)).hasMessageContaining("whole graphs");
    }
  }

  @Test
  void anImportedCollectionPoolsToARowForEachLabel() throws IOException {
    Map<String, String> files =
        Map.of(
            "raw/num-node-list", "2/1/0/3",
            "raw/num-edge-list", "1/0/0/2",
            "raw/edge", "0,1/0,1/1,2",
            "raw/node-feat", "1/2/5/6/7/8",
            "raw/graph-label", "1/0/0/1",
            "split/scaffold/train", "3/0",
            "split/scaffold/valid", "1",
            "split/scaffold/test", "2");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = folder.resolve("ogb").resolve(file.getKey() + ".csv.gz");
      Files.createDirectories(path.getParent());
      try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(path))) {
        out.write((file.getValue().replace('/', '\n') + "\n").getBytes(StandardCharsets.UTF_8));
      }
    }
    var _ = Importer.of(Input.file(folder.resolve("ogb"))).writeTo(folder.resolve("set"));
    try (Dataset data = Dataset.open(folder.resolve("set"))) {
      Flux<MiniBatch> batches =
          Flux.just(data.task().train(), data.task().validation(), data.task().test())
              .concatMap(SubgraphsTest::seeds)
              .transform(Stages.wholeGraphs(data.graph()))
              .transform(Stages.fetchFeatures(data.features(), "feat"));
      assertThat(
              collect(
                  batches,
                  batch ->
                      Arrays.deepToString(Subgraphs.sumPool(batch, batch.nodeFeature("feat")))
                          + ", "
                          + edgesAndLabels(batch)))
          .containsExactly("[[3.0], [21.0]], 3 [1, 1]", "[[5.0]], 0 [0]", "[[0.0]], 0 [0]");
    }
  }

  /** Every kind of batch, one after another. Those that can are sampled on {@code device}. */
  private static List<Snapshot> all(
      Graph graph, Device device, Device features, int workers, Lease lease) {
    Graph there = graph.to(device, lease);
    ItemSet train = ItemSet.range(40).withColumn("labels", ItemSet.range(40).column("seeds"));
    Flux<SeedBatch> seeds =
        Items.of(train).shuffle(1).batches(8).epoch(0).transform(Stages.copyTo(device));
    GraphSaint saint = new GraphSaint(graph, train, 6, Walks.of(2));
    ItemSet graphs =
        ItemSet.range(3).withColumn("nodes", Tensor.of(0, 60, 0, 60, 9, 9).reshape(3, 2));
    FeatureStore store = TinyGraphs.features(RANDOM).to(features, lease);
    Stage<SampledBatch, SampledBatch> induce = Stages.inducedSubgraph(there, Sampler.uniform());
    return List.of(
            seeds.transform(new PageRank(5, 0.15, 1e-3).subgraphs(there)),
            seeds.transform(Subgraphs.shadow(there, Fanouts.fromSeeds(3, 2))),
            seeds
                .transform(Stages.randomWalks(there, Walks.of(2)))
                .transform(Stages.addNodes(there, "", "walks", false))
                .transform(induce)
                .transform(Stages.findItems(there, train)),
            Items.of(graphs)
                .batches(2)
                .epoch(0)
                .transform(Stages.copyTo(device))
                .transform(Stages.wholeGraphs(there)),
            Subgraphs.clusters(graph, Partitioner.into(6).partition(RANDOM), train, 2, 0),
            saint.epoch(0, 5).transform(saint.normalization(20)))
        .stream()
        .map(
            batches ->
                batches
                    .transform(Stages.copyTo(features))
                    .transform(Stages.fetchFeatures(store, "feat"))
                    .doOnNext(BatchInvariants::check))
        .map(
            batches ->
                workers == 0
                    ? batches
                    : batches.transform(Stages.prefetch(Prefetch.of(8).workers(workers))))
        .flatMap(batches -> collect(batches, Snapshot::of).stream())
        .toList();
  }

  @Test
  void threadsChangeNothing() {
    try (LeakCheck _ = LeakCheck.start();
        Lease lease = Lease.open()) {
      List<Snapshot> plain = all(RANDOM, Device.cpu(), Device.cpu(), 0, lease);
      assertThat(plain).hasSize(25).doesNotHaveDuplicates();
      assertThat(all(RANDOM, Device.cpu(), Device.cpu(), 8, lease)).isEqualTo(plain);
    }
  }

  @Test
  void aStoreChangesNothing() {
    try (Lease lease = Lease.open()) {
      assertThat(all(Graph.of(new CopiedStore(RANDOM)), Device.cpu(), Device.cpu(), 2, lease))
          .isEqualTo(all(RANDOM, Device.cpu(), Device.cpu(), 0, lease));
    }
  }

  @Test
  void pageRankAsksAStoreForAllSeedsTogether() {
    CopiedStore store = new CopiedStore(PATH);
    assertThat(pageRanks(Graph.of(store), seeds(ItemSet.range(4))))
        .isDeepEqualTo(pageRanks(PATH, seeds(ItemSet.range(4))));
    // One call to start, and one for each distance from a seed.
    assertThat(store.calls).hasValueBetween(1, 5);
  }

  @Test
  void aGpuChangesNothing() throws IOException {
    EmulatedJvm.run(OnGpu.class, folder);
  }

  static final class OnGpu {
    static void main() {
      try (Accelerator gpu = Accelerator.open(AcceleratorOptions.defaults());
          Lease lease = Lease.open()) {
        List<Snapshot> plain = all(RANDOM, Device.cpu(), Device.cpu(), 0, lease);
        assertThat(all(RANDOM, Device.cpu(), gpu.device(), 2, lease)).isEqualTo(plain);
        assertThat(all(RANDOM, gpu.device(), gpu.device(), 2, lease)).isEqualTo(plain);
      }
    }
  }
}
