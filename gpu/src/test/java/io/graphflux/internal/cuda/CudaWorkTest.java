package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.gpu.CudaWork;
import io.graphflux.internal.cuda.driver.Libraries;
import io.graphflux.internal.cuda.driver.Pointers;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/** A user's own JCuda calls, ordered with the loader's. */
class CudaWorkTest extends GpuTestBase {
  @Test
  void itFollowsTheFetchWithNoWaitOnTheHostAndOutlivesItsBatch() {
    try (Placement placement = open(Mode.CPU_PINNED_CUDA);
        Lease results = Lease.open()) {
      Device gpu = placement.modelDevice();
      Tensor kept = results.allocate(gpu, DataType.FLOAT32, 1, 4);
      holdIfEmulated("gatherRows");
      try (MiniBatch batch = epoch(placement, 7).blockFirst()) {
        copy(batch.nodeFeature("feat").slice(0, 1), kept);
      }
      if (Emulator.isActive()) {
        assertThat(gpu.memory().leased()).isGreaterThan(256 << 10);
      }
      Emulator.reset();
      assertThat(floats(kept)).containsExactly(7, 7, 7, 7);
    }
  }

  @Test
  void theMemoryOfAClosedLeaseIsNotReusedUnderIt() {
    Tensor kept = lease.allocate(cuda, DataType.FLOAT32, 1, 1);
    holdIfEmulated("copy");
    try (Lease batch = Lease.open()) {
      copy(batch.copy(Tensor.ofFloats(1), cuda), kept);
    }
    try (Lease next = Lease.open()) {
      Tensor _ = next.copy(Tensor.ofFloats(2), cuda);
      Emulator.reset();
    }
    assertThat(floats(kept)).containsExactly(1);
  }

  @Test
  void aStageAheadOfAPrefetchRunsWhileTheModelIsHeld() {
    Stage<MiniBatch, MiniBatch> ownRow =
        Stage.of(
            "ownRow",
            batch -> {
              Tensor row = batch.allocate(DataType.FLOAT32, 1, 4);
              copy(batch.nodeFeature("feat").slice(0, 1), row);
              return batch.withColumn("row", row);
            });
    try (Placement placement = open(Mode.PINNED_PINNED_CUDA);
        Lease model = Lease.open()) {
      holdIfEmulated("sgemm");
      if (Emulator.isActive()) {
        Tensor one = model.copy(Tensor.ofFloats(1), placement.modelDevice());
        square(one, model.allocate(one.device(), DataType.FLOAT32, 1, 1));
      }
      assertThat(
              Pipelines.collect(
                  epoch(placement, 0, 1, 2, 3, 4, 5, 6, 7)
                      .transform(ownRow)
                      .transform(Stages.prefetch(3)),
                  batch -> floats(batch.column("row"))[3]))
          .containsExactly(0f, 1f, 2f, 3f, 4f, 5f, 6f, 7f);
      Emulator.reset();
    }
  }

  @Test
  void scopesOnSeveralThreadsTakeTurnsAtWhatTheyWrite() {
    needsCublas12();
    Tensor total = lease.copy(Tensor.ofFloats(0), cuda);
    Tensor one = lease.copy(Tensor.ofFloats(1), cuda);
    Flux<SeedBatch> epoch =
        Items.of(ItemSet.range(200))
            .batches(1)
            .epoch(0)
            .transform(
                Stage.<SeedBatch, SeedBatch>of(
                    "count",
                    batch -> {
                      square(one, total);
                      return batch;
                    }))
            .transform(Stages.prefetch(Prefetch.of(8).workers(8)));
    try (Batches<SeedBatch> batches = Batches.of(epoch)) {
      batches.forEach(_ -> {});
    }
    assertThat(floats(total)).containsExactly(200);
  }

  @Test
  void theEmulatorFindsATensorThatWasNotNamed() {
    Tensor out = lease.allocate(cuda, DataType.FLOAT32, 1, 1);
    Emulator.set("hold upload", 1);
    CUdeviceptr kept =
        Pointers.device(DenseTensor.of(lease.copy(Tensor.ofFloats(1), cuda)).address());
    try (CudaWork work = CudaWork.on(cuda).writes(out).begin()) {
      JCudaDriver.cuMemcpyDtoDAsync(work.pointer(out), kept, 4, work.stream());
    }
    assertThat(Emulator.takeViolations()).contains("race: copy does not wait for upload");
    Emulator.reset();
    accelerator.synchronize();
  }

