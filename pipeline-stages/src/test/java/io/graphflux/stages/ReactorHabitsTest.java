package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.pipeline.StageException;
import io.graphflux.testing.Gate;
import io.graphflux.testing.LeakCheck;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.context.Context;

/** What users of Reactor do without a thought. */
@Timeout(60)
class ReactorHabitsTest {
  private static final Stage<SeedBatch, SeedBatch> PASS = Stage.of("pass", batch -> batch);

  private final Flux<SeedBatch> seeds = Items.of(ItemSet.range(6)).batches(1).epoch(0);
  private LeakCheck leaks;

  @BeforeEach
  void watch() {
    leaks = LeakCheck.start();
  }

  @AfterEach
  void nothingIsLeft() {
    leaks.close();
  }

  private static long index(Batch batch) {
    return batch.position().index();
  }

  private static Flux<Long> indexes(Flux<SeedBatch> pipeline) {
    return Batches.scoped(pipeline).map(ReactorHabitsTest::index);
  }

  /** A letter is a step: {@code s} a stage, {@code p} a prefetch and {@code m} the failing map. */
  @ParameterizedTest
  @ValueSource(
      strings = {"mp", "msp", "smp", "smsp", "spm", "spms", "spmp", "sm", "sms", "ms", "m"})
  void theJvmsOwnErrorsInAMapReachTheConsumer(String steps) {
    for (Error error :
        List.of(new OutOfMemoryError("planted"), new NoClassDefFoundError("planted"))) {
      Flux<SeedBatch> pipeline = seeds;
      for (String step : steps.split("", 0)) {
        pipeline =
            switch (step) {
              case "s" -> pipeline.transform(PASS);
              case "p" -> pipeline.transform(Stages.prefetch(2));
              default ->
                  pipeline.map(
                      batch -> {
                        if (index(batch) == 3) {
                          throw error;
                        }
                        return batch;
                      });
            };
      }
      Flux<SeedBatch> failing = pipeline;
      List<Long> seen = new ArrayList<>();

      assertThatThrownBy(() -> Pipelines.collect(failing, batch -> seen.add(index(batch))))
          .isSameAs(error);
      assertThat(seen).containsExactly(0L, 1L, 2L);
      assertThatThrownBy(Batches.consume(failing, _ -> {})::block).isSameAs(error);
    }
  }

  @Test
  void aLoopOnAThreadThatMustNotBlockThrows() {
    StepVerifier.create(
            Mono.fromCallable(
                    () -> Pipelines.first(seeds.transform(Stages.prefetch(2)), Batch::seedCount))
                .subscribeOn(Schedulers.single()))
        .verifyErrorMatches(error -> error.getMessage().contains("use Batches.consume"));
  }

  @Test
  void aUsersDiscardHookSeesEachDroppedBatchOnceAndOpen() {
    List<Long> dropped = new CopyOnWriteArrayList<>();
    Flux<SeedBatch> pipeline =
        seeds
            .filter(batch -> index(batch) % 2 == 0)
            .transform(PASS)
            .transform(PASS)
            .transform(Stages.prefetch(2))
            .doOnDiscard(SeedBatch.class, batch -> dropped.add(batch.seeds().getLong(0, 0)));

    StepVerifier.create(indexes(pipeline)).expectNext(0L, 2L, 4L).verifyComplete();
    assertThat(dropped).containsExactly(1L, 3L, 5L);
  }

  @Test
  void prefetchRunsOnTheChosenSchedulerAndHooksSeeIt() {
    Scheduler mine = Schedulers.newParallel("mine", 2);
    ThreadLocal<String> hooked = new ThreadLocal<>();
    Schedulers.onScheduleHook(
        "test",
        task ->
            () -> {
              hooked.set("hooked ");
              task.run();
              hooked.remove();
            });
    try {
      for (Prefetch settings : List.of(Prefetch.of(2), Prefetch.of(2).scheduler(mine))) {
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Stage<SeedBatch, SeedBatch> note =
            Stage.of(
                "note",
                batch -> {
                  threads.add(
                      hooked.get() + Thread.currentThread().getName().replaceAll("-\\d+", ""));
                  return batch;
                });
        Batches.consume(seeds.transform(note).transform(Stages.prefetch(settings)), _ -> {})
            .block();

        assertThat(threads)
            .containsExactly(
                settings.scheduler == null ? "hooked graphflux-worker" : "hooked mine");
      }
    } finally {
      Schedulers.resetOnScheduleHook("test");
      mine.dispose();
    }
    StepVerifier.create(indexes(seeds.transform(Stages.prefetch(Prefetch.of(2).scheduler(mine)))))
        .verifyError(RejectedExecutionException.class);
  }

