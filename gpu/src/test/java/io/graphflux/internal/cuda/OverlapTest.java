package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.cuda.Emulator.Traced;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Activity;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Fetch runs beside compute, and only events keep them apart. */
class OverlapTest extends GpuTestBase {
  @Test
  void theFetchOfTheNextBatchRunsDuringTheComputeOfThisOne() {
    List<Traced> trace = trace(AcceleratorOptions.defaults());
    List<Traced> fetches = named(trace, "gatherRows");
    List<Traced> steps = named(trace, "scaleFloats");
    for (int batch = 0; batch < steps.size(); batch++) {
      assertThat(fetches.get(batch).end()).isLessThanOrEqualTo(steps.get(batch).start());
    }
    assertThat(
            IntStream.range(1, steps.size())
                .filter(next -> fetches.get(next).overlaps(steps.get(next - 1))))
        .isNotEmpty();
  }

  @Test
  void anObserverSeesEachStreamOnTheHostsClock() {
    if (Emulator.isActive()) {
      Emulator.set("delay fillFloats", 30_000);
    }
    List<Activity> work = new CopyOnWriteArrayList<>();
    accelerator.observe(work::add);
    long start = System.nanoTime();
    Tensor x = lease.copy(lease.copy(Tensor.ofFloats(1), pinned), cuda);
    MathKernels.on(cuda).fill(x, 2);
    assertThat(floats(x)).containsExactly(2);
    accelerator.synchronize();
    assertThat(work)
        .extracting(Activity::lane)
        .containsExactlyInAnyOrder("cuda:0 upload", "cuda:0 model", "cuda:0 download");
    Activity fill =
        work.stream()
            .filter(activity -> activity.name().equals("fillFloats"))
            .findFirst()
            .orElseThrow();
    assertThat(fill.startNanos()).isBetween(start, System.nanoTime());
    assertThat(fill.nanos())
        .isBetween(Emulator.isActive() ? 29_000_000L : 0, System.nanoTime() - start);
  }

  @Test
  void withTheOverlapOffTheyShareAStream() {
    List<Traced> trace = trace(AcceleratorOptions.defaults().overlapFeatureFetch(false));
    assertThat(named(trace, "gatherRows"))
        .extracting(Traced::stream)
        .containsOnly(named(trace, "scaleFloats").getFirst().stream());
  }

  @ParameterizedTest
  @CsvSource({"true,true,4,4", "true,false,4,0", "false,true,0,0", "false,false,0,0"})
  void whileTheModelIsHeldOnlyOverlappedFetchesFinish(
      boolean graph, boolean features, int graphFetches, int featureFetches) {
    AcceleratorOptions options =
        AcceleratorOptions.defaults().overlapGraphFetch(graph).overlapFeatureFetch(features);
    try (Placement placement = Placement.open(Mode.PINNED_PINNED_CUDA, options);
        TensorLease model = new TensorLease()) {
      Device gpu = placement.modelDevice();
      Emulator.set("hold fillFloats", 1);
      Emulator.set("ran fillFloats", 0);
      MathKernels.on(gpu).fill(model.allocate(gpu, DataType.FLOAT32, 1, 1), 0);
      Emulator.set("ran copyInEdges", 0);
      Emulator.set("ran gatherRows", 0);
      try (Batches<MiniBatch> batches =
          Batches.of(epoch(placement, 4, Sampler.labor()).transform(Stages.prefetch(4)))) {
        Iterator<MiniBatch> waiting = batches.iterator();
        try {
          Emulator.awaitSteady("ran copyInEdges", graphFetches);
          Emulator.awaitSteady("ran gatherRows", featureFetches);
          assertThat(Emulator.get("ran fillFloats")).isZero();
        } finally {
          Emulator.reset();
        }
        assertThat(waiting).toIterable().hasSize(4);
      }
    }
  }

