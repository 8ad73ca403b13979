package io.graphflux.stages;

import static io.graphflux.fixtures.Pipelines.first;
import static io.graphflux.fixtures.Pipelines.firstList;
import static io.graphflux.fixtures.Pipelines.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class TemporalSamplingTest {
  private static final Temporal BEFORE = Temporal.before("time");

  /** 1>0 at time 5, 2>0 at 10 and 3>0 at 15, stored out of order. */
  private static final Graph MESSAGES =
      Graph.builder()
          .nodes("", 4)
          .edges("", new int[] {3, 1, 2}, new int[3])
          .edgeAttribute("", "time", Tensor.ofLongs(15, 5, 10))
          .build();

  private static Flux<SampledBatch> sample(
      Graph graph, Temporal temporal, int fanout, long... times) {
    ItemSet items =
        ItemSet.builder()
            .add(
                "",
                Map.of(
                    "seeds", Tensor.of(new int[times.length]), "timestamp", Tensor.ofLongs(times)))
            .build();
    return Items.of(items)
        .epoch(0)
        .transform(
            Stages.sampleNeighbors(
                graph, Fanouts.fromSeeds(fanout), Sampler.uniform().temporal(temporal)));
  }

  private static List<String> edges(Temporal temporal, int fanout, long time) {
    return first(sample(MESSAGES, temporal, fanout, time), Pipelines::layers).getFirst();
  }

  @Test
  void repeatedEdgesOfAMirrorHaveTheTimesOfTheRowsThatTheyReverse() {
    assertThat(mirrorIdsBefore15(3)).containsExactly(1);
    // One edge that stands for all three exists from the first.
    assertThat(mirrorIdsBefore15(1)).containsExactly(0);
  }

  @Test
  void repeatsThatAMirrorListsInOtherRowsAreRefusedIfTheyHaveValues(@TempDir Path folder) {
    HandMade shop = new HandMade().nodes("user", 2).nodes("item", 1);
    shop.edge("user:buys:item", 0, 0, 30).edge("user:buys:item", 1, 0, 5);
    shop.edge("user:buys:item", 0, 0, 10);
    IntStream.of(0, 0, 1).forEach(user -> shop.edge("item:rev_buys:user", 0, user));
    Graph built =
        Graph.builder()
            .nodes("user", 2)
            .nodes("item", 1)
            .edges("user:buys:item", new int[] {0, 1, 0}, new int[3])
            .edges("item:rev_buys:user", new int[3], new int[] {0, 0, 1})
            .edgeAttribute("user:buys:item", "timestamp", Tensor.ofLongs(30, 5, 10))
            .edgeAttribute("item:rev_buys:user", "price", Tensor.of(1, 2, 3))
            .build();

    assertThatThrownBy(() -> mirrorIdsBefore15(built))
        .hasMessageContainingAll("0>0", "item:rev_buys:user", "\"timestamp\"");
    try (Dataset data = Dataset.open(shop.writeTo(folder))) {
      assertThat(mirrorIdsBefore15(data.graph())).hasSize(1);
    }
  }

  @Test
  void aMirrorsFeaturesFromAnotherStoreAreFetchedOnlyIfItsRepeatsMatch() {
    assertThat(mirrorPricesBefore15(0, 1, 0)).containsExactly(3);
    assertThatThrownBy(() -> mirrorPricesBefore15(0, 0, 1))
        .hasMessageContainingAll("fetchEdgeFeatures", "0>0", "item:rev_buys:user", "\"timestamp\"");
  }

  private static List<Integer> mirrorPricesBefore15(int... buyers) {
    Graph graph =
        Graph.builder()
            .nodes("user", 2)
            .nodes("item", 1)
            .edges("user:buys:item", new int[] {0, 1, 0}, new int[3])
            .edges("item:rev_buys:user", new int[3], buyers)
            .edgeAttribute("user:buys:item", "timestamp", Tensor.ofLongs(30, 5, 10))
            .build();
    FeatureStore store =
        FeatureStore.empty()
            .with(FeatureKey.edge("item:rev_buys:user", "price"), Feature.of(Tensor.of(1, 2, 3)));
    return Pipelines.firstList(
        userAt15(graph).transform(Stages.fetchEdgeFeatures(store, "price")),
        batch -> Pipelines.ints(batch.edgeFeature(0, "item:rev_buys:user", "price")));
  }

  private static List<Integer> mirrorIdsBefore15(int mirrored) {
    Graph graph =
        Graph.builder()
            .nodes("user", 1)
            .nodes("item", 1)
            .edges("user:buys:item", new int[3], new int[3])
            .edges("item:rev_buys:user", new int[mirrored], new int[mirrored])
            .edgeAttribute("user:buys:item", "timestamp", Tensor.ofLongs(30, 10, 20))
            .build();
    return mirrorIdsBefore15(graph);
  }

  private static List<Integer> mirrorIdsBefore15(Graph graph) {
    return Pipelines.firstList(
        userAt15(graph),
        batch -> Pipelines.ints(batch.blocks().getFirst().edges("item:rev_buys:user").edgeIds()));
  }

  private static Flux<SampledBatch> userAt15(Graph graph) {
    ItemSet user =
        ItemSet.builder()
            .add("user", Map.of("seeds", Tensor.of(0), "timestamp", Tensor.ofLongs(15)))
            .build();
    return Items.of(user).epoch(0).transform(Stages.inSubgraph(graph));
  }

  @Test
  void eachSeedSeesOnlyItsOwnPast() {
    assertThat(
            firstList(
                sample(MESSAGES, BEFORE, -1, 10, 20),
                batch ->
                    List.of(
                        ints(batch.inputNodes()),
                        ints(batch.blocks().getFirst().edges().indptr()),
                        ints(batch.blocks().getFirst().edges().edgeIds()))))
        .containsExactly(List.of(0, 0, 1, 1, 2, 3), List.of(0, 1, 4), List.of(1, 1, 2, 0));
  }

  @Test
  void boundsWindowsAndRecencyCombine() {
    assertThat(edges(BEFORE.inclusive(), -1, 10)).containsExactly("1>0", "2>0");
    assertThat(edges(BEFORE.mostRecent(), 2, 20)).containsExactly("2>0", "3>0");
    assertThat(edges(BEFORE.mostRecent(), 1, 15)).containsExactly("2>0");
    assertThat(edges(BEFORE.window(5), -1, 15)).containsExactly("2>0");
    assertThat(edges(BEFORE, -1, Long.MIN_VALUE)).isEmpty();
    assertThat(edges(BEFORE.inclusive(), -1, Long.MAX_VALUE)).hasSize(3);
  }

  @Test
  void nodeTimesServeForEdgesAndSeeds() {
    Graph papers =
        Graph.builder()
            .nodes("", 4)
            .edges("", new int[] {1, 2, 3, 3}, new int[] {0, 0, 0, 1})
            .nodeAttribute("", "year", Tensor.of(2020, 2019, 2021, 2019))
            .build();
    Flux<SampledBatch> batches =
        Pipelines.seeds(0)
            .transform(
                Stages.sampleNeighbors(
                    papers,
                    Fanouts.fromSeeds(-1, -1),
                    Sampler.labor().temporal(Temporal.before("year"))));
    assertThat(first(batches, Pipelines::layers))
        .containsExactly(List.of("1>0", "3>0", "3>1"), List.of("1>0", "3>0"));
  }

  @Test
  void aLaterStageCannotForgetTheTime() {
    Flux<SampledBatch> past = sample(MESSAGES, BEFORE, -1, 10);
    assertThat(
            first(
                past.transform(Stages.inducedSubgraph(MESSAGES, Sampler.uniform())),
                Pipelines::layers))
        .containsExactly(List.of("1>0"));
    ItemSet unaware = ItemSet.of(0).withColumn("time", Tensor.of(10)).ignoringTimes();
    StepVerifier.create(
            Items.of(unaware)
                .epoch(0)
                .transform(
                    Stages.sampleNeighbors(
                        MESSAGES, Fanouts.fromSeeds(1), Sampler.uniform().temporal(BEFORE)))
                .transform(Stages.inducedSubgraph(MESSAGES, Sampler.uniform().disjoint())))
        .verifyErrorSatisfies(e -> assertThat(e).hasMessageContaining("are disjoint and temporal"));
    assertThat(
            first(
                past.transform(
                    Stages.inducedSubgraph(MESSAGES, Sampler.uniform().temporal(BEFORE))),
                Pipelines::layers))
        .containsExactly(List.of("1>0"));
  }

  @Test
  void missingTimesAreNamed() {
    assertThatThrownBy(() -> sample(MESSAGES, Temporal.before("date"), 1, 10))
        .hasMessageContainingAll("\"date\"", "\"time\"");
    StepVerifier.create(
            Pipelines.seeds(0)
                .transform(
                    Stages.sampleNeighbors(
                        MESSAGES, Fanouts.fromSeeds(1), Sampler.uniform().temporal(BEFORE))))
        .verifyErrorSatisfies(e -> assertThat(e).hasMessageContaining("the seeds have no time"));
  }
}
