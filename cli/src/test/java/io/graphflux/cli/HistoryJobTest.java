package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.fixtures.SharedData;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryJobTest {
  private static JsonObject trainCora(Object... more) {
    String flags =
        "--history --parts-per-batch 10 --num-hidden 16 --lr 0.01 --weight-decay 5e-4 --normalize-features --mode cpu-cpu-cpu --json";
    return Cli.run(
            Stream.of(
                    Stream.<Object>of("train", SharedData.unpack("cora")),
                    Stream.of(flags.split(" ")),
                    Stream.of(more))
                .flatMap(words -> words)
                .toArray())
        .lines()
        .getLast();
  }

  @Test
  void gcnLearnsCoraAndResumesToTheSameWeights(@TempDir Path folder) {
    JsonObject whole = trainCora("--parts", 40, "--epochs", 100);
    assertThat(whole.get("test_accuracy").getAsDouble()).isGreaterThan(0.78);
    JsonObject _ = trainCora("--parts", 40, "--epochs", 5, "--checkpoint", folder, "--threads", 1);
    assertThat(
            trainCora("--parts", 40, "--epochs", 100, "--checkpoint", folder, "--resume")
                .get("weights_sha256"))
        .isEqualTo(whole.get("weights_sha256"));
  }

  @Test
  void flagsThatCannotApplyAreRefused() {
    assertThat(Cli.run("train", "--parts", 4).refusal()).contains("add --history");
    assertThat(Cli.run("train", "--history", "--fanout", "5,5").refusal())
        .contains("--fanout does not apply");
    assertThat(Cli.run("train", "--history", "--parts-per-batch", 0).refusal())
        .contains("use 1 or more");
    assertThat(Cli.run("train", "--history", "--model", "sage").refusal())
        .contains("gcn, gat, appnp and gcnii");
  }
}
