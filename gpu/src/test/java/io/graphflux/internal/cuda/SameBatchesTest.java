package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.Batch;
import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Every stage gives the CPU's batches, bit for bit. */
class SameBatchesTest extends GpuTestBase {
  private static final Temporal BEFORE = Temporal.before("time");

  static Stream<org.junit.jupiter.api.Named<Sampler>> samplers() {
    Map<String, Sampler> samplers = new LinkedHashMap<>();
    for (String name : List.of("uniform", "labor")) {
      Sampler plain = name.equals("labor") ? Sampler.labor() : Sampler.uniform();
      samplers.put(name, plain);
      samplers.put(name + " with replacement", plain.withReplacement());
      samplers.put(name + " weighted", plain.weightedBy("weight"));
      samplers.put(
          name + " weighted with replacement", plain.weightedBy("weight").withReplacement());
      samplers.put(name + " frontier", plain.frontierOnly());
      samplers.put(name + " disjoint frontier", plain.disjoint().frontierOnly());
      samplers.put(
          name + " temporal weighted", plain.temporal(BEFORE.inclusive()).weightedBy("weight"));
    }
    Sampler own =
        Sampler.choosing("one", (edges, _, random) -> new int[] {random.nextInt(edges.count())});
    samplers.put("own", own);
    samplers.put("own temporal frontier", own.temporal(BEFORE).frontierOnly());
    samplers.put("same in every batch", Sampler.uniform().temporal(BEFORE).sameInEveryBatch());
    samplers.put("dependent labor", Sampler.labor().layerDependency().batchDependency(3));
    samplers.put("window", Sampler.uniform().temporal(BEFORE.window(10)));
    samplers.put("most recent", Sampler.uniform().temporal(BEFORE.mostRecent()));
    return samplers.entrySet().stream()
        .map(entry -> org.junit.jupiter.api.Named.of(entry.getKey(), entry.getValue()));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void nodes(Sampler sampler) {
    assertSameBatches(
        TestGraphs.skewed(),
        TestGraphs.nodes(""),
        graph -> Stages.sampleNeighbors(graph, Fanouts.fromSeeds(7, 3), sampler));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void typedLinksWithoutTheirSeedEdges(Sampler sampler) {
    assertSameBatches(
        TestGraphs.typed(),
        TestGraphs.links(TestGraphs.BUYS),
        graph ->
            Stages.excludeSeedEdges(
                    graph, ReverseEdges.none().with(TestGraphs.BUYS, TestGraphs.BOUGHT))
                .then(Stages.sampleNegatives(graph, Negatives.uniform(1)))
                .then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(4, 2), sampler)));
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 1, 33, 64, 65, 200})
  void fanouts(int fanout) {
    for (Sampler sampler : List.of(Sampler.uniform(), Sampler.labor())) {
      assertSameBatches(
          TestGraphs.skewed(),
          TestGraphs.nodes(""),
          graph -> Stages.sampleNeighbors(graph, Fanouts.fromSeeds(fanout), sampler));
    }
  }

  @Test
  void aLayerMayBeCompactedOnAnotherDeviceThanItWasSampledOn() {
    Flux<LayerBatch> layer =
        Items.of(TestGraphs.nodes(""))
            .epoch(0)
            .transform(
                Stages.sampleLayer(TestGraphs.skewed(), Fanouts.fromSeeds(3), Sampler.uniform()));
    assertThat(Contents.ofEach(layer.transform(Stages.copyTo(cuda)).transform(Stages.compact())))
        .isEqualTo(Contents.ofEach(layer.transform(Stages.compact())));
  }

  @Test
  void subgraphs() {
    assertSameBatches(TestGraphs.typed(), TestGraphs.nodes("user"), Stages::inSubgraph);
    for (Sampler sampler : List.of(Sampler.uniform(), Sampler.uniform().disjoint())) {
      assertSameBatches(
          TestGraphs.skewed(),
          TestGraphs.nodes(""),
          graph ->
              Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3), sampler)
                  .then(Stages.inducedSubgraph(graph, sampler)));
    }
  }

  @Test
  void negatives() {
    for (Negatives negatives : List.of(Negatives.uniform(5), Negatives.byDegree(5))) {
      for (Negatives kind : List.of(negatives, negatives.trueOnly())) {
        assertSameBatches(
            TestGraphs.skewed(),
            TestGraphs.links(""),
            graph -> Stages.sampleNegatives(graph, kind));
      }
    }
  }

  @Test
  void negativesOfASourceThatReachesNearlyEveryNode() {
    int[] to = IntStream.range(0, 500).toArray();
    Graph nearlyAll =
        Graph.of(500, IntStream.of(to).map(node -> node % 200 == 77 ? 1 : 0).toArray(), to);
    for (Negatives negatives : List.of(Negatives.uniform(20), Negatives.byDegree(20))) {
      assertSameBatches(
          nearlyAll,
          Pipelines.links("", 0, 1, 0, 77),
          graph -> Stages.sampleNegatives(graph, negatives.trueOnly()));
    }
    Graph all = Graph.of(500, new int[500], to).to(cuda, lease);
    Flux<SeedBatch> none =
        Items.of(Pipelines.links("", 0, 1))
            .epoch(0)
            .transform(Stages.copyTo(cuda))
            .transform(Stages.sampleNegatives(all, Negatives.uniform(1).trueOnly()));
    assertThatThrownBy(() -> Contents.ofEach(none))
        .hasMessageContaining("source 0 has an edge to every possible destination");
  }

  @Test
  void walks() {
    for (Walks walks :
        List.of(Walks.of(9), Walks.of(9).node2vec(0.5, 2), Walks.of(9).node2vec(0.001, 4))) {
      assertSameBatches(
          TestGraphs.skewed(), TestGraphs.nodes(""), graph -> Stages.randomWalks(graph, walks));
    }
    assertSameBatches(
        TestGraphs.typed(),
        TestGraphs.nodes("user"),
        graph -> Stages.randomWalks(graph, Walks.of(5).along(TestGraphs.BUYS, TestGraphs.BOUGHT)));
  }

  @ParameterizedTest
  @EnumSource
  void modes(Mode mode) {
    AcceleratorOptions serial =
        AcceleratorOptions.defaults().overlapFeatureFetch(false).overlapGraphFetch(false);
    List<Map<String, String>> expected = epoch(Mode.CPU_CPU_CPU, serial);
    assertThat(expected).hasSize(4);
    assertThat(epoch(mode, AcceleratorOptions.defaults())).isEqualTo(expected);
    assertThat(epoch(mode, serial)).isEqualTo(expected);
  }

  @Test
  void aLargeLayerCrossesTheTilesOfEveryScan() {
    assertSameBatches(
        TinyGraphs.random(70_000, 200_000, 1),
        ItemSet.range(40_000),
        40_000,
        graph -> Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2)));
  }

  private static List<Map<String, String>> epoch(Mode mode, AcceleratorOptions options) {
    Graph graph = TestGraphs.skewed();
    FeatureStore store =
        FeatureStore.empty()
            .with(FeatureKey.node("x"), Feature.of(randomFloats(TestGraphs.NODES, 100, 1)))
            .with(FeatureKey.edge("e"), Feature.of(randomFloats((int) graph.edgeCount(), 3, 2)));
    try (Placement placement = Placement.open(mode, options)) {
      Stage<SeedBatch, MiniBatch> loader =
          placement.loader(
              Stages.sampleNeighbors(
                  placement.graph(graph), Fanouts.fromSeeds(5, 5), Sampler.labor()),
              Stages.fetchFeatures(placement.features(store), store.keys()));
      return Pipelines.collect(
          Items.of(TestGraphs.nodes(""))
              .shuffle(1)
              .batches(11)
              .epoch(0)
              .transform(loader)
              .transform(Stages.prefetch(3)),
          batch -> {
            assertThat(batch.nodeFeature("x").device()).isSameAs(placement.modelDevice());
            return Contents.of(batch);
          });
    }
  }

  private <B extends Batch> void assertSameBatches(
      Graph graph, ItemSet items, Function<Graph, Stage<SeedBatch, B>> stage) {
    assertSameBatches(graph, items, 24, stage);
  }

  private <B extends Batch> void assertSameBatches(
      Graph graph, ItemSet items, int size, Function<Graph, Stage<SeedBatch, B>> stage) {
    Flux<SeedBatch> seeds = Items.of(items).seed(5).batches(size).epoch(0);
    List<Map<String, String>> expected = Contents.ofEach(seeds.transform(stage.apply(graph)));
    assertThat(expected).isNotEmpty();
    for (Device place : List.of(cuda, pinned)) {
      assertThat(
              Contents.ofEach(
                  seeds
                      .transform(Stages.copyTo(cuda))
                      .transform(stage.apply(graph.to(place, lease)))))
          .as("graph on %s", place)
          .isEqualTo(expected);
    }
  }
}
