package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.fixtures.SharedData;
import java.io.IOException;
import java.nio.file.Files;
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

  @Test
  void historiesInScratchFilesChangeNoWeightAndLeaveNoFile(@TempDir Path work) throws IOException {
    Desk desk = new Desk(work);
    desk.run("generate --nodes 200 --out ~/ds --json").lines();
    String train = "train ~/ds --history --num-hidden 4 --epochs 2 --mode cpu-cpu-cpu --json";
    assertThat(desk.run(train + " --history-dir ~/scratch").refusal())
        .contains("folder that exists");
    Path scratch = Files.createDirectory(work.resolve("scratch"));

    assertThat(desk.run(train + " --history-dir ~/scratch").lines().getLast().get("weights_sha256"))
        .isEqualTo(desk.run(train).lines().getLast().get("weights_sha256"));
    assertThat(scratch).isEmptyDirectory();
  }
}
