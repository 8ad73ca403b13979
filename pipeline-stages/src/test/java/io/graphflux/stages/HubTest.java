package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.sampling.Walks;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** Node 0 has ten million in-neighbours. The edge from node i has the time i and weight i mod 2. */
class HubTest {
  private static final int DEGREE = 10_000_000;
  private static Graph hub;

  @BeforeAll
  static void build() {
    int[] sources = IntStream.rangeClosed(1, DEGREE).toArray();
    hub =
        Graph.builder()
            .nodes("", DEGREE + 1)
            .edges("", sources, new int[DEGREE])
            .edgeAttribute("", "time", Tensor.of(sources))
            .edgeAttribute("", "weight", Tensor.of(IntStream.of(sources).map(i -> i % 2).toArray()))
            .build();
  }

  @AfterAll
  static void drop() {
    hub = null;
    Device.cpu().trim();
  }

  /** The sources of the edges that a batch's only block has. */
  private static int[] sources(Flux<SampledBatch> batches) {
    return Pipelines.first(
        batches,
        batch -> {
          int[] nodes = batch.inputNodes().toIntArray();
          int[] rows = batch.blocks().getFirst().edges("").indices().toIntArray();
          return IntStream.of(rows).map(row -> nodes[row]).toArray();
        });
  }

  private static int[] sample(Sampler sampler, int fanout) {
    ItemSet seed =
        ItemSet.builder()
            .add("", Map.of("seeds", Tensor.of(0), "time", Tensor.ofLongs(9_000_001)))
            .build()
            .ignoringTimes();
    return sources(
        Items.of(seed)
            .epoch(0)
            .transform(Stages.sampleNeighbors(hub, Fanouts.fromSeeds(fanout), sampler)));
  }

  private static Stream<Named<Sampler>> methods() {
    return Stream.of(Named.of("uniform", Sampler.uniform()), Named.of("labor", Sampler.labor()));
  }

  private static void assertDistinct(int[] sources, int count) {
    assertThat(sources.length).isEqualTo(count);
    assertThat(IntStream.of(sources).filter(source -> source > 0).distinct().count())
        .isEqualTo(count);
  }

  @ParameterizedTest
  @MethodSource("methods")
  void everyFanoutIsMet(Sampler sampler) {
    assertDistinct(sample(sampler, 10), 10);
    assertDistinct(sample(sampler, 100_000), 100_000);
    assertDistinct(sample(sampler.disjoint(), 10), 10);
    assertDistinct(sample(sampler.frontierOnly(), 10), 10);
    assertThat(sample(sampler.withReplacement(), 3)).hasSize(3).doesNotContain(0);
    assertThat(IntStream.of(sample(sampler, Fanouts.ALL)).asLongStream().sum())
        .isEqualTo(DEGREE * (DEGREE + 1L) / 2);
  }

  @ParameterizedTest
  @MethodSource("methods")
  void weightsAndTimesAreRespected(Sampler sampler) {
    Sampler weighted = sampler.weightedBy("weight");
    assertThat(IntStream.of(sample(weighted, 10)).boxed())
        .hasSize(10)
        .doesNotHaveDuplicates()
        .allMatch(source -> source % 2 == 1);
    assertThat(IntStream.of(sample(weighted.withReplacement(), 2)).boxed())
        .hasSize(2)
        .allMatch(source -> source % 2 == 1);
    assertThat(IntStream.of(sample(sampler.temporal(Temporal.before("time")), 10)).boxed())
        .hasSize(10)
        .allMatch(source -> source <= 9_000_000);
  }

  @Test
  void theLatestEdgesAndDependentDrawsAreFound() {
    assertThat(sample(Sampler.uniform().temporal(Temporal.before("time").mostRecent()), 2))
        .containsExactlyInAnyOrder(8_999_999, 9_000_000);
    assertDistinct(sample(Sampler.labor().layerDependency().batchDependency(8), 10), 10);
  }

  @Test
  void subgraphsHoldTheEdgesAmongTheirNodes() {
    assertThat(sources(Pipelines.seeds(0).transform(Stages.inSubgraph(hub))).length)
        .isEqualTo(DEGREE);
    assertThat(
            sources(
                Pipelines.seeds(0, 5, 7).transform(Stages.inducedSubgraph(hub, Sampler.uniform()))))
        .containsExactly(5, 7);
  }

  @Test
  void linksAreHiddenAndNegativesAvoidTheHub() {
    Flux<SeedBatch> link = Items.of(Pipelines.links("", 5, 0)).epoch(0);
    int[] rest =
        sources(
            link.transform(Stages.excludeSeedEdges(hub, ReverseEdges.none()))
                .transform(Stages.sampleNeighbors(hub, Fanouts.fromSeeds(Fanouts.ALL))));
    assertThat(IntStream.of(rest).asLongStream().sum()).isEqualTo(DEGREE * (DEGREE + 1L) / 2 - 5);
    List<Integer> ends =
        Pipelines.firstList(
            link.transform(Stages.sampleNegatives(hub, Negatives.uniform(4).trueOnly())),
            batch -> Pipelines.ints(batch.seeds()));
    assertThat(ends.subList(2, ends.size())).hasSize(8).doesNotContain(0);
    // Only the hub has a degree, and it is a neighbour.
    assertThatThrownBy(
            () ->
                Pipelines.first(
                    link.transform(Stages.sampleNegatives(hub, Negatives.byDegree(4).trueOnly())),
                    SeedBatch::seedCount))
        .hasMessageContainingAll("sampleNegatives", "5");
  }

  @Test
  void walksLeaveAHub() {
    Graph outward =
        Graph.of(DEGREE + 1, new int[DEGREE], IntStream.rangeClosed(1, DEGREE).toArray());
    for (Walks walks : List.of(Walks.of(2), Walks.of(2).node2vec(0.5, 2))) {
      List<Integer> walk =
          Pipelines.firstList(
              Pipelines.seeds(0).transform(Stages.randomWalks(outward, walks)),
              batch -> Pipelines.ints(batch.column("walks")));
      assertThat(walk).hasSize(3).startsWith(0).endsWith(-1);
      assertThat(walk.get(1)).isBetween(1, DEGREE);
    }
  }
}
