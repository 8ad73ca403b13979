package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.fixtures.SharedData;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionCommandTest {
  @TempDir Path folder;

  /** METIS 5.1 cuts 2,174 of Cora's stored edges with {@code gpmetis -ufactor=30}. */
  @Test
  void coraIsCutNearlyAsWellAsByMetisAndTheFileReadsBack() {
    Path cora = SharedData.unpack("cora");
    Path file = folder.resolve("parts");
    JsonObject made =
        Cli.run("partition", cora, "--parts", 40, "--out", file, "--json").lines().getFirst();
    assertThat(made.get("edge_cut").getAsInt()).isLessThan(2174 * 11 / 10);
    assertThat(made.get("largest_part").getAsInt()).isLessThanOrEqualTo(69);
    JsonObject read = Cli.run("partition", cora, "--partition", file, "--json").lines().getFirst();
    assertThat(read.get("edge_cut")).isEqualTo(made.get("edge_cut"));
  }

  @Test
  void badFlagsAreRefused() {
    assertThat(Cli.run("partition", "communities", "--parts", 0).refusal()).contains("parts is 0");
    assertThat(Cli.run("partition", "communities", "--out", folder).refusal())
        .contains("name a file");
    assertThat(Cli.run("partition", "communities", "--parts", 2, "--partition", "x").refusal())
        .contains("leave out --parts");
  }

  @Test
  void theImbalanceDecidesWhetherUnequalCliquesStayWhole() {
    Desk desk = new Desk(folder);
    desk.put(
        "e.csv",
        "source,target/"
            + Desk.rows(144, i -> i / 12 + "," + i % 12)
            + "/"
            + Desk.rows(64, i -> (12 + i / 8) + "," + (12 + i % 8)));
    desk.load("--edges ~/e.csv").lines();

    assertThat(desk.run("partition ~/ds --parts 2").out()).contains("at most 10 nodes");
    assertThat(desk.run("partition ~/ds --parts 2 --imbalance 0.25").out())
        .contains("at most 12 nodes cut 0 of 208");
  }
}
