package io.graphflux.items;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class ItemStreamTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Graph graph = TinyGraphs.random(100, 3000, 1);
  private final FeatureStore features = TinyGraphs.features(graph);

  private static Flux<List<Integer>> seeds(Flux<? extends Batch> batches) {
    return Batches.scoped(batches).map(batch -> Pipelines.ints(batch.seeds()));
  }

  private Flux<MiniBatch> serve(Flux<Integer> requests) {
    Sampler same = Sampler.uniform().sameInEveryBatch();
    Flux<MiniBatch> batches =
        Items.ofNodes("", requests)
            .batches(256, Duration.ofMillis(5))
            .epoch(0)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(10, 10), same))
            .transform(Stages.fetchFeatures(features, "feat"))
            .transform(Stages.prefetch(2));
    return batches;
  }

  private List<Snapshot> sampled(Flux<SeedBatch> seeds, Sampler sampler) {
    return Pipelines.collect(
        seeds.transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3), sampler)),
        Snapshot::of);
  }

  @Test
  void aStreamGivesTheBatchesOfTheSameItemsInASet() {
    assertThat(
            sampled(
                Items.ofNodes("", Flux.range(0, 50)).seed(4).batches(16).epoch(2),
                Sampler.uniform()))
        .hasSize(4)
        .isEqualTo(
            sampled(Items.of(ItemSet.range(50)).seed(4).batches(16).epoch(2), Sampler.uniform()));
  }

  @Test
  void eachBatchOfEachEpochDrawsAnew() {
    ItemStream<Integer> same = Items.ofNodes("", Flux.just(7).repeat(9)).batches(1);
    for (Sampler sampler : List.of(Sampler.uniform(), Sampler.labor())) {
      assertThat(sampled(same.epoch(0).concatWith(same.epoch(1)), sampler))
          .hasSize(20)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void aHotEndlessSourceIsCutBySizeOrTime() {
    Sinks.Many<Integer> requests = Sinks.many().unicast().onBackpressureBuffer();
    try (LeakCheck _ = LeakCheck.start()) {
      StepVerifier.withVirtualTime(() -> seeds(serve(requests.asFlux())))
          .then(() -> IntStream.range(0, 258).forEach(id -> requests.tryEmitNext(id % 100)))
          .assertNext(ids -> assertThat(ids).hasSize(256))
          .expectNoEvent(Duration.ofMillis(4))
          .thenAwait(Duration.ofMillis(1))
          .expectNext(List.of(56, 57))
          .expectNoEvent(Duration.ofHours(1))
          .thenCancel()
          .verify(PATIENCE);
    }
    assertThat(requests.currentSubscriberCount()).isZero();
  }

  @Test
  void timeAloneMayCutEvenASourceThatBlocksOnAThreadOfItsOwn() {
    Flux<Integer> taken =
        Flux.just(7)
            .concatWith(Mono.fromRunnable(() -> LockSupport.parkNanos(2 * PATIENCE.toNanos())))
            .subscribeOn(Schedulers.boundedElastic());
    StepVerifier.create(
            seeds(
                Items.ofNodes("", taken).batches(Integer.MAX_VALUE, Duration.ofMillis(5)).epoch(0)))
        .expectNext(List.of(7))
        .thenCancel()
        .verify(PATIENCE);
  }

  @Test
  void aSlowConsumerIsNotOverrunByTheClock() {
    StepVerifier.withVirtualTime(
            () ->
                seeds(
                    Items.ofNodes("", Flux.range(0, 3).delayElements(Duration.ofSeconds(1)))
                        .batches(5, Duration.ofMillis(1))
                        .epoch(0)),
            1)
        .thenAwait(Duration.ofMillis(1001))
        .expectNext(List.of(0))
        .thenAwait(Duration.ofHours(1))
        .thenRequest(1)
        .expectNext(List.of(1, 2))
        .expectComplete()
        .verify(PATIENCE);
  }

  @Test
  void noValueIsLostOrReorderedWhenTheClockRacesTheSource() {
    Flux<Integer> values = Flux.range(0, 100_000).publishOn(Schedulers.boundedElastic(), 7);
    Flux<SeedBatch> batches =
        Items.ofNodes("", values)
            .batches(50, Duration.ofNanos(20_000))
            .epoch(0)
            .transform(Stages.prefetch(2));
    assertThat(seeds(batches).flatMapIterable(ids -> ids).collectList().block(PATIENCE))
        .isEqualTo(IntStream.range(0, 100_000).boxed().toList());
  }

  @Test
  void noValueIsLeftWaitingWhenTheSourceFallsSilent() {
    SplittableRandom random = new SplittableRandom(1);
    Sinks.Many<Integer> requests = Sinks.many().unicast().onBackpressureBuffer();
    Flux<SeedBatch> batches =
        Items.ofNodes("", requests.asFlux()).batches(4, Duration.ofNanos(5000)).epoch(0);
    assertTimeoutPreemptively(
        PATIENCE,
        () -> {
          try (Batches<SeedBatch> loop = Batches.of(batches.transform(Stages.prefetch(2)))) {
            Iterator<SeedBatch> answers = loop.iterator();
            for (int round = 0; round < 3000; round++) {
              int open = random.nextInt(1, 24);
              IntStream.range(0, open).forEach(requests::tryEmitNext);
              while (open > 0) {
                open -= answers.next().seedCount();
              }
              assertThat(open).isZero();
            }
          }
        });
  }

  @Test
  void whatCameBeforeAnErrorIsDelivered() {
    ItemStream<Integer> failing =
        Items.ofNodes("", Flux.range(0, 3).concatWith(Flux.error(new IllegalStateException("x"))));
    for (ItemStream<Integer> cut : List.of(failing.batches(2), failing.batches(2, PATIENCE))) {
      StepVerifier.create(seeds(cut.epoch(0)), 1)
          .expectNext(List.of(0, 1))
          .thenRequest(1)
          .expectNext(List.of(2))
          .expectErrorMessage("x")
          .verify(PATIENCE);
    }
  }

  @Test
  void linksAreCopiedAndChecked() {
    int[] reused = new int[2];
    Flux<int[]> links =
        Flux.range(1, 2)
            .map(
                id -> {
                  reused[0] = id;
                  return reused;
                });
    StepVerifier.create(
            seeds(Items.ofLinks("", links.concatWithValues(new int[4])).batches(2).epoch(0)))
        .expectNext(List.of(1, 0, 2, 0))
        .expectErrorSatisfies(
            error ->
                assertThat(error)
                    .isInstanceOf(StageException.class)
                    .hasMessageContainingAll("batch 1", "4 ids"))
        .verify(PATIENCE);
  }

  @Test
  void valuesWithTimesSeeOnlyTheirPast() {
    Graph timed =
        Graph.builder()
            .nodes("", 4)
            .edges("", new int[] {1, 2, 3}, new int[3])
            .edgeAttribute("", "timestamp", Tensor.ofLongs(5, 10, 15))
            .build();
    Flux<SeedBatch> questions =
        Items.of(
                Flux.just(7L, 20L),
                times -> ItemSet.of(0).withColumn("timestamp", Tensor.ofLongs(times.getFirst())))
            .batches(1)
            .epoch(0);
    assertThat(
            Pipelines.collect(
                questions.transform(Stages.inSubgraph(timed)),
                batch -> Pipelines.layers(batch).getFirst()))
        .containsExactly(List.of("1>0"), List.of("1>0", "2>0", "3>0"));

    ItemSet served =
        ItemSet.of(0)
            .withColumn("timestamp", Tensor.ofLongs(7))
            .with(Visibility.all())
            .withTimes(Temporal.before("timestamp"));
    assertThat(
            Pipelines.firstList(
                Items.of(served).epoch(0).transform(Stages.inSubgraph(timed)), Pipelines::layers))
        .containsExactly(List.of("1>0"));
  }

  @Test
  void aBatchWithAnUnknownIdCanBeSkipped() {
    Flux<List<Integer>> answers =
        seeds(
            Items.ofNodes("", Flux.just(1, 100, 2))
                .batches(1)
                .epoch(0)
                .transform(Stages.inSubgraph(graph))
                .onErrorContinue(StageException.class, (_, _) -> {}));
    StepVerifier.create(answers).expectNext(List.of(1), List.of(2)).verifyComplete();
  }

  @Test
  void badSettingsAreRefused() {
    ItemStream<Integer> stream = Items.ofNodes("", Flux.never());
    assertThatThrownBy(() -> stream.batches(0)).hasMessageContaining("batch size is 0");
    assertThatThrownBy(() -> stream.batches(1, Duration.ZERO)).hasMessageContaining("PT0S");
    assertThatThrownBy(() -> stream.epoch(-1)).hasMessageContaining("-1");
  }
}
