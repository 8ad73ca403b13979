package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.NeighborChooser;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class OwnSamplerTest {
  private static final Sampler FIRST =
      Sampler.choosing("first", (_, most, _) -> IntStream.range(0, most).toArray());

  /** The built-in draw, written as a user would. */
  private static final NeighborChooser FLOYD =
      (edges, most, random) -> {
        List<Integer> picks = new ArrayList<>();
        for (int top = edges.count() - most; top < edges.count(); top++) {
          int pick = most == edges.count() ? top : random.nextInt(top + 1);
          picks.add(picks.contains(pick) ? top : pick);
        }
        return picks.stream().mapToInt(Integer::intValue).toArray();
      };

  private static List<List<String>> layers(
      Flux<SeedBatch> seeds, Graph graph, Sampler sampler, int... fanouts) {
    return Pipelines.firstList(
        seeds.transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(fanouts), sampler)),
        Pipelines::layers);
  }

  @Test
  void theBuiltInDrawAsAChooserGivesTheBuiltInBatches() {
    SplittableRandom random = new SplittableRandom(1);
    Graph graph =
        Graph.builder()
            .nodes("a", 40)
            .nodes("b", 9)
            .edges("a:r:a", random.ints(500, 0, 40).toArray(), random.ints(500, 0, 40).toArray())
            .edges("b:s:a", random.ints(90, 0, 9).toArray(), random.ints(90, 0, 40).toArray())
            .edges("a:t:b", random.ints(900, 0, 40).toArray(), random.ints(900, 0, 9).toArray())
            .edgeAttribute("a:r:a", "at", Tensor.ofLongs(random.longs(500, 0, 50).toArray()))
            .build();
    ItemSet links =
        Pipelines.links("a:r:a", random.ints(120, 0, 40).toArray())
            .withColumn("at", Tensor.ofLongs(random.longs(60, 0, 50).toArray()))
            .ignoringTimes();
    Flux<SeedBatch> seeds =
        Items.of(links)
            .shuffle(3)
            .batches(16)
            .epochs(0, 2)
            .transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()));
    List<UnaryOperator<Sampler>> settings =
        List.of(
            sampler -> sampler,
            Sampler::disjoint,
            Sampler::frontierOnly,
            sampler -> sampler.sameInEveryBatch().disjoint(),
            sampler -> sampler.temporal(Temporal.before("at").window(30)).frontierOnly());
    for (UnaryOperator<Sampler> setting : settings) {
      for (Fanouts fanouts : List.of(Fanouts.fromSeeds(3, 70), Fanouts.fromSeeds(-1, 0, 2))) {
        Sampler own = setting.apply(Sampler.choosing("floyd", FLOYD));
        Flux<SampledBatch> builtIn =
            seeds.transform(
                Stages.sampleNeighbors(graph, fanouts, setting.apply(Sampler.uniform())));
        Flux<SampledBatch> chosen =
            seeds
                .transform(Stages.sampleNeighbors(graph, fanouts, own))
                .transform(Stages.prefetch(4));
        assertThat(Pipelines.collect(chosen, Snapshot::of))
            .as("%s, %s", own, fanouts)
            .isEqualTo(Pipelines.collect(builtIn, Snapshot::of));
      }
    }
  }

  @Test
  void aChooserMayTakeFewerInItsOwnOrderAndIsAskedEvenForAll() {
    Sampler even =
        Sampler.choosing(
            "even, backwards",
            (edges, _, _) ->
                IntStream.iterate(edges.count() - 1, edge -> edge >= 0, edge -> edge - 1)
                    .filter(edge -> edges.source(edge) % 2 == 0)
                    .toArray());
    assertThat(layers(Pipelines.seeds(4, 3, 0), TinyGraphs.star(), even, -1))
        .containsExactly(List.of("2>3", "0>3"));
  }

  @Test
  void aChooserNeverSeesHeldOutLinksOrTheFuture(@TempDir Path folder) {
    HandMade links =
        new HandMade()
            .nodes("", 6)
            .edge("", 1, 0, 5)
            .edge("", 2, 0, 3)
            .edge("", 3, 0, 20)
            .edge("", 4, 0, 1)
            .item(HandMade.TRAIN, "", 5, 0)
            .column(HandMade.TRAIN, "", "timestamp", 10)
            .item(HandMade.TEST, "", 4, 0)
            .column(HandMade.TEST, "", "timestamp", 1);
    List<Neighbors> shown = new ArrayList<>();
    Sampler watching =
        Sampler.choosing(
            "none",
            (edges, _, _) -> {
              shown.add(edges);
              return new int[0];
            });
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      layers(Items.of(data.task().train()).epoch(0), data.graph(), watching, 9);
      Neighbors edges = shown.getFirst();
      assertThat(shown).hasSize(1);
      assertThat(IntStream.range(0, edges.count()).map(edges::source)).containsExactly(2, 1);
      assertThat(edges.getLong("timestamp", 0)).isEqualTo(3);
    }
  }

  @Test
  void badPicksAreRefusedByName() {
    assertRefused(new int[] {3}, "the edge 3", "0..2");
    assertRefused(new int[] {-1}, "the edge -1", "0..2");
    assertRefused(new int[] {0, 1, 2}, "3 edges", "at most 2");
    assertRefused(new int[] {1, 1}, "the edge 1 twice", "withReplacement()");
    assertRefused(null, "null", "at most 2");
  }

  private static void assertRefused(int[] picks, String... words) {
    Sampler faulty = Sampler.choosing("faulty", (_, _, _) -> picks);
    try (LeakCheck _ = LeakCheck.start()) {
      assertThatThrownBy(() -> layers(Pipelines.seeds(3), TinyGraphs.star(), faulty, 2))
          .isInstanceOf(StageException.class)
          .hasMessageContainingAll("sampleNeighbors", "\"faulty\"", "into 3")
          .hasMessageContainingAll(words);
    }
  }

  @Test
  void withReplacementAChooserMayRepeatUpToTheFanout() {
    Sampler zeros = Sampler.choosing("zeros", (_, most, _) -> new int[most]).withReplacement();
    assertThat(layers(Pipelines.seeds(0, 4), TinyGraphs.star(), zeros, 3))
        .containsExactly(List.of("3>0", "3>0", "3>0"));
  }

  @Test
  void anInducedSubgraphHasTheEdgesThatTheChooserLeftToo() {
    Graph graph = Graph.of(3, new int[] {1, 1, 2, 0}, new int[] {0, 0, 0, 1});
    Flux<SampledBatch> induced =
        Pipelines.seeds(0)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(1), FIRST))
            .transform(Stages.inducedSubgraph(graph, Sampler.choosing("x", (_, _, _) -> null)));
    assertThat(Pipelines.firstList(induced, Pipelines::layers))
        .containsExactly(List.of("1>0", "1>0", "0>1"));
  }

  @Test
  void settingsThatAChooserWouldIgnoreAreRefused() {
    assertThatThrownBy(() -> FIRST.weightedBy("weight")).hasMessageContaining("\"first\"");
    assertThatThrownBy(() -> FIRST.temporal(Temporal.before("t").mostRecent()))
        .hasMessageContaining("mostRecent");
    assertThatThrownBy(FIRST::layerDependency).hasMessageContaining("LABOR");
    assertThat(FIRST.disjoint()).hasToString("choosing first disjoint");
  }

  @Test
  void theLatestEdgesRefuseEveryWayOfDrawing() {
    Sampler uniform = Sampler.uniform();
    for (Sampler drawn :
        List.of(Sampler.labor(), uniform.withReplacement(), uniform.weightedBy("weight"))) {
      assertThatThrownBy(() -> drawn.temporal(Temporal.before("t").mostRecent()))
          .hasMessageContaining("leave out LABOR, replacement and weights");
    }
  }
}
