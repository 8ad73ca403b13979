package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The CPU's bits at the benchmark's size, where thousands of warps race, which the emulator cannot
 * show. Without the property {@code graphflux.nodes}, which the bundle sets, the graph is tiny.
 */
class FullSizeTest extends GpuTestBase {
  private static final int NODES = Integer.getInteger("graphflux.nodes", 1000);

  @Test
  void everyModeGivesTheBatchesOfTheCpu() {
    try (Dataset data = CommunityGraph.of(NODES).degree(30).featureWidth(100).generate()) {
      List<List<Map<String, String>>> expected = batches(data, Mode.CPU_CPU_CPU, 0);
      assertThat(expected).allMatch(batches -> batches.size() == 2);
      for (Mode mode : List.of(Mode.CPU_CPU_CUDA, Mode.PINNED_PINNED_CUDA, Mode.CUDA_CUDA_CUDA)) {
        assertThat(batches(data, mode, 0)).as("%s", mode).isEqualTo(expected);
      }
      assertThat(batches(data, Mode.CUDA_PINNED_CUDA, NODES / 4)).isEqualTo(expected);
    }
  }

  private static List<List<Map<String, String>>> batches(Dataset data, Mode mode, int cachedRows) {
    try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      var graph = placement.graph(data.graph());
      var features = placement.features(data.features(), cachedRows);
      return java.util.stream.Stream.of(Sampler.uniform(), Sampler.labor())
          .map(
              sampler -> {
                Stage<SeedBatch, MiniBatch> loader =
                    placement.loader(
                        Stages.sampleNeighbors(graph, Fanouts.fromSeeds(10, 10, 10), sampler),
                        Stages.fetchFeatures(features, "feat"));
                return Contents.ofEach(
                    Items.of(data.task().train())
                        .shuffle(3)
                        .batches(Math.clamp(NODES / 1000, 1, 1024))
                        .epoch(0)
                        .take(2)
                        .transform(loader)
                        .transform(Stages.prefetch(2)));
              })
          .toList();
    }
  }
}
