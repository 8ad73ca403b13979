package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.pipeline.Activity;
import io.graphflux.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  @TempDir Path folder;

  @Test
  void theReportIsSelfContainedAndKeepsNamesAsText() throws IOException {
    Path data = folder.resolve("data");
    CommunityGraph.of(300).writeTo(data);
    Path metadata = data.resolve("metadata.yaml");
    Files.writeString(
        metadata,
        Files.readString(metadata)
            .replaceFirst("dataset_name:.*", "dataset_name: '<script>a&\"b</script>'"));
    Path page = folder.resolve("run.html");
    List<JsonObject> lines =
        Cli.run(
                "train",
                data,
                "--epochs",
                2,
                "--num-hidden",
                8,
                "--batch-size",
                32,
                "--feature-cache",
                "4K",
                "--json",
                "--report",
                page)
            .lines();

    assertThat(lines.getLast().get("bottleneck").getAsString()).containsPattern("\\d+%.*; ");
    assertThat(Files.readString(page))
        .contains(
            "&lt;script&gt;a&amp;&quot;b&lt;/script&gt;",
            "Training loss",
            "sampleNeighbors",
            "worker 1",
            "Cache misses",
            "cpu tables")
        .doesNotContain("<script", "src=", "href=", "NaN", "Not measured");
  }

  @Test
  void aReportThatCannotBeWrittenIsRefusedBeforeTraining() {
    Cli run = Cli.run("train", "--report", folder.resolve("missing/run.html"));
    assertThat(run.refusal()).contains("run.html", "a folder that exists");
    assertThat(run.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "10, 90, 5, 1, 'the model (90%'",
    "60, 40, 30, 10, 'sampleNeighbors (75%'",
    "60, 40, 10, 30, 'fetchFeatures (75% of loading, and the model waited 60% of the time); the cache misses 50%'"
  })
  void theBottleneckIsWhatTheTrainingThreadSpentMostOn(
      long waiting, long model, long sampling, long fetching, String expected) {
    Advice advice = new Advice(() -> OptionalDouble.of(0.5), false, "--fanout");
    Report log = new Report(List.of(), advice.missRate(), advice::against);
    Map.of(
            Activity.WAITING,
            waiting,
            Activity.CONSUMING,
            model,
            "sampleNeighbors",
            sampling,
            "fetchFeatures",
            fetching)
        .forEach((name, nanos) -> log.accept(new Activity(name, "main", 0, nanos, 0, false)));
    assertThat(log.bottleneck()).startsWith(expected);
  }
}
