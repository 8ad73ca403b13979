package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.fixtures.HostLimit;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.testing.LeakCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reactor's operators drop batches without a word. None of them may exhaust memory. */
class DroppedBatchesTest {
  private static final int BATCH_BYTES = 256 << 10;
  private static final Duration PATIENCE = Duration.ofSeconds(Integer.getInteger("patience", 60));

  record Operator(String name, UnaryOperator<Flux<SeedBatch>> apply) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static Flux<SeedBatch> batches(int count) {
    return Items.of(ItemSet.range(count)).batches(1).epoch(0).transform(Stage.of("own", b -> b));
  }

  private static long index(Batch batch) {
    return batch.position().index();
  }

  /** These drop batches, and go on to the end of their source. */
  static List<Operator> dropping() {
    return List.of(
        new Operator("filter", all -> all.filter(batch -> index(batch) % 2 == 0)),
        new Operator("skip", all -> all.skip(200)),
        new Operator("count", all -> all.count().thenMany(Flux.empty())),
        new Operator("last", all -> all.last().flux()),
        new Operator("zip", all -> all.zipWith(Flux.range(0, 20_000), 4, (batch, _) -> batch)),
        new Operator("share", all -> all.publish(8).refCount()),
        new Operator("timeout", all -> all.timeout(PATIENCE)),
        new Operator("publishOn", all -> all.publishOn(Schedulers.parallel(), 8)),
        new Operator("subscribeOn", all -> all.subscribeOn(Schedulers.parallel())));
  }

  private static Operator randomOperator(SplittableRandom random) {
    int n = random.nextInt(12);
    Function<SeedBatch, SeedBatch> fail =
        batch -> {
          if (index(batch) == n) {
            throw n % 2 == 0 ? new IllegalStateException("planted") : sneak(n);
          }
          return batch;
        };
    List<Operator> all = new ArrayList<>(dropping());
    all.addAll(
        List.of(
            new Operator("skip " + n, flux -> flux.skip(n)),
            new Operator("take " + n, flux -> flux.take(n)),
            new Operator("takeWhile " + n, flux -> flux.takeWhile(batch -> index(batch) < n)),
            new Operator("takeLast " + n, flux -> flux.takeLast(n)),
            new Operator("share", Flux::share),
            new Operator("zip with a short one", flux -> flux.zipWith(batches(n), (own, _) -> own)),
            new Operator("buffer", flux -> flux.buffer(n + 1).map(List::getLast)),
            new Operator(
                "flatMap",
                flux -> flux.flatMap(b -> Mono.just(b).publishOn(Schedulers.parallel()))),
            new Operator("sample", flux -> flux.sample(Duration.ofMillis(1)).onErrorComplete()),
            new Operator(
                "short timeout",
                flux -> flux.timeout(Mono.never(), _ -> Mono.delay(Duration.ofNanos(50_000L * n)))),
            new Operator("retry", flux -> flux.retry(1)),
            new Operator("onErrorContinue", flux -> flux.onErrorContinue((_, _) -> {})),
            new Operator("failing stage " + n, flux -> flux.transform(Stage.of("failing", fail))),
            new Operator("failing map " + n, flux -> flux.map(b -> n % 2 == 0 ? fail.apply(b) : b)),
            new Operator("blocking stage", flux -> flux.transform(Stage.blocking("own", b -> b))),
            new Operator(
                "async stage",
                flux ->
                    flux.transform(
                        Stage.async(
                            "own",
                            b ->
                                Mono.delay(Duration.ofNanos(n))
                                    .thenReturn(b)
                                    .filter(_ -> index(b) != n))))));
    return all.get(random.nextInt(all.size()));
  }

  private static RuntimeException sneak(int n) {
    throw new NoClassDefFoundError("planted at " + n);
  }

