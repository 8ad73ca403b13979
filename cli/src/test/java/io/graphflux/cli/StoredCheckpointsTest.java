package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checkpoints that the train command of release 0.1.0 wrote after two epochs. They hold the names
 * and defaults of its flags and the names of the weights, so none of those can change unnoticed.
 */
class StoredCheckpointsTest {
  private static final Path FORMATS = Path.of("src/test/resources/formats");

  @TempDir static Path data;
  @TempDir Path run;

  @BeforeAll
  static void importTheirGraphs() {
    Path edges = FORMATS.resolve("edges.csv");
    Path nodes = FORMATS.resolve("nodes.csv");
    Cli.run(
            "import",
            "--edges",
            edges,
            "--nodes",
            nodes,
            "--undirected",
            "--out",
            data.resolve("nodes"),
            "--json")
        .lines();
    Cli.run(
            "import",
            "--edges",
            edges,
            "--split",
            "0.4,0.3,0.3",
            "--out",
            data.resolve("links"),
            "--json")
        .lines();
  }

  private Cli resume(String name, int epochs) {
    String flags =
        switch (name) {
          case "links" -> "--fanout 2 --num-hidden 2 --embedding-width 2";
          case "sage" -> "--model sage --fanout 2,2 --layers 2 --num-hidden 8";
          default -> "--model " + name + " --history --parts 2 --layers 2 --num-hidden 8";
        };
    return Cli.run(
        Stream.concat(
                Stream.<Object>of(
                    "train",
                    graphOf(name),
                    "--checkpoint",
                    run,
                    "--resume",
                    "--json",
                    "--epochs",
                    epochs),
                Stream.of(flags.split(" ")))
            .toArray());
  }

  private static Path graphOf(String name) {
    return data.resolve(name.equals("links") ? "links" : "nodes");
  }

  @ParameterizedTest
  @CsvSource({
    "sage, 780625ae20b61fc7, 0.37203696",
    "gcn, 158b50bad9730243, 0.63013625",
    "gat, 0a7ee97ce5713a59, 0.59899414",
    "appnp, 98d37684f94b1213, 0.59001154",
    "gcnii, 1ded5d0102b25162, 0.49104834",
    "links, c5a20548652cf2f1, -0.6772988"
  })
  void itGivesItsWeightsAndOutputsAndTrainsOn(String name, String weights, double lastOutput)
      throws IOException {
    Files.copy(FORMATS.resolve(name + "-v1.gfx"), run.resolve("checkpoint-0000000002.gfx"));
    assertThat(resume(name, 2).lines().getLast().get("weights_sha256").getAsString())
        .startsWith(weights);

    Path out = run.resolve("out.csv");
    String predictions = "--predictions=" + !name.equals("links");
    Cli.run("embed", graphOf(name), "--checkpoint", run, predictions, "--out", out, "--json")
        .lines();
    assertThat(Double.parseDouble(Files.readAllLines(out).getLast().replaceAll(".*,", "")))
        .isCloseTo(lastOutput, within(1e-5));

    assertThat(resume(name, 3).lines().getLast().get("epochs").getAsInt()).isEqualTo(3);
  }

  /** What goes into a fingerprint must not change, or stored runs could not go on. */
  @ParameterizedTest
  @ValueSource(strings = {"sage", "gcn", "links"})
  void oneWithFingerprintsTrainsOn(String name) throws IOException {
    Files.copy(
        FORMATS.resolve(name + "-v1-fingerprints.gfx"), run.resolve("checkpoint-0000000002.gfx"));

    assertThat(resume(name, 3).lines().getLast().get("epochs").getAsInt()).isEqualTo(3);
  }

  @Test
  void aNewerOneIsRefusedByName() throws IOException {
    byte[] bytes = Files.readAllBytes(FORMATS.resolve("sage-v1.gfx"));
    bytes[11] = 3;
    Files.write(run.resolve("checkpoint-0000000002.gfx"), bytes);
    assertThat(resume("sage", 3).refusal())
        .contains("0002.gfx has version 3, and this release reads version 2");
  }
}
