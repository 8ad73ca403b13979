package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.StreamPosition;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class LiveGraphTest {
  private final Dataset data = timed(5);
  private final LiveGraph live = LiveGraph.over(data);

  /** One edge from alice to bob. */
  private static Dataset timed(long time) {
    Graph graph =
        Graph.builder()
            .nodes("", 2)
            .edges("", new int[] {0}, new int[] {1})
            .edgeAttribute("", "timestamp", Tensor.ofLongs(time))
            .edgeAttribute("", "weight", Tensor.ofFloats(1))
            .build();
    FeatureStore features =
        FeatureStore.of("feat", new float[][] {{1, 2}, {3, 4}})
            .with(FeatureKey.node("label"), Feature.of(Tensor.zeros(DataType.INT8, 2, 1)));
    return Dataset.builder("two", graph)
        .features(features)
        .nodeIds("", List.of("alice", "bob"))
        .build();
  }

  private static Update edge(long time) {
    return Update.edge("bob", "alice").with("timestamp", time).with("weight", 1);
  }

  private static List<Long> times(LiveGraph graph, int node) {
    Neighbors edges = graph.graph().inEdges(node);
    return IntStream.range(0, edges.count()).mapToObj(i -> edges.getLong("timestamp", i)).toList();
  }

  @AfterEach
  void close() {
    live.close();
    data.close();
  }

  @Test
  void anEarlierQuestionGetsTheLatestEdgesBeforeItsTime() {
    LongStream.rangeClosed(1, 10).forEach(time -> live.apply(edge(time)));
    ItemSet alice = ItemSet.of(0).withColumn("timestamp", Tensor.ofLongs(5));
    Sampler latest = Sampler.uniform().temporal(Temporal.before("timestamp").mostRecent());
    Flux<SampledBatch> batches =
        Items.of(alice)
            .epoch(0)
            .transform(Stages.sampleNeighbors(live.graph(), Fanouts.fromSeeds(2), latest));
    int[] ids =
        Pipelines.first(batches, batch -> batch.blocks().getFirst().edges().edgeIds().toIntArray());
    assertThat(
            FeatureRows.read(live.graph().attribute(FeatureKey.edge("timestamp")), ids)
                .toLongArray())
        .containsExactly(3, 4);
  }

  static Stream<Arguments> badUpdates() {
    Update dave = Update.node("dave");
    Update bare = Update.edge("bob", "alice");
    return Stream.of(
        Arguments.of(dave.with("feat", 1f), "\"feat\" has 1 values; give 2"),
        Arguments.of(dave.with("feat", 1f, Float.NaN), "has the value NaN"),
        Arguments.of(dave.with("feat", List.of(1, 1e39)), "finite numbers that fit float32"),
        Arguments.of(dave, "it has no \"feat\""),
        Arguments.of(dave.with("feat", 1f, 2f).with("age", 1), "no feature or attribute \"age\""),
        Arguments.of(dave.with("feat", 1f, 2f).ofType("user"), "no node type \"user\""),
        Arguments.of(Update.node("\ud800").with("feat", 1f, 2f), "cannot be stored"),
        Arguments.of(Update.node("bob").with("feat", 9f, 9f).with("label", 128), "fit int8"),
        Arguments.of(Update.edge("bob", "dave"), "no node has the id \"dave\""),
        Arguments.of(bare.with("weight", 1), "it has no \"timestamp\""),
        Arguments.of(bare.with("weight", 1).with("timestamp", 1.5f), "give whole numbers"),
        Arguments.of(bare.with("weight", -1).with("timestamp", 1), "a weight of 0 or more"),
        Arguments.of(Update.removal("bob", "alice"), "no such edge"),
        Arguments.of(Update.removal("alice", "bob").with("timestamp", 5), "leave out its values"),
        Arguments.of(Update.expiry(9).ofType(""), "holds for all types"));
  }

  @ParameterizedTest
  @MethodSource("badUpdates")
  void aBadUpdateIsRefusedByItsPlaceAndTheRestGoOn(Update bad, String reason) {
    StepVerifier.create(live.apply(Flux.just(bad.at("log", 7), edge(6).at("log", 8))))
        .assertNext(refused -> assertThat(refused.reason()).contains("offset 7 of \"log\"", reason))
        .verifyComplete();
    assertThat(live.position())
        .isEqualTo(new StreamPosition(1, Map.of("log", 9L), 6, Long.MIN_VALUE));
    assertThat(live.graph().nodeCount()).isEqualTo(2);
    assertThat(List.of(times(live, 0), times(live, 1))).containsExactly(List.of(6L), List.of(5L));
    assertThat(live.features().read(FeatureKey.node("feat"), 0, 1).toFloatArray())
        .containsExactly(1, 2, 3, 4);
  }

  @Test
  void aRecordIsNeverAppliedTwice() {
    live.apply(edge(6).at("log", 3));
    assertThatThrownBy(() -> live.apply(edge(6).at("log", 3)))
        .hasMessageContaining("replay the log from 4");
    live.apply(edge(7).at("other", 0));
    assertThat(times(live, 0)).containsExactly(6L, 7L);
  }

  @Test
  void aRefusedRecordIsNotReplayedOnALaterGraph() {
    Update early = Update.edge("dave", "bob").with("timestamp", 6).with("weight", 1).at("edges", 0);
    assertThatThrownBy(() -> live.apply(early)).hasMessageContaining("no node has the id");
    live.apply(Update.node("dave").with("feat", 5f, 6f).at("nodes", 0));
    assertThat(live.position())
        .isEqualTo(new StreamPosition(1, Map.of("edges", 1L, "nodes", 1L), 5, Long.MIN_VALUE));
  }

  @Test
  void aSaveReplacesOnlyTheStateThatItContinues(@TempDir Path folder) {
    live.apply(edge(6));
    live.saveTo(folder);
    try (LiveGraph fresh = LiveGraph.over(data);
        Dataset saved = Dataset.open(folder);
        LiveGraph restarted = LiveGraph.over(saved)) {
      fresh.apply(edge(6));
      assertThatThrownBy(() -> fresh.saveTo(folder)).hasMessageContaining("another live graph");
      restarted.apply(edge(7));
      assertThat(restarted.saveTo(folder).updates()).isEqualTo(2);
      assertThatThrownBy(() -> live.saveTo(folder)).hasMessageContaining("holds 2 updates");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"01", " 1", "+1", "1.0"})
  void anotherSpellingOfANumberIsNoNewNode(String id) {
    try (Dataset numbered = Dataset.builder("numbered", data.graph()).build();
        LiveGraph own = LiveGraph.over(numbered)) {
      assertThatThrownBy(() -> own.apply(Update.node(id))).hasMessageContaining("are numbers");
    }
  }

  @Test
  void aTimeInSecondsAmongMillisecondsIsRefused() {
    try (Dataset milliseconds = timed(1_700_000_000_000L);
        LiveGraph own = LiveGraph.over(milliseconds)) {
      assertThatThrownBy(() -> own.apply(edge(1_700_000_001))).hasMessageContaining("same unit");
      own.apply(edge(900_000_000_000L));
      assertThat(times(own, 0)).containsExactly(900_000_000_000L);
    }
  }

  @Test
  void aNewNodeNeedsNoLabel() {
    live.apply(Update.node("dave").with("feat", 5f, 6f));
    assertThat(live.idOf("", live.nodeOf("", "dave"))).isEqualTo("dave");
    assertThat(live.features().read(FeatureKey.node("label"), 1, 2).toIntArray())
        .containsExactly(0, -1);
  }

  @Test
  void edgesExpireByAgeAlsoAfterARestart(@TempDir Path folder) {
    try (LiveGraph aging = LiveGraph.builder(data).expireAfter(10).build()) {
      aging.apply(edge(15));
      assertThat(times(aging, 1)).containsExactly(5L);
      aging.apply(edge(16));
      assertThat(times(aging, 1)).isEmpty();
      aging.apply(Update.removal("bob", "alice"));
      aging.saveTo(folder);
    }
    try (Dataset saved = Dataset.open(folder);
        LiveGraph again = LiveGraph.over(saved)) {
      assertThat(saved.graph().edgeCount()).isZero();
      assertThatThrownBy(() -> again.apply(edge(5))).hasMessageContaining("before 6 have expired");
      again.apply(edge(6));
      assertThat(times(again, 0)).containsExactly(6L);
    }
  }

  @Test
  void aTimeInAnotherUnitExpiresNothing() {
    try (Dataset seconds = timed(1_700_000_000);
        LiveGraph aging = LiveGraph.builder(seconds).expireAfter(3600).build()) {
      assertThatThrownBy(() -> aging.apply(edge(1_700_000_001_000L)))
          .hasMessageContaining("same unit");
      assertThatThrownBy(() -> aging.apply(edge(8_500_000_000L))).hasMessageContaining("same unit");
      assertThatThrownBy(() -> aging.apply(Update.expiry(1_700_000_001_000L)))
          .hasMessageContaining("same unit");
      assertThat(times(aging, 1)).hasSize(1);
    }
  }

  @Test
  void aFastWriterIsSlowedAndExpiredEdgesLeaveMemory() {
    try (LiveGraph small = LiveGraph.builder(data).expireAfter(99).unmergedBytes(10_000).build()) {
      AtomicLong ahead = new AtomicLong();
      Flux<Update> updates =
          Flux.range(0, 40_000)
              .doOnNext(
                  sent -> ahead.accumulateAndGet(sent - small.position().updates(), Math::max))
              .doOnNext(_ -> assertThat(small.unmergedBytes()).isLessThan(10_100))
              .map(sent -> edge(10 + sent));
      StepVerifier.create(small.apply(updates)).verifyComplete();
      assertThat(ahead.get()).isLessThanOrEqualTo(256);
      small.merge();
      Version last = small.versions.newest();
      assertThat(last.edges("").merged().rows().sources().rows()).isEqualTo(100);
      RowLog times = last.generation.tables.getFirst().log();
      assertThat(LongStream.range(0, 32_768).mapToObj(times::row)).containsOnlyNulls();
      assertThat(times(small, 0)).hasSize(100).startsWith(39_910L);
    }
  }

  @Test
  void aReaderDoesNotWaitForAWriter() throws Exception {
    synchronized (live.versions) {
      Supplier<Integer> read =
          () ->
              Pipelines.first(
                  Pipelines.seeds(1)
                      .transform(Stages.sampleNeighbors(live.graph(), Fanouts.fromSeeds(2)))
                      .transform(Stages.fetchFeatures(live.features(), "feat")),
                  batch -> batch.blocks().getFirst().edges().count());
      assertThat(CompletableFuture.supplyAsync(read).get(1, TimeUnit.MINUTES)).isEqualTo(1);
    }
  }

  @Test
  void onlyWhatALiveGraphSavedIsReplaced(@TempDir Path folder) {
    data.writeTo(folder);
    assertThatThrownBy(() -> live.saveTo(folder)).hasMessageContaining("no live graph saved");
  }

  @Test
  void newIdsAreSavedAsNumbersWhileAllAreSuch(@TempDir Path folder) {
    try (Dataset plain =
            Dataset.builder("plain", Graph.of(2, new int[] {0}, new int[] {1})).build();
        LiveGraph grown = LiveGraph.over(plain)) {
      Function<String, List<Object>> add =
          id -> {
            grown.apply(Update.node(id));
            grown.saveTo(folder);
            try (Dataset saved = Dataset.open(folder)) {
              return IntStream.range(1, saved.nodeIds().size())
                  .mapToObj(saved.nodeIds()::idOf)
                  .toList();
            }
          };
      assertThat(add.apply("2")).containsExactly(1L, 2L);
      assertThat(add.apply("-70")).containsExactly(1L, 2L, -70L);
      assertThat(add.apply("a1")).containsExactly("1", "2", "-70", "a1");
    }
  }

  @Test
  void heldOutLinksStayHiddenAsOnTheDataSet() {
    Graph graph = Graph.of(3, new int[] {0, 1}, new int[] {2, 2});
    try (Dataset links =
            Dataset.builder("links", graph)
                .task(
                    TaskSpec.of("links"),
                    Pipelines.links("", 0, 2),
                    ItemSet.of(),
                    Pipelines.links("", 1, 2))
                .build();
        LiveGraph grown = LiveGraph.over(links)) {
      grown.apply(Update.edge("2", "2"));
      assertThat(
              Pipelines.first(
                  Pipelines.seeds(2)
                      .transform(Stages.sampleNeighbors(grown.graph(), Fanouts.fromSeeds(-1))),
                  Pipelines::layers))
          .containsExactly(List.of("0>2", "2>2"));
    }
  }
}