  @Test
  void theEmulatorFindsAWriteThatWasNamedAsARead() {
    Emulator.set("hold memset", 1);
    Tensor x = lease.copy(Tensor.ofFloats(1), cuda);
    try (CudaWork work = CudaWork.on(cuda).reads(x).begin()) {
      JCudaDriver.cuMemsetD8Async(work.pointer(x), (byte) 0, 4, work.stream());
    }
    float[] _ = floats(x);
    assertThat(Emulator.takeViolations()).contains("race: download does not wait for memset");
  }

  @Test
  void aWriteIsSeenEvenWhereTheHostKnewTheContents() {
    Tensor ids = lease.copy(Tensor.of(1, 2), cuda);
    try (CudaWork work = CudaWork.on(cuda).writes(ids.slice(1, 1)).begin()) {
      JCudaDriver.cuMemsetD8Async(work.pointer(ids.slice(1, 1)), (byte) -1, 4, work.stream());
    }
    assertThat(ints(ids)).containsExactly(1, -1);
  }

  @Test
  void ownMemoryBecomesAFeature() {
    CUdeviceptr memory = new CUdeviceptr();
    try (CudaWork _ = CudaWork.on(cuda).begin()) {
      JCudaDriver.cuMemAlloc(memory, 4 << 20);
    }
    Pointer last = memory.withByteOffset((4 << 20) - 24);
    try (Lease own = Lease.open()) {
      Tensor table = CudaWork.wrap(cuda, last, DataType.FLOAT32, 3, 2, own);
      copy(lease.copy(Tensor.ofFloats(0, 1, 2, 3, 4, 5), cuda), table);
      FeatureStore store = FeatureStore.empty().with(FeatureKey.node("own"), Feature.of(table));
      assertThat(store.read(FeatureKey.node("own"), 2, 0).toFloatArray())
          .containsExactly(4, 5, 0, 1);
      assertThatThrownBy(() -> CudaWork.wrap(cuda, last, DataType.FLOAT32, 4, 2, own))
          .hasMessageContainingAll("needs 32 bytes", "has 24");
      for (Pointer bad : List.of(memory.withByteOffset(2), Pointer.to(new float[9]))) {
        assertThatThrownBy(() -> CudaWork.wrap(cuda, bad, DataType.FLOAT32, 1, 1, own))
            .isInstanceOf(IllegalArgumentException.class);
      }
    }
    accelerator.synchronize();
    try (CudaWork _ = CudaWork.on(cuda).begin()) {
      assertThat(JCudaDriver.cuMemFree(memory)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU_PINNED_CUDA", "PINNED_PINNED_CUDA", "CUDA_CUDA_CUDA"})
  void batchesSeeATableBetweenTheScopesThatRewriteIt(Mode mode) {
    try (Placement placement = open(mode);
        Lease own = Lease.open()) {
      Device gpu = placement.modelDevice();
      Tensor table =
          own.copy(Tensor.of(new int[2 * TestGraphs.NODES]).reshape(TestGraphs.NODES, 2), gpu);
      FeatureStore store = FeatureStore.empty().with(FeatureKey.node("own"), Feature.of(table));
      Flux<MiniBatch> epoch =
          Items.of(ItemSet.range(TestGraphs.NODES))
              .shuffle(0)
              .batches(10)
              .epoch(0)
              .transform(
                  placement.loader(
                      Stages.sampleNeighbors(
                          placement.graph(TestGraphs.skewed()), Fanouts.fromSeeds(3)),
                      Stages.fetchFeatures(placement.features(store), "own")))
              .transform(Stages.prefetch(4));
      int version = 0;
      try (Batches<MiniBatch> batches = Batches.of(epoch)) {
        for (MiniBatch batch : batches) {
          try (CudaWork work = CudaWork.on(gpu).writes(table).begin()) {
            version++;
            for (long half = 0; half < 2; half++) {
              Tensor rows = table.slice(half * TestGraphs.NODES / 2, TestGraphs.NODES / 2);
              JCudaDriver.cuMemsetD32Async(
                  work.pointer(rows), version, TestGraphs.NODES, work.stream());
              LockSupport.parkNanos(2_000_000);
            }
          }
          int[] seen = ints(batch.nodeFeature("own"));
          assertThat(seen).containsOnly(seen[0]);
          assertThat(seen[0]).isBetween(version - 7, version);
        }
      }
    }
  }

  @Test
  void aScopeThatIsLeftOpenIsAnErrorAndNotAHang() {
    Tensor x = lease.copy(Tensor.ofFloats(1), cuda);
    try (CudaWork _ = CudaWork.on(cuda).writes(x).begin()) {
      Executor newThread = work -> new Thread(work).start();
      var reading = CompletableFuture.runAsync(() -> floats(x), newThread);
      var closing = CompletableFuture.runAsync(accelerator::close, newThread);
      for (CompletableFuture<?> behind : List.of(reading, closing)) {
        assertThatThrownBy(behind::join)
            .hasMessageContainingAll(Thread.currentThread().getName(), "left a CudaWork open");
      }
    }
  }

  @Test
  void memoryPassesToItsNextLeaseWhenTheWorkUnderTheLastHasEnded() {
    CUdeviceptr memory = new CUdeviceptr();
    try (CudaWork _ = CudaWork.on(cuda).begin()) {
      JCudaDriver.cuMemAlloc(memory, 4);
    }
    if (Emulator.isActive()) {
      Emulator.set("delay copy", 100_000);
    }
    Function<Lease, Tensor> wrap =
        owner -> CudaWork.wrap(cuda, memory, DataType.FLOAT32, 1, 1, owner);
    try (Lease second = Lease.open()) {
      try (Lease first = Lease.open()) {
        copy(lease.copy(Tensor.ofFloats(8), cuda), wrap.apply(first));
        assertThatThrownBy(() -> wrap.apply(second)).hasMessageContaining("another open lease");
      }
      assertThat(floats(wrap.apply(second))).containsExactly(8);
    }
    accelerator.synchronize();
    try (CudaWork _ = CudaWork.on(cuda).begin()) {
      JCudaDriver.cuMemFree(memory);
    }
  }

  @Test
  void mistakesAreRefusedByName() {
    Tensor x = lease.copy(Tensor.of(1), cuda);
    Tensor other = lease.copy(Tensor.of(2), cuda);
    assertThatThrownBy(() -> CudaWork.on(Device.cpu())).hasMessageContaining("cpu is not a GPU");
    assertThatThrownBy(() -> CudaWork.on(cuda).reads(Tensor.of(1)))
        .hasMessageContaining("copyTo(cuda:0)");
    CudaWork.Plan plan = CudaWork.on(cuda).writes(x);
    CudaWork work = plan.begin();
    try (work) {
      assertThatThrownBy(() -> work.pointer(other)).hasMessageContaining("was not named");
      for (Runnable early :
          List.<Runnable>of(
              () -> ints(x), plan::begin, accelerator::synchronize, accelerator::close)) {
        assertThatThrownBy(early::run).hasMessageContaining("has an open CudaWork");
      }
      assertThatThrownBy(CompletableFuture.runAsync(work::stream)::join)
          .hasMessageContaining("belongs to the thread");
    }
    assertThatThrownBy(work::stream).hasMessageContaining("is closed");
    try (var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
      assertThatThrownBy(virtual.submit(plan::begin)::get).hasMessageContaining("platform thread");
    }
    Lease gone = Lease.open();
    CudaWork.Plan late = plan.reads(gone.allocate(cuda, DataType.INT32, 1, 1));
    gone.close();
    assertThatThrownBy(late::begin).hasMessageContaining("freed");
    assertThat(ints(x)).containsExactly(1);
  }

  private static void needsCublas12() {
    assumeTrue(Libraries.find("libcublas.so.12").isPresent(), "needs cuBLAS 12");
  }

  private static void holdIfEmulated(String operation) {
    if (Emulator.isActive()) {
      Emulator.set("hold " + operation, 1);
    }
  }

  static void copy(Tensor from, Tensor to) {
    try (CudaWork work = CudaWork.on(to.device()).reads(from).writes(to).begin()) {
      JCudaDriver.cuMemcpyDtoDAsync(
          work.pointer(to), work.pointer(from), to.bytes(), work.stream());
    }
  }

  /** Adds the square of one number to another. */
  static void square(Tensor x, Tensor total) {
    try (CudaWork work = CudaWork.on(x.device()).reads(x).writes(total).begin()) {
      Pointer one = Pointer.to(new float[] {1});
      Pointer in = work.pointer(x);
      JCublas2.cublasSgemm(
          work.cublas(), 0, 0, 1, 1, 1, one, in, 1, in, 1, one, work.pointer(total), 1);
    }
  }

  private static Placement open(Mode mode) {
    return Placement.open(mode, AcceleratorOptions.defaults());
  }

  private Flux<MiniBatch> epoch(Placement placement, int... seeds) {
    FeatureStore store =
        FeatureStore.empty()
            .with(FeatureKey.node("feat"), Feature.of(numberedRows(lease, TestGraphs.NODES, 4)));
    return Items.of(ItemSet.of(seeds))
        .batches(1)
        .epoch(0)
        .transform(
            placement.loader(
                Stages.sampleNeighbors(placement.graph(TestGraphs.skewed()), Fanouts.fromSeeds(5)),
                Stages.fetchFeatures(placement.features(store), "feat")));
  }
}