  @Test
  void manyLoopsOnBoundedElasticDoNotStarveTheirWorkers() {
    int loops = Schedulers.DEFAULT_BOUNDED_ELASTIC_SIZE;
    try (Gate gate = new Gate()) {
      Mono<Integer> loop =
          Mono.fromCallable(
                  () -> {
                    gate.pass();
                    return Pipelines.first(seeds.transform(Stages.prefetch(2)), Batch::seedCount);
                  })
              .subscribeOn(Schedulers.boundedElastic());

      StepVerifier.create(Flux.range(0, loops).flatMap(_ -> loop, loops))
          .then(() -> gate.awaitArrivals(loops))
          .then(gate::close)
          .expectNextCount(loops)
          .verifyComplete();
    }
  }

  @RepeatedTest(2)
  void virtualTimePasses() {
    StepVerifier.withVirtualTime(
            () ->
                Batches.scoped(
                    seeds
                        .delayElements(Duration.ofHours(1))
                        .transform(PASS)
                        .transform(Stages.prefetch(2))))
        .expectSubscription()
        .expectNoEvent(Duration.ofHours(1))
        .expectNextCount(1)
        .thenAwait(Duration.ofHours(5))
        .expectNextCount(5)
        .verifyComplete();
    StepVerifier.create(indexes(seeds.transform(Stages.prefetch(2))))
        .expectNextCount(6)
        .verifyComplete();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStreamSkipsABadBatchAndGoesOn(boolean prefetch) {
    List<Long> skipped = new CopyOnWriteArrayList<>();
    Flux<SeedBatch> checked =
        seeds.transform(
            Stage.of(
                "check",
                batch -> {
                  assertThat(index(batch)).isNotIn(1L, 2L);
                  return batch;
                }));
    Flux<SeedBatch> pipeline =
        (prefetch ? checked.transform(Stages.prefetch(1)) : checked)
            .onErrorContinue(
                StageException.class,
                (error, batch) -> skipped.add(((Batch) batch).position().index()));

    assertThat(Pipelines.collect(pipeline, ReactorHabitsTest::index))
        .containsExactly(0L, 3L, 4L, 5L);
    assertThat(skipped).containsExactly(1L, 2L);
  }

  @Test
  void monosRunAtOnceAndLeaveInOrder() {
    Stage<SeedBatch, SeedBatch> slow =
        Stage.async(
            "slow",
            batch ->
                Mono.delay(Duration.ofHours(6 - index(batch)))
                    .thenReturn(batch)
                    .filter(_ -> index(batch) != 4));

    StepVerifier.withVirtualTime(
            () ->
                indexes(
                    seeds.transform(slow).transform(Stages.prefetch(Prefetch.of(6).workers(6)))))
        .expectSubscription()
        .expectNoEvent(Duration.ofHours(6))
        .expectNext(0L, 1L, 2L, 3L, 5L)
        .verifyComplete();
  }

  @Test
  void aMonoIsCancelledWithItsPipelineAndItsFailureNamesTheStage() {
    AtomicInteger cancelled = new AtomicInteger();
    Stage<SeedBatch, SeedBatch> never =
        Stage.async("never", _ -> Mono.<SeedBatch>never().doOnCancel(cancelled::incrementAndGet));

    StepVerifier.create(seeds.transform(never))
        .then(() -> assertThat(cancelled).hasValue(0))
        .thenCancel()
        .verify();
    assertThat(cancelled).hasValue(1);
    StepVerifier.create(
            seeds.transform(Stage.async("ask", _ -> Mono.error(new IOException("down")))))
        .verifyErrorMessage("ask (epoch 0, batch 0): down");
  }

  @Test
  void aHungFetchDoesNotHideATimeout() {
    try (Gate gate = new Gate()) {
      Flux<SeedBatch> hung = seeds.transform(gate.stage()).transform(Stages.prefetch(2));

      StepVerifier.create(Batches.scoped(hung.timeout(Duration.ofMillis(100))))
          .expectError(TimeoutException.class)
          .verify(Duration.ofSeconds(20));
    }
  }

  @Test
  void unboundedDemandMakesOneBatchAtATimeOnAnyThread() {
    AtomicInteger made = new AtomicInteger();
    Flux<SeedBatch> pipeline =
        seeds
            .doOnNext(_ -> made.incrementAndGet())
            .transform(Stage.blocking("wait", batch -> batch))
            .subscribeOn(Schedulers.parallel());

    Batches.consume(pipeline, batch -> assertThat(made).hasValue((int) index(batch) + 1)).block();
    assertThat(made).hasValue(6);
  }

  @Test
  void theJvmsOwnErrorsGetPastOperatorsWithAQueue() {
    Error error = new NoClassDefFoundError("planted");
    List<UnaryOperator<Flux<SeedBatch>>> operators =
        List.of(
            batches -> batches.flatMap(batch -> Mono.just(batch).hide()),
            batches -> batches.mergeWith(Flux.empty()),
            batches -> batches.zipWith(Flux.range(0, 6), (batch, _) -> batch),
            batches -> batches.limitRate(2),
            batches -> batches.flatMapIterable(List::of),
            batches -> batches.groupBy(batch -> index(batch) % 2).flatMap(group -> group),
            Flux::onBackpressureBuffer,
            Flux::share);
    for (UnaryOperator<Flux<SeedBatch>> operator : operators) {
      for (Stage<SeedBatch, SeedBatch> before : List.of(PASS, Stages.<SeedBatch>prefetch(2))) {
        Flux<SeedBatch> failing =
            seeds
                .transform(before)
                .transform(operator)
                .map(
                    batch -> {
                      if (index(batch) == 3) {
                        throw error;
                      }
                      return batch;
                    });

        for (Flux<SeedBatch> pipeline :
            List.of(failing, failing.transform(PASS), failing.transform(Stages.prefetch(2)))) {
          assertThatThrownBy(() -> Pipelines.collect(pipeline, Batch::seedCount)).isSameAs(error);
          assertThatThrownBy(Batches.consume(pipeline, _ -> {})::block).isSameAs(error);
        }
      }
    }
  }

  @Test
  void aMonoMayDiscardItsOwnBatchAndStillAnswerWithIt() {
    List<Function<SeedBatch, Mono<SeedBatch>>> steps =
        List.of(
            batch -> Mono.just(batch).defaultIfEmpty(batch),
            batch -> Mono.just(batch).filter(_ -> false).switchIfEmpty(Mono.just(batch)),
            batch -> Mono.error(new IOException("down")).thenReturn(batch).onErrorReturn(batch),
            batch ->
                Mono.never().thenReturn(batch).timeout(Duration.ofMillis(1), Mono.just(batch)));
    for (Function<SeedBatch, Mono<SeedBatch>> step : steps) {
      assertThat(
              Pipelines.collect(
                  seeds.transform(Stage.async("ask", step)), batch -> batch.seeds().getLong(0, 0)))
          .containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
    }
  }

  @Test
  void anInnerPublisherWithNoContextClosesNothing() {
    Flux<SeedBatch> pipeline =
        seeds.concatMap(
            batch ->
                Mono.just(batch)
                    .filter(_ -> false)
                    .defaultIfEmpty(batch)
                    .contextWrite(_ -> Context.empty()));

    assertThat(Pipelines.collect(pipeline, batch -> batch.seeds().getLong(0, 0)))
        .containsExactly(0L, 1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void aBatchThatIsCollectedInsideAScopeIsNoLeak() {
    Flux<Long> dropping =
        seeds
            .map(ReactorHabitsTest::index)
            .delayElements(Duration.ofMillis(20))
            .doOnNext(_ -> System.gc());

    StepVerifier.create(Batches.scoped(dropping)).expectNextCount(6).verifyComplete();
  }
}
