package io.graphflux.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Device;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Activity;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class PipelineMetersTest {
  private static Flux<MiniBatch> pipeline(Consumer<Activity> observer) {
    Graph graph = TinyGraphs.star();
    return Items.of(ItemSet.of(3, 0, 4))
        .batches(1)
        .epoch(0)
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(-1)))
        .transform(Stages.fetchFeatures(TinyGraphs.features(graph), "feat"))
        .transform(Stages.prefetch(2))
        .transform(Stages.observe(observer));
  }

  @Test
  void everyStageAndWaitIsMetered() {
    MeterRegistry registry = new SimpleMeterRegistry();
    PipelineMeters meters = PipelineMeters.of(registry).watch(Device.cpu());
    assertThat(Pipelines.collect(pipeline(meters), Batch::seedCount)).hasSize(3);

    for (String stage :
        List.of("sampleNeighbors", "fetchFeatures", Activity.WAITING, Activity.CONSUMING)) {
      assertThat(
              registry
                  .get("graphflux.stage")
                  .tags("stage", stage, "outcome", "success")
                  .timer()
                  .count())
          .as(stage)
          .isEqualTo(3);
    }
    assertThat(
            registry
                .get("graphflux.stage.bytes")
                .tag("stage", "fetchFeatures")
                .summary()
                .totalAmount())
        .isEqualTo((4 + 2 + 1) * 2 * Float.BYTES);
    assertThat(registry.get("graphflux.memory").tag("use", "idle").gauge().value()).isPositive();
  }

  @Test
  void flightRecorderSeesEveryStage(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("run.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("io.graphflux.Stage");
      recording.start();
      assertThat(Pipelines.collect(pipeline(_ -> {}), Batch::seedCount)).hasSize(3);
      recording.dump(file);
    }
    assertThat(
            RecordingFile.readAllEvents(file).stream()
                .map(event -> event.getString("stage") + event.getLong("batch")))
        .containsExactlyInAnyOrder(
            "sampleNeighbors0",
            "sampleNeighbors1",
            "sampleNeighbors2",
            "fetchFeatures0",
            "fetchFeatures1",
            "fetchFeatures2");
  }

  @Test
  void aFailureAndACachesMissesAreMetered() {
    MeterRegistry registry = new SimpleMeterRegistry();
    PipelineMeters meters = PipelineMeters.of(registry).watch("feat", () -> 0.25);
    Flux<SampledBatch> beyond =
        Pipelines.seeds(5)
            .transform(Stages.sampleNeighbors(TinyGraphs.star(), Fanouts.fromSeeds(1)))
            .transform(Stages.observe(meters));

    assertThatThrownBy(() -> Pipelines.collect(beyond, Batch::seedCount))
        .hasMessageContaining("sampleNeighbors");
    assertThat(
            registry
                .get("graphflux.stage")
                .tags("stage", "sampleNeighbors", "outcome", "failure")
                .timer()
                .count())
        .isOne();
    assertThat(registry.get("graphflux.cache.miss.rate").tag("cache", "feat").gauge().value())
        .isEqualTo(0.25);
  }
}
