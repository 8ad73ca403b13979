package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The calls that stall a GPU, as the emulated driver counts them. */
class SteadyStateTest extends GpuTestBase {
  @ParameterizedTest
  @EnumSource(names = {"PINNED_PINNED_CUDA", "CUDA_CUDA_CUDA"})
  void threeUniformLayersWaitSixTimes(Mode mode) {
    try (Dataset data = CommunityGraph.of(500).degree(8).featureWidth(4).generate();
        Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      Stage<SeedBatch, MiniBatch> loader = loader(placement, data);
      placement.accelerator().orElseThrow().synchronize();
      // Slow enough that no wait is skipped because its work has ended.
      Emulator.set("jitter", 2000);
      Emulator.set("hostWaits", 0);
      try (MiniBatch batch =
          Items.of(data.task().train()).batches(8).epoch(0).take(1).transform(loader).blockLast()) {
        assertThat(batch.blocks()).hasSize(3);
        assertThat(Emulator.get("hostWaits")).isBetween(1L, 6L);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU_CPU_CUDA", "PINNED_PINNED_CUDA", "CUDA_CUDA_CUDA"})
  void afterTheFirstEpochsTrainingNeitherAllocatesNorFrees(Mode mode) {
    try (Dataset data = CommunityGraph.of(1000).degree(8).featureWidth(64).generate();
        Placement placement = Placement.open(mode, AcceleratorOptions.defaults());
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .layers(3)
                .hidden(8)
                .device(placement.modelDevice())
                .build()) {
      Stage<SeedBatch, MiniBatch> loader = loader(placement, data);
      Items items = Items.of(data.task().train()).shuffle(1).batches(48);
      Emulator.set("frees", 0);
      for (int epoch = 0; epoch < 2; epoch++) {
        Emulator.set("allocations", 0);
        // The first epoch's GPU is the slower, so that the pools have then seen the most in flight.
        Emulator.set("delay adam", epoch == 0 ? 5000 : 0);
        try (Batches<MiniBatch> batches =
            Batches.of(items.epoch(epoch).take(8).transform(loader))) {
          for (MiniBatch batch : batches) {
            model.step(batch);
            if (epoch > 0) {
              placement.accelerator().orElseThrow().synchronize();
            }
          }
        }
        placement.accelerator().orElseThrow().synchronize();
      }
      assertThat(Stream.of("allocations", "frees").map(Emulator::get)).containsOnly(0L);
    }
  }

  @Test
  void sizesThatCrossAClassOfThePoolFreeNothing() {
    Emulator.set("frees", 0);
    for (int round = 0; round < 3; round++) {
      Emulator.set("allocations", 0);
      for (int kibibytes : new int[] {1000, 1100, 1300}) {
        try (Lease batch = Lease.open()) {
          Tensor _ = batch.allocate(cuda, DataType.UINT8, kibibytes, 1024);
        }
      }
    }
    assertThat(Stream.of("allocations", "frees").map(Emulator::get)).containsOnly(0L);
  }

  private static Stage<SeedBatch, MiniBatch> loader(Placement placement, Dataset data) {
    return placement.loader(
        Stages.sampleNeighbors(placement.graph(data.graph()), Fanouts.fromSeeds(3, 3, 3)),
        Stages.fetchFeatures(placement.features(data.features()), "feat"));
  }
}
