package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.fixtures.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataCommandsTest {
  @TempDir Path scratch;

  @Test
  void infoDescribesWhatGenerateWrote() {
    Path out = scratch.resolve("new/graph");
    JsonObject written =
        Cli.run("generate", "--nodes", 500, "--degree", 6, "--out", out, "--json")
            .lines()
            .getFirst();
    JsonObject info = Cli.run("info", out, "--json").lines().getFirst();
    assertThat(written.get("edges").getAsLong()).isEqualTo(3000);
    assertThat(info.get("nodes").getAsLong()).isEqualTo(500);
    assertThat(info.get("edges").getAsLong()).isEqualTo(3000);
    assertThat(info.getAsJsonArray("warnings")).isEmpty();
    assertThat(Cli.run("info", out).out())
        .contains(
            "node feature \"feat\": 500 x 32 float32",
            "300 training, 100 validation and 100 test nodes, 8 classes");
  }

  @Test
  void generateLeavesAFolderInUseAlone() throws IOException {
    Path mine = Files.writeString(scratch.resolve("notes.txt"), "mine");
    assertThat(Cli.run("generate", "--nodes", 50, "--out", scratch).refusal())
        .contains("not an empty folder");
    assertThat(scratch.toFile().list()).containsExactly("notes.txt");
    assertThat(mine).hasContent("mine");
  }

  @Test
  void badInputIsRefused() {
    Path out = scratch.resolve("out");
    assertThat(Cli.run("generate", "--nodes", 0, "--out", out).refusal())
        .contains("node count is 0");
    assertThat(
            Cli.run("generate", "--nodes", 2_000_000_000, "--degree", 1_000_000, "--out", out)
                .refusal())
        .contains("GiB");
    assertThat(Cli.run("info", out).refusal()).contains(out.toString(), "does not exist");
    assertThat(Cli.run("info", scratch).refusal()).contains("has no metadata.yaml");
    assertThat(Cli.run("info", scratch, "--build-memory", "lots").refusal()).contains("512M");
  }

  @Test
  void infoWarnsOfLeakedLinks() {
    assertThat(Cli.run("info", SharedData.unpack("amazon-gatne")).out())
        .contains(
            "edges product:relation1:product: 125,946",
            "warning: task \"link_prediction\": 2386 of 14274 test links");
  }

  @ParameterizedTest
  @CsvSource({"100, 100", "2k, 2048", "1.5G, 1610612736", "3 MiB, 3145728"})
  void sizesArePowersOf1024(String text, long bytes) {
    assertThat(new ByteSize().convert(text)).isEqualTo(bytes);
  }
}
