package io.graphflux.stages;

import static io.graphflux.fixtures.Pipelines.collect;
import static io.graphflux.fixtures.Pipelines.ints;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.fixtures.HostLimit;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.pipeline.StageException;
import io.graphflux.testing.LeakCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class PrefetchTest {
  private final AtomicInteger started = new AtomicInteger();
  private LeakCheck leaks;

  @BeforeEach
  void watch() {
    leaks = LeakCheck.start();
  }

  @AfterEach
  void nothingIsLeft() {
    leaks.close();
  }

  private Flux<SeedBatch> counted(int items, Consumer<SeedBatch> work) {
    return Items.of(ItemSet.range(items))
        .batches(2)
        .epoch(0)
        .transform(
            Stage.of(
                "count",
                batch -> {
                  started.incrementAndGet();
                  work.accept(batch);
                  return batch;
                }));
  }

  private static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime()).isLessThan(deadline);
      LockSupport.parkNanos(200_000);
    }
  }

  private void assertSettlesAt(int count) {
    await(() -> started.get() >= count);
    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    assertThat(started).hasValue(count);
  }

  @Test
  void withoutPrefetchEachRequestMakesOneBatchOnTheCallersThread() {
    Thread caller = Thread.currentThread();
    StepVerifier.create(counted(4, _ -> assertThat(Thread.currentThread()).isSameAs(caller)), 0)
        .then(() -> assertThat(started).hasValue(0))
        .thenRequest(1)
        .consumeNextWith(Batch::close)
        .then(() -> assertThat(started).hasValue(1))
        .thenCancel()
        .verify();
  }

  @Test
  void batchesKeepTheirOrderWhenTheFirstIsSlow() {
    Flux<SeedBatch> pipeline =
        counted(10, batch -> await(() -> batch.position().index() > 0 || started.get() >= 4));
    assertThat(
            collect(
                pipeline.transform(Stages.prefetch(Prefetch.of(4).workers(4))),
                batch -> ints(batch.seeds())))
        .containsExactly(List.of(0, 1), List.of(2, 3), List.of(4, 5), List.of(6, 7), List.of(8, 9));
  }

  @Test
  void theDepthBoundsAllStagesTogether() {
    Flux<SeedBatch> pipeline =
        counted(100, _ -> {})
            .transform(Stage.of("second", batch -> batch))
            .transform(Stages.prefetch(4));
    try (Batches<SeedBatch> batches = Batches.of(pipeline)) {
      Iterator<SeedBatch> loop = batches.iterator();
      assertSettlesAt(4);
      assertThat(loop.next().position().index()).isZero();
      assertSettlesAt(5);
    }
  }

  @ParameterizedTest
  @CsvSource({"4000000, 3", "3500000, 2", "10, 1"})
  void bytesBoundItToo(long maxBytes, int ahead) {
    // A batch then takes slabs of 1 MiB and 256 KiB.
    Device.cpu().trim();
    Flux<SeedBatch> pipeline =
        counted(20, batch -> batch.allocate(DataType.INT8, 1_000_000, 1))
            .transform(Stages.prefetch(Prefetch.of(8).maxBytes(maxBytes)));
    try (Batches<SeedBatch> batches = Batches.of(pipeline)) {
      Iterator<SeedBatch> loop = batches.iterator();
      assertSettlesAt(ahead);
      loop.forEachRemaining(_ -> {});
      assertThat(started).hasValue(10);
    }
  }

  @Test
  void byDefaultItTakesAQuarterOfTheLimit() {
    Flux<SeedBatch> pipeline =
        counted(200, batch -> batch.allocate(DataType.INT8, 8 << 20, 1))
            .transform(Stages.prefetch(Prefetch.of(50).workers(2)));
    try (HostLimit limit = new HostLimit(200 << 20);
        Batches<SeedBatch> batches = Batches.of(pipeline)) {
      Iterator<SeedBatch> loop = batches.iterator();
      assertSettlesAt((int) (limit.bytes() / 4 / ((8 << 20) + (256 << 10))));
      loop.forEachRemaining(_ -> {});
      assertThat(started).hasValue(100);
    }
  }

  @Test
  void aSlowSubscriberDoesNotHoldUpTheOnlyWorker() {
    Flux<SeedBatch> pipeline =
        counted(20, _ -> {}).transform(Stages.prefetch(Prefetch.of(3).workers(1)));
    StepVerifier.create(
            pipeline.map(
                batch -> {
                  try (batch) {
                    await(() -> started.get() >= Math.min(10, batch.position().index() + 4));
                    return batch.seedCount();
                  }
                }))
        .expectNextCount(10)
        .verifyComplete();
  }

  @Test
  void aFailureComesAfterTheBatchesBeforeIt() {
    List<Long> seen = new ArrayList<>();
    Flux<SeedBatch> pipeline =
        counted(100, batch -> assertThat(batch.position().index()).as("index").isNotEqualTo(3))
            .transform(Stages.prefetch(8));
    assertThatThrownBy(() -> collect(pipeline, batch -> seen.add(batch.position().index())))
        .isInstanceOf(StageException.class)
        .hasMessageStartingWith("count (epoch 0, batch 3): [index]");
    assertThat(seen).containsExactly(0L, 1L, 2L);
  }

  @Test
  void nothingOutlivesABreak() {
    long before = Device.cpu().memory().leased();
    for (int run = 0; run < 100; run++) {
      assertThat(
              Pipelines.first(
                  counted(1000, _ -> {}).transform(Stages.prefetch(4)), Batch::seedCount))
          .isEqualTo(2);
      assertThat(Device.cpu().memory().leased()).isEqualTo(before);
      assertThat(started.getAndSet(0)).isBetween(1, 5);
    }
  }

  @Test
  void theLoopClosesABatchWhenItTakesTheNext() {
    try (Batches<SeedBatch> batches = Batches.of(counted(4, _ -> {}))) {
      Iterator<SeedBatch> loop = batches.iterator();
      SeedBatch first = loop.next();
      assertThat(loop.hasNext()).isTrue();
      assertThat(ints(first.seeds())).containsExactly(0, 1);
      assertThat(ints(loop.next().seeds())).containsExactly(2, 3);
      assertThatThrownBy(() -> ints(first.seeds())).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(batches::iterator).hasMessageContaining("already iterated");
    }
  }

  @Test
  void batchesThatReactorDropsAreClosed() {
    List<SeedBatch> made = new CopyOnWriteArrayList<>();
    Flux<SeedBatch> pipeline =
        counted(20, made::add)
            .transform(Stages.prefetch(3))
            .filter(batch -> batch.position().index() % 2 == 0)
            .skip(1)
            .takeWhile(batch -> batch.position().index() < 6);

    assertThat(collect(pipeline, batch -> batch.position().index())).containsExactly(2L, 4L);
    // They are still reachable, so it was not the garbage collector.
    assertThat(made).hasSizeGreaterThan(6).noneMatch(batch -> BaseBatch.of(batch).lease().isOpen());
  }

  @Test
  void aStageMayNotCloseItsBatch() {
    StepVerifier.create(counted(4, Batch::close))
        .verifyErrorSatisfies(e -> assertThat(e).hasMessageContainingAll("count", "closed batch"));
  }
}
