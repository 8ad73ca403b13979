package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.Datasets;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.fixtures.SharedData;
import io.graphflux.items.Items;
import io.graphflux.stages.Stages;
import io.graphflux.testing.BatchInvariants;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class LinkPipelineTest {
  private static final FeatureKey FEAT = FeatureKey.node("product", "feat");

  @Test
  void aWholeEpochOfRealProductLinksRunsOverAMappedFeature(@TempDir Path folder)
      throws IOException {
    try (Dataset real = Dataset.open(SharedData.unpack("amazon-gatne"))) {
      Path metadata =
          Datasets.write(
                  folder.resolve("products"), real.graph(), TinyGraphs.features(real.graph()))
              .resolve("metadata.yaml");
      Files.writeString(
          metadata,
          Files.readString(metadata)
              .replaceAll("(?m)^ *in_memory:.*\n", "")
              .replaceAll("(?m)^( *)name: feat$", "$0\n$1in_memory: false"));
      assertThat(Files.readString(metadata)).contains("in_memory: false");

      try (Dataset data = Dataset.open(metadata.getParent());
          LeakCheck _ = LeakCheck.start()) {
        assertThat(data.graph().nodeCount("product")).isEqualTo(10_099);
        Flux<MiniBatch> epoch =
            LinkPipeline.epoch(real.task().train(), data.graph(), data.features(), Device.cpu())
                .transform(Stages.prefetch(4));
        List<Integer> sizes = Pipelines.collect(epoch, LinkPipelineTest::checkedSize);
        assertThat(sizes).hasSize(7631);
        assertThat(sizes.stream().mapToInt(Integer::intValue).sum()).isEqualTo(2 * 122_081);
      }
    }
  }

  @Test
  void theLeakFreeStageHidesTheLinkInBothDirections() {
    Flux<SampledBatch> batches =
        Items.of(Pipelines.links("", 0, 3))
            .epoch(0)
            .transform(LinkPipeline.withoutLeaks(TinyGraphs.star()));
    assertThat(Pipelines.first(batches, Pipelines::layers))
        .containsExactly(List.of("1>3", "2>3"), List.of("1>3", "2>3"));
  }

  private static int checkedSize(MiniBatch batch) {
    if (batch.position().index() % 1000 == 0) {
      BatchInvariants.check(batch);
    }
    long last = batch.inputNodeCount() - 1;
    assertThat(batch.nodeFeature(FEAT.type(), FEAT.name()).getLong(last, 0))
        .isEqualTo(batch.inputNodes().getLong(last, 0));
    return batch.seedCount();
  }
}