  @Test
  void oneBatchIsSampledWhileAnotherWaitsForItsInEdges() {
    try (Placement placement =
        Placement.open(Mode.PINNED_PINNED_CUDA, AcceleratorOptions.defaults().fetchThreads(1024))) {
      Flux<MiniBatch> labor = epoch(placement, 1, Sampler.labor());
      Flux<MiniBatch> uniform = epoch(placement, 1, Sampler.uniform());
      Emulator.set("hold copyInEdges", 1);
      Emulator.set("threads copyInEdges", 0);
      Executor newThread = work -> new Thread(work).start();
      CompletableFuture<?> held =
          CompletableFuture.runAsync(() -> Contents.ofEach(labor), newThread);
      try {
        Emulator.awaitSteady("threads copyInEdges", 1024);
        assertThat(CompletableFuture.supplyAsync(() -> Contents.ofEach(uniform), newThread))
            .succeedsWithin(Duration.ofSeconds(60));
        assertThat(held).isNotDone();
      } finally {
        Emulator.reset();
        held.join();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"CPU_CPU_CUDA,true", "CPU_PINNED_CUDA,true", "CPU_PINNED_CUDA,false"})
  void overlapChangesNothing(Mode mode, boolean overlap) {
    if (Emulator.isActive()) {
      Emulator.set("delay upload", 200);
      Emulator.set("delay gatherRows", 1000);
      Emulator.set("jitter", 100);
    }
    List<Tensor> ids = new ArrayList<>();
    List<Tensor> seen = new ArrayList<>();
    try (Placement placement =
            Placement.open(mode, AcceleratorOptions.defaults().overlapFeatureFetch(overlap));
        TensorLease results = new TensorLease()) {
      MathKernels math = MathKernels.on(placement.modelDevice());
      try (Batches<MiniBatch> batches =
          Batches.of(epoch(placement, 200).transform(Stages.prefetch(4)))) {
        for (MiniBatch batch : batches) {
          ids.add(results.allocate(batch.device(), DataType.FLOAT32, batch.inputNodeCount(), 1));
          seen.add(results.allocate(batch.device(), DataType.FLOAT32, batch.inputNodeCount(), 40));
          math.toFloat(batch.inputNodes(), ids.getLast());
          math.scale(1, batch.nodeFeature("feat"), seen.getLast(), Write.REPLACE);
        }
      }
      assertThat(seen).hasSize(200);
      for (int batch = 0; batch < seen.size(); batch++) {
        float[] nodes = floats(ids.get(batch));
        float[] rows = floats(seen.get(batch));
        assertThat(IntStream.range(0, rows.length).filter(i -> rows[i] != nodes[i / 40])).isEmpty();
      }
    }
  }

  @Test
  void aBatchArrivesBeforeItsRowsAndKeepsItsMemoryUntilTheyHave() {
    try (Placement placement =
        Placement.open(Mode.CPU_PINNED_CUDA, AcceleratorOptions.defaults())) {
      Emulator.set("hold gatherRows", 1);
      epoch(placement, 1).blockLast().close();
      assertThat(placement.modelDevice().memory().leased()).isPositive();
      Emulator.reset();
      placement.accelerator().orElseThrow().synchronize();
      assertThat(placement.modelDevice().memory().leased()).isZero();
    }
  }

  @Test
  void noReactorThreadWaitsForTheGpu() throws InterruptedException {
    reactor.core.scheduler.Scheduler single = Schedulers.newSingle("caller");
    try (Placement placement =
        Placement.open(Mode.PINNED_PINNED_CUDA, AcceleratorOptions.defaults())) {
      Emulator.set("hold upload", 1);
      CountDownLatch free = new CountDownLatch(1);
      CompletableFuture<Long> count =
          epoch(placement, 3).doOnNext(Batch::close).subscribeOn(single).count().toFuture();
      Disposable _ = single.schedule(free::countDown);
      boolean wasFree = free.await(20, TimeUnit.SECONDS);
      assertThat(count).isNotDone();
      Emulator.reset();
      assertThat(count.join()).isEqualTo(3);
      assertThat(wasFree).isTrue();
    } finally {
      single.dispose();
    }
  }

  @Test
  void withoutTheEventWaitTheEmulatorFindsARace() {
    Emulator.set("dropWaits", 1);
    Emulator.set("hold upload", 1);
    Tensor x = lease.copy(Tensor.ofFloats(1), cuda);
    MathKernels.on(cuda).scale(2, x, x, Write.REPLACE);
    assertThat(Emulator.takeViolations()).contains("race: scaleFloats does not wait for upload");
  }

  @Test
  void whenABufferIsFreedEarlyTheEmulatorFindsItsReuse() {
    Tensor source = lease.copy(Tensor.ofFloats(1), pinned);
    Emulator.set("endEventsEarly", 1);
    Emulator.set("hold upload", 1);
    try (Lease early = Lease.open()) {
      Tensor _ = early.copy(source, cuda);
    }
    MathKernels.on(cuda).fill(lease.allocate(cuda, DataType.FLOAT32, 1, 1), 0);
    assertThat(Emulator.takeViolations()).contains("race: fillFloats does not wait for upload");
    // The library believes the copy has ended; one that it does wait for follows it.
    Emulator.reset();
    assertThat(floats(lease.copy(source, cuda))).containsExactly(1);
  }

  private List<Traced> trace(AcceleratorOptions options) {
    Emulator.set("trace", 1);
    Emulator.set("delay gatherRows", 40_000);
    Emulator.set("delay scaleFloats", 40_000);
    try (Placement placement = Placement.open(Mode.CPU_PINNED_CUDA, options);
        Batches<MiniBatch> batches =
            Batches.of(epoch(placement, 8).transform(Stages.prefetch(Prefetch.of(2).workers(1))))) {
      for (MiniBatch batch : batches) {
        MathKernels.on(batch.device())
            .scale(2, batch.nodeFeature("feat"), batch.nodeFeature("feat"), Write.REPLACE);
      }
    }
    return Emulator.takeTrace();
  }

  private Flux<MiniBatch> epoch(Placement placement, int batches) {
    return epoch(placement, batches, Sampler.uniform());
  }

  private Flux<MiniBatch> epoch(Placement placement, int batches, Sampler sampler) {
    FeatureStore store =
        FeatureStore.empty()
            .with(FeatureKey.node("feat"), Feature.of(numberedRows(lease, TestGraphs.NODES, 40)));
    return Items.of(ItemSet.range(batches))
        .batches(1)
        .epoch(0)
        .transform(
            placement.loader(
                Stages.sampleNeighbors(
                    placement.graph(TestGraphs.skewed()), Fanouts.fromSeeds(5), sampler),
                Stages.fetchFeatures(placement.features(store), "feat")));
  }

  private static List<Traced> named(List<Traced> trace, String name) {
    List<Traced> found = trace.stream().filter(operation -> operation.name().equals(name)).toList();
    assertThat(found).as(name).isNotEmpty();
    return found;
  }
}