  @Test
  void nothingStaysLeasedInsideATerminalScope() {
    Hooks.onErrorDropped(_ -> {});
    try {
      for (int seed = 0; seed < Integer.getInteger("seeds", 600); seed++) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Operator> chain = new ArrayList<>();
        random.ints(random.nextInt(5)).forEach(_ -> chain.add(randomOperator(random)));
        int depth = random.nextInt(1, 6);
        chain.add(
            random.nextInt(chain.size() + 1),
            new Operator("prefetch " + depth, flux -> flux.transform(Stages.prefetch(depth))));
        assertThatCode(
                () ->
                    assertTimeoutPreemptively(
                        PATIENCE, () -> runScoped(chain, random.nextInt(3), random.nextInt(1, 30))))
            .as("seed %d: %s", seed, chain)
            .doesNotThrowAnyException();
      }
    } finally {
      Hooks.resetOnErrorDropped();
    }
  }

  private static void runScoped(List<Operator> chain, int terminal, int wanted) {
    // Batches stay reachable, so that the garbage collector cannot help.
    Queue<SeedBatch> made = new ConcurrentLinkedQueue<>();
    Flux<SeedBatch> pipeline = batches(20).doOnNext(made::add);
    for (Operator operator : chain) {
      pipeline = operator.apply().apply(pipeline);
    }
    pipeline = pipeline.onErrorComplete();
    try (LeakCheck _ = LeakCheck.start()) {
      switch (terminal) {
        case 0 -> Batches.consume(pipeline, _ -> {}).block(PATIENCE);
        case 1 -> Batches.scoped(pipeline).take(wanted).blockLast(PATIENCE);
        default -> {
          try (Batches<SeedBatch> batches = Batches.of(pipeline)) {
            Iterator<SeedBatch> loop = batches.iterator();
            for (int taken = 0; taken < wanted && loop.hasNext(); taken++) {
              loop.next();
            }
          }
        }
      }
    }
    assertThat(made).noneMatch(batch -> BaseBatch.of(batch).lease().isOpen());
  }

  private static void passThroughRoomForFifty(int count, UnaryOperator<Flux<SeedBatch>> operator) {
    AtomicInteger made = new AtomicInteger();
    Flux<SeedBatch> pipeline =
        batches(count).transform(Stages.prefetch(4)).doOnNext(_ -> made.incrementAndGet());
    try (HostLimit _ = new HostLimit(50L * BATCH_BYTES)) {
      operator.apply(pipeline).blockLast(PATIENCE);
    }
    assertThat(made).hasValue(count);
  }

  @Test
  void aPlainSubscriberGetsTenThousandBatchesThroughRoomForFifty() {
    passThroughRoomForFifty(10_000, all -> all.filter(batch -> index(batch) % 2 == 0));
  }

  @ParameterizedTest
  @MethodSource("dropping")
  void noOperatorUsesUpThatRoom(Operator operator) {
    passThroughRoomForFifty(400, operator.apply());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withoutALimitMemoryLevelsOff(boolean mayBlock) {
    HostLimit.collectDropped();
    long before = HostLimit.held();
    long most =
        batches(5000)
            .subscribeOn(mayBlock ? Schedulers.immediate() : Schedulers.parallel())
            .map(_ -> HostLimit.held())
            .reduce(Math::max)
            .block(PATIENCE);
    HostLimit.collectDropped();

    assertThat(most - before).isLessThan(2 * before + 1200L * BATCH_BYTES);
  }

  @Test
  void deadGraphsMakeRoomForNewOnes() {
    int[] ends = new int[500_000];
    try (HostLimit _ = new HostLimit(12 << 20)) {
      for (int i = 0; i < 20; i++) {
        assertThat(Graph.of(2, ends, ends).edgeCount()).isEqualTo(ends.length);
      }
    }
  }

  @Test
  void batchesThatAreStillHeldAreNotReclaimed() {
    List<SeedBatch> held = new ArrayList<>();
    try (HostLimit _ = new HostLimit(10L * BATCH_BYTES)) {
      assertThatThrownBy(batches(20).doOnNext(held::add)::blockLast)
          .hasCauseInstanceOf(OutOfDeviceMemoryException.class);
      assertThat(held).hasSize(10).allMatch(batch -> batch.seeds().getLong(0, 0) == index(batch));
      held.forEach(Batch::close);
    }
  }
}
