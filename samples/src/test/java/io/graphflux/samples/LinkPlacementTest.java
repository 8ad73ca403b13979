package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.fixtures.SharedData;
import io.graphflux.items.ItemSet;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The link sample on real data, with the batch, the graph and the features each in every place. */
class LinkPlacementTest {
  @Test
  void everyPlacementRunsOrNamesTheMisplacedInput(@TempDir Path scratch) throws IOException {
    Path _ = SharedData.unpack("amazon-gatne");
    EmulatedJvm.run(OnGpu.class, scratch);
  }

  static final class OnGpu {
    static void main() {
      try (Dataset data = Dataset.open(SharedData.unpack("amazon-gatne"));
          Accelerator gpu = Accelerator.open(AcceleratorOptions.defaults());
          Lease lease = Lease.open()) {
        FeatureStore store = TinyGraphs.features(data.graph());
        ItemSet links = data.task().train();
        long expected = firstBatch(LinkPipeline.epoch(links, data.graph(), store, Device.cpu()));
        List<Device> places = List.of(Device.cpu(), gpu.pinned(), gpu.device());
        for (Device batch : places) {
          for (Device graph : places) {
            for (Device features : places) {
              Flux<MiniBatch> epoch =
                  LinkPipeline.epoch(
                      links, data.graph().to(graph, lease), store.to(features, lease), batch);
              if (batch.canRead(graph) && batch.canRead(features)) {
                assertThat(firstBatch(epoch)).isEqualTo(expected);
              } else {
                assertThatThrownBy(() -> firstBatch(epoch))
                    .hasMessageContainingAll(
                        batch.canRead(graph) ? "fetchFeatures" : "sampleNegatives",
                        batch.canRead(graph)
                            ? "\"product\" on " + features.name()
                            : "the graph on " + graph.name(),
                        "the batch is on " + batch.name(),
                        "copyTo");
              }
            }
          }
        }
      }
    }

    private static long firstBatch(Flux<MiniBatch> epoch) {
      return Pipelines.first(epoch.transform(Stages.copyTo(Device.cpu())), Pipelines::fingerprint);
    }
  }
}
