package io.graphflux.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/** Pinning, bounds on the pools, and closing things while the GPU uses them. */
class MemoryTest extends GpuTestBase {
  @Test
  void aTableThatIsPinnedTwiceIsUnpinnedAtTheLastClose() {
    Tensor table = numberedRows(lease, 1000, 256);
    accelerator.synchronize();
    try (TensorLease second = new TensorLease()) {
      Tensor view;
      try (Accelerator other = Accelerator.open(AcceleratorOptions.defaults());
          TensorLease first = new TensorLease()) {
        Tensor _ = first.place(table, other.pinned());
        view = second.place(table.slice(10, 900), pinned);
      }
      assertThat(view.segment().address()).isEqualTo(table.slice(10, 1).segment().address());
      if (Emulator.isActive()) {
        assertThat(Emulator.get("pinnedBytes")).isEqualTo(table.bytes());
      }
      assertThat(floats(RowKernels.select(view, lease.on(cuda, Tensor.of(7)), lease)))
          .containsOnly(17);
    }
    accelerator.synchronize();
    if (Emulator.isActive()) {
      assertThat(Emulator.get("pinnedBytes")).isLessThan(table.bytes());
    }
  }

  @Test
  void aTableOutlivesItsOwnersWhileAGatherIsQueued() {
    long tablesBefore = Device.cpu().memory().tables();
    Tensor rows;
    Emulator.set("hold gatherRows", 1);
    try (TensorLease placement = new TensorLease();
        TensorLease dataset = new TensorLease()) {
      rows =
          RowKernels.select(
              placement.place(numberedRows(dataset, 1000, 256), pinned),
              lease.on(cuda, Tensor.of(999)),
              lease);
    }
    assertThat(Device.cpu().memory().tables()).isGreaterThan(tablesBefore);
    Emulator.reset();
    assertThat(floats(rows)).containsOnly(999);
    accelerator.synchronize();
    assertThat(Device.cpu().memory().tables()).isLessThanOrEqualTo(tablesBefore);
  }

  @Test
  void memoryThatAUserCanCloseIsNeverGivenToTheGpu() {
    Tensor placed;
    Tensor copied;
    try (Arena arena = Arena.ofShared()) {
      Tensor own = Tensor.wrap(arena.allocateFrom(JAVA_FLOAT, 3, 4), DataType.FLOAT32, 2, 1);
      placed = lease.place(own, pinned);
      copied = lease.copy(own, cuda);
      own.segment().fill((byte) 0);
    }
    assertThat(floats(RowKernels.select(placed, lease.on(cuda, Tensor.of(1)), lease)))
        .containsExactly(4);
    assertThat(floats(copied)).containsExactly(3, 4);
  }

  @Test
  void writingPinnedMemoryWaitsForTheCopyOfIt() {
    Emulator.set("delay upload", 50_000);
    Tensor staging = lease.copy(Tensor.ofFloats(1), pinned);
    Tensor copy = lease.copy(staging, cuda);
    staging.setFloat(0, 0, 2);
    assertThat(floats(copy)).containsExactly(1);
  }

  @Test
  void pinnedMemoryIsBounded() {
    int depth = 8;
    long largest = 1 << 20;
    long peak = 0;
    Stage<SeedBatch, SeedBatch> addRows =
        Stage.of(
            "addRows",
            batch -> {
              long bytes = Hash.below(Hash.key(batch.position().index()), largest);
              return batch.withColumn("rows", batch.allocate(DataType.UINT8, 1, (int) bytes));
            });
    Flux<SeedBatch> epoch =
        Items.of(ItemSet.range(2000))
            .batches(1)
            .epoch(0)
            .transform(Stages.copyTo(pinned))
            .transform(addRows)
            .transform(Stages.copyTo(cuda))
            .transform(Stages.prefetch(depth));
    try (Batches<SeedBatch> batches = Batches.of(epoch)) {
      for (SeedBatch _ : batches) {
        MemoryUse use = pinned.memory();
        peak = Math.max(peak, use.leased() + use.idle());
      }
    }
    // Those ahead, the consumer's two and those that await release, and as much again idle.
    assertThat(peak).isBetween(largest, 2L * (depth + 2 + 8) * (largest + (256 << 10)));
    accelerator.synchronize();
    pinned.trim();
    assertThat(pinned.memory()).isEqualTo(new MemoryUse(0, 0, 0));
  }

  @ParameterizedTest
  @EnumSource(names = "CPU_CPU_CPU", mode = EnumSource.Mode.EXCLUDE)
  void cancellationLeaksNothing(Mode mode) {
    if (Emulator.isActive()) {
      Emulator.set("jitter", 50);
    }
    try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      Flux<MiniBatch> epoch = epoch(placement);
      for (int round = 0; round < 12; round++) {
        try (LeakCheck _ =
            LeakCheck.start(
                placement.modelDevice(), placement.accelerator().orElseThrow().pinned())) {
          assertThat(Pipelines.collect(epoch.take(round % 3, false), Batch::seedCount))
              .hasSize(round % 3);
        }
      }
    }
  }

  @Test
  void closingThePlacementUnderARunningPipelineFailsItCleanly() {
    for (int round = 0; round < 10; round++) {
      Placement placement = Placement.open(Mode.PINNED_PINNED_CUDA, AcceleratorOptions.defaults());
      try (LeakCheck _ = LeakCheck.start(placement.modelDevice());
          Batches<MiniBatch> batches = Batches.of(epoch(placement))) {
        assertThatThrownBy(() -> batches.forEach(_ -> placement.close()))
            .hasRootCauseInstanceOf(IllegalStateException.class);
      }
    }
  }

  private static Flux<MiniBatch> epoch(Placement placement) {
    Graph graph = TestGraphs.skewed();
    return Items.of(ItemSet.range(TestGraphs.NODES))
        .batches(4)
        .epoch(0)
        .transform(
            placement.loader(
                Stages.sampleNeighbors(
                    placement.graph(graph), Fanouts.fromSeeds(3), Sampler.labor()),
                Stages.fetchFeatures(placement.features(TinyGraphs.features(graph)), "feat")))
        .transform(Stages.prefetch(4));
  }
}
