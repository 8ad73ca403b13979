package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Activity;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Mistakes and failures give a message, and leave the JVM alive. */
class ErrorsTest extends GpuTestBase {
  private static final Graph GRAPH = TinyGraphs.star();

  @Test
  void seedsOnTheGpuAndAGraphOnTheCpuFailBeforeAnyKernel() {
    List<Activity> work = new CopyOnWriteArrayList<>();
    accelerator.observe(work::add);
    Flux<SampledBatch> pipeline =
        Pipelines.seeds(3)
            .transform(Stages.copyTo(cuda))
            .transform(Stages.sampleNeighbors(GRAPH, Fanouts.fromSeeds(2)));
    assertThatThrownBy(() -> Contents.ofEach(pipeline))
        .hasMessageContainingAll(
            "sampleNeighbors", "the batch is on cuda:0", "the graph on cpu", "copyTo(cpu)");
    accelerator.synchronize();
    assertThat(work).extracting(Activity::name).containsOnly("copy");
  }

  @Test
  void seedsOnTheCpuCannotReadTablesOnTheGpu() {
    Flux<SampledBatch> sampled =
        Pipelines.seeds(3)
            .transform(Stages.sampleNeighbors(GRAPH.to(cuda, lease), Fanouts.fromSeeds(2)));
    assertThatThrownBy(() -> Contents.ofEach(sampled))
        .hasMessageContainingAll(
            "sampleNeighbors", "is on cpu", "the graph on cuda:0", "copyTo(cuda:0)");
    Flux<MiniBatch> fetched =
        Pipelines.seeds(3)
            .transform(Stages.sampleNeighbors(GRAPH, Fanouts.fromSeeds(2)))
            .transform(Stages.fetchFeatures(TinyGraphs.features(GRAPH).to(cuda, lease), "feat"));
    assertThatThrownBy(() -> Contents.ofEach(fetched))
        .hasMessageContainingAll("fetchFeatures", "\"feat\" on cuda:0", "copyTo(cuda:0)");
  }

  @Test
  void outOfMemorySaysWhatHoldsTheRest() {
    Tensor _ = lease.allocateTable(cuda, DataType.UINT8, 5_000_000, 1);
    assertThatThrownBy(() -> lease.allocate(cuda, DataType.UINT8, 1L << 40, 1))
        .isInstanceOf(OutOfDeviceMemoryException.class)
        .hasMessageContainingAll(
            "cuda:0",
            "wanted 1,099,511,627,776 bytes",
            "caches hold 5,000,000",
            "lower the batch size");
    assertThat(ints(lease.copy(Tensor.of(1), cuda))).containsExactly(1);
  }

  @Test
  void memoryThatIsOnItsWayBackIsWaitedFor() {
    Emulator.set("deviceLimit", 3 << 20);
    Emulator.set("delay fillFloats", 20_000);
    for (int round = 0; round < 3; round++) {
      try (Lease step = Lease.open()) {
        MathKernels.on(cuda).fill(step.allocate(cuda, DataType.FLOAT32, 1 << 19, 1), 1);
      }
      assertThat(cuda.memory().leased()).isLessThanOrEqualTo(2 << 20);
    }
  }

  @Test
  void aTableThatCannotBePinnedIsRefused() {
    Emulator.set("pinnedLimit", 1 << 20);
    assertThatThrownBy(() -> lease.place(numberedRows(lease, 2000, 256), pinned))
        .hasMessageContaining("out of memory on pinned: wanted 2,048,000");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 20, Integer.MAX_VALUE, Integer.MIN_VALUE})
  void overwrittenIndicesAreReportedWhenTheModelNextWaits(int bad) {
    MathKernels math = MathKernels.on(cuda);
    Tensor x = lease.copy(randomFloats(3, 4, 1), cuda);
    Tensor out = lease.copy(randomFloats(2, 4, 1), cuda);
    Tensor good = lease.on(cuda, Tensor.of(0, 1, 2));
    Tensor corrupt = lease.on(cuda, Tensor.of(0, bad, 2));
    List<Runnable> steps =
        List.of(
            () -> math.sumRows(good, corrupt, null, x, out, Write.REPLACE),
            () -> math.sumRows(corrupt, good, null, x, out, Write.REPLACE),
            () -> math.group(corrupt, 3, lease),
            () -> RowKernels.select(x, corrupt, lease));
    for (Runnable step : steps) {
      step.run();
      assertThatThrownBy(accelerator::synchronize).hasMessageContaining("outside its range");
    }
    math.fill(out, 1);
    assertThat(floats(out)).containsOnly(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 5, Integer.MAX_VALUE})
  void overwrittenNodesFailTheNextStage(int bad) {
    Graph graph = GRAPH.to(pinned, lease);
    Stage<SampledBatch, SampledBatch> overwrite =
        Stage.of(
            "overwrite",
            batch -> {
              DenseTensor.of(batch.inputNodes()).slice(0, 1).copyFrom(Tensor.of(bad));
              return batch;
            });
    Flux<SampledBatch> pipeline =
        Pipelines.seeds(3)
            .transform(Stages.copyTo(cuda))
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2)))
            .transform(overwrite)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2), Sampler.labor()));
    assertThatThrownBy(() -> Contents.ofEach(pipeline))
        .hasMessageContainingAll("sampleNeighbors", "outside its range");
    Flux<MiniBatch> fetched =
        Pipelines.seeds(3)
            .transform(Stages.copyTo(cuda))
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2)))
            .transform(overwrite)
            .transform(Stages.fetchFeatures(TinyGraphs.features(GRAPH).to(pinned, lease), "feat"));
    assertThatThrownBy(() -> Contents.ofEach(fetched))
        .hasMessageContainingAll("fetchFeatures", "the id " + bad);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"fail upload", "fail race", "fail lookUpRows", "fail gatherRows", "stickyError"})
  void aDriverErrorFailsThePipelineAndFreesItsMemory(String failure) {
    Emulator.set(failure, 0);
    Flux<MiniBatch> pipeline =
        Items.of(ItemSet.range(5))
            .batches(1)
            .epoch(0)
            .transform(Stages.copyTo(cuda))
            .transform(
                Stages.sampleNeighbors(
                    GRAPH.to(pinned, lease), Fanouts.fromSeeds(2), Sampler.labor()))
            .transform(Stages.fetchFeatures(TinyGraphs.features(GRAPH).to(pinned, lease), "feat"));
    try (LeakCheck _ = LeakCheck.start(cuda, pinned);
        Batches<MiniBatch> batches = Batches.of(pipeline)) {
      assertThatThrownBy(() -> batches.forEach(_ -> Emulator.set(failure, 719)))
          .hasMessageContainingAll("CUDA_ERROR_LAUNCH_FAILED", "restart the process");
    }
  }
}
