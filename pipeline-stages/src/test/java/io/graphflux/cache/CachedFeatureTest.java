package io.graphflux.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class CachedFeatureTest {
  private static final FeatureKey KEY = FeatureKey.node("feat");

  static List<CachePolicy> policies() {
    return List.of(
        CachePolicy.lru(), CachePolicy.lookahead(), CachePolicy.hotNodes(TinyGraphs.star(), ""));
  }

  @ParameterizedTest
  @MethodSource("policies")
  void aCacheSmallerThanARequestReturnsEveryRow(CachePolicy policy) {
    for (int capacity : new int[] {0, 1, 2}) {
      try (CachedFeature cache = cache(table(5), capacity, policy)) {
        assertThat(cache.capacity()).isEqualTo(capacity);
        for (int round = 0; round < 2; round++) {
          assertThat(read(cache, 4, 0, 3, 0, 1)).containsExactly(4, 40, 0, 0, 3, 30, 0, 0, 1, 10);
        }
        assertThat(cache.hits() + cache.misses()).isEqualTo(10);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("policies")
  void anUpdateIsSeenThroughStackedCachesAndAnotherWidthIsRefused(CachePolicy policy) {
    Feature table = table(5);
    try (CachedFeature inner = cache(table, 4, policy);
        CachedFeature outer = cache(inner, 2, policy)) {
      assertThat(read(outer, 1)).containsExactly(1, 10);
      outer.update(Tensor.of(1), Tensor.ofRows(new float[] {7, 7}));
      assertThatThrownBy(() -> outer.update(Tensor.of(1), Tensor.ofRows(new float[] {1, 2, 3})))
          .hasMessageContaining("[1 x 2]");
      assertThatThrownBy(() -> outer.update(Tensor.of(5), Tensor.ofRows(new float[2])))
          .hasMessageContaining("0..4");
      for (Feature level : List.of(outer, inner, table)) {
        assertThat(read(level, 1)).containsExactly(7, 7);
      }
    }
  }

  @Test
  void lruEvictsTheLeastRecentlyReadRow() {
    // After 0 is read twice, a scan pushes it out.
    int[] reads = {0, 0, 1, 2, 3, 4, 0};
    assertThat(misses(CachePolicy.lru(), reads)).isEqualTo(6);

    assertThat(misses(CachePolicy.lru(), 0, 1, 2, 0, 3, 0, 1)).isEqualTo(5);
  }

  @Test
  void theHotSetIsLoadedAtTheStartAndStays() {
    Graph graph = Graph.of(5, new int[] {4, 4, 4, 2, 2, 0}, new int[] {0, 1, 2, 0, 1, 1});
    try (CachedFeature cache = cache(table(5), 2, CachePolicy.hotNodes(graph, ""))) {
      assertThat(cache.missRate()).isZero();
      assertThat(read(cache, 0, 1, 3)).hasSize(6);
      assertThat(read(cache, 4, 2)).containsExactly(4, 40, 2, 20);
      assertThat(cache.missRate()).isEqualTo(0.6);
    }
  }

  @ParameterizedTest
  @MethodSource("policies")
  void aReadNeverSeesARowOlderThanAFinishedUpdate(CachePolicy policy) {
    try (CachedFeature cache = cache(table(64), 16, policy)) {
      List<CompletableFuture<Void>> threads =
          IntStream.range(0, 4)
              .mapToObj(
                  thread ->
                      CompletableFuture.runAsync(
                          () -> exercise(cache, thread), Thread.ofPlatform()::start))
              .toList();
      threads.forEach(CompletableFuture::join);
      assertThat(cache.hits()).isPositive();
    }
  }

  @Test
  void aRowThatIsReplacedWhileItIsCopiedIsNeverTorn() {
    int columns = 16_384;
    float[][] rows = new float[12][columns];
    IntStream.range(0, rows.length).forEach(id -> Arrays.fill(rows[id], (float) id));
    try (CachedFeature cache = cache(Feature.of(Tensor.ofRows(rows)), 6, CachePolicy.lru())) {
      IntConsumer reader =
          thread -> {
            Tensor out = Tensor.zeros(DataType.FLOAT32, 1, columns);
            for (int id : new SplittableRandom(thread).ints(3000, 0, rows.length).toArray()) {
              cache.read(Tensor.of(id), out);
              assertThat(Arrays.mismatch(out.toFloatArray(), rows[id])).isNegative();
            }
          };
      IntStream.range(0, 8)
          .mapToObj(
              thread ->
                  CompletableFuture.runAsync(
                      () -> reader.accept(thread), Thread.ofPlatform()::start))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(cache.hits()).isPositive();
    }
  }

  @Test
  void aWholeTableAndAWholeHotSetFitAndIdsInAPatternNearlyDo() {
    int[] all = IntStream.range(0, 20_001).toArray();
    int[] some = IntStream.range(0, 2500).map(i -> 8 * i).toArray();
    try (CachedFeature whole = cache(table(all.length), all.length, CachePolicy.lru());
        CachedFeature roomy = cache(table(all.length), 2 * some.length, CachePolicy.lru());
        CachedFeature hot =
            cache(
                table(all.length),
                some.length,
                CachePolicy.hotNodes(Graph.of(all.length, some, new int[some.length]), ""))) {
      assertThat(read(whole, all)).isEqualTo(read(whole, all));
      assertThat(whole.misses()).isEqualTo(all.length);
      assertThat(read(roomy, some)).isEqualTo(read(roomy, some)).isEqualTo(read(hot, some));
      assertThat(roomy.misses()).isBetween(2500L, 2525L);
      assertThat(hot.misses()).isZero();
    }
  }

  @Test
  void lookaheadMissesLeastAndChangesNoBatch() {
    Map<String, Double> rates = new HashMap<>();
    try (LeakCheck _ = LeakCheck.start();
        Dataset data = CommunityGraph.of(2000).generate()) {
      List<Integer> expected = epoch(data, data.features().get(KEY), batches -> batches, 0);
      for (CachePolicy policy : List.of(CachePolicy.lru(), CachePolicy.lookahead())) {
        try (CachedFeature cache = cache(data.features().get(KEY), 400, policy)) {
          Stage<SampledBatch, SampledBatch> scout =
              policy.toString().equals("lookahead") ? cache.lookahead("", 16) : batches -> batches;
          assertThat(epoch(data, cache, scout, 0)).isEqualTo(expected);
          rates.put(policy.toString(), cache.missRate());
          assertThat(epoch(data, cache, scout, 4)).isEqualTo(expected);
          try (Batches<MiniBatch> cancelled =
              Batches.of(pipeline(data, cache, scout).transform(Stages.prefetch(3)))) {
            assertThat(cancelled.iterator().next().seedCount()).isEqualTo(16);
          }
        }
      }
    }
    assertThat(rates.get("lookahead")).isLessThan(0.8 * rates.get("lru"));
  }

  @Test
  void lookaheadsSampleOnceShareOneDelayAndLoseNothing() {
    List<Long> made = new ArrayList<>();
    Flux<SampledBatch> sampled =
        Items.of(ItemSet.of(0, 1, 2, 3, 4, 0, 9))
            .batches(1)
            .epoch(0)
            .transform(Stages.<SeedBatch>inSubgraph(TinyGraphs.star()))
            .doOnNext(batch -> made.add(batch.position().index()));
    try (LeakCheck _ = LeakCheck.start();
        CachedFeature first = cache(table(5), 2, CachePolicy.lookahead());
        CachedFeature second = cache(table(5), 2, CachePolicy.lookahead())) {
      Flux<SampledBatch> ahead =
          sampled.transform(first.lookahead("", 3)).transform(second.lookahead("", 2));
      StepVerifier.create(Batches.scoped(ahead).map(batch -> batch.position().index()), 1)
          .expectNext(0L)
          .then(() -> assertThat(made).containsExactly(0L, 1L, 2L, 3L))
          .thenRequest(9)
          .expectNext(1L, 2L, 3L, 4L, 5L)
          .verifyErrorMatches(error -> error.getMessage().contains("seed id 9"));
      assertThat(made).hasSize(6);

      List<Long> dropped = new ArrayList<>();
      ahead
          .take(1)
          .doOnDiscard(SampledBatch.class, batch -> dropped.add(batch.position().index()))
          .blockLast()
          .close();
      assertThat(dropped).containsExactlyInAnyOrder(1L, 2L, 3L);
    }
  }

  @Test
  void misuseIsRefused() {
    assertThatThrownBy(() -> CachedFeature.of(table(5), -1)).hasMessageContaining("-1");
    CachedFeature cache = CachedFeature.of(table(5), Long.MAX_VALUE);
    assertThat(cache.capacity()).isEqualTo(5);
    assertThatThrownBy(() -> cache.lookahead("", 4))
        .hasMessageContaining("CachePolicy.lookahead()");
    assertThatThrownBy(() -> cache.read(Tensor.of(-1), Tensor.ofRows(new float[2])))
        .hasMessageContainingAll("-1", "0..4");
    cache.close();
    assertThatThrownBy(() -> read(cache, 0)).isInstanceOf(IllegalStateException.class);
  }

  /**
   * Each thread owns a quarter of the rows, and reads the others' too, to race with their updates.
   */
  private static void exercise(Feature cache, int thread) {
    SplittableRandom random = new SplittableRandom(thread);
    for (int version = 0; version < 100; version++) {
      int own = 4 * random.nextInt(16) + thread;
      cache.update(Tensor.of(own), Tensor.ofRows(new float[] {own, version}));
      int[] ids = IntStream.concat(IntStream.of(own), random.ints(20, 0, 64)).toArray();
      float[] rows = read(cache, ids);
      assertThat(rows[1]).isEqualTo((float) version);
      assertThat(IntStream.range(0, ids.length).map(i -> (int) rows[2 * i]).toArray())
          .isEqualTo(ids);
    }
  }

  private static List<Integer> epoch(
      Dataset data, Feature feature, Stage<SampledBatch, SampledBatch> scout, int depth) {
    Flux<MiniBatch> batches = pipeline(data, feature, scout);
    return (depth == 0 ? batches : batches.transform(Stages.prefetch(depth)))
        .map(
            batch -> {
              try (batch) {
                return Arrays.hashCode(batch.nodeFeature("feat").toFloatArray());
              }
            })
        .collectList()
        .block();
  }

  private static Flux<MiniBatch> pipeline(
      Dataset data, Feature feature, Stage<SampledBatch, SampledBatch> scout) {
    return Items.of(data.task().train())
        .shuffle(1)
        .batches(16)
        .epoch(0)
        .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3)))
        .transform(scout)
        .transform(Stages.fetchFeatures(FeatureStore.empty().with(KEY, feature), "feat"));
  }

  private static long misses(CachePolicy policy, int... reads) {
    try (CachedFeature cache = cache(table(5), 3, policy)) {
      IntStream.of(reads).forEach(id -> assertThat(read(cache, id)).containsExactly(id, 10 * id));
      return cache.misses();
    }
  }

  private static CachedFeature cache(Feature source, int rows, CachePolicy policy) {
    return CachedFeature.of(source, CachedFeature.bytesFor(source, rows, policy), policy);
  }

  private static Feature table(int rows) {
    return Feature.of(
        Tensor.ofRows(
            IntStream.range(0, rows)
                .mapToObj(i -> new float[] {i, 10 * i})
                .toArray(float[][]::new)));
  }

  private static float[] read(Feature feature, int... ids) {
    return FeatureStore.empty().with(KEY, feature).read(KEY, ids).toFloatArray();
  }
}
