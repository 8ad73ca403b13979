package io.graphflux.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command shows a newcomer: help, completion, progress and remedies. */
class GuidanceTest {
  @TempDir Path folder;

  private Cli run(String command) {
    return Cli.run((Object[]) command.replace("~", folder.toString()).split(" "));
  }

  private static List<String> flags(String help) {
    return Pattern.compile("(?m)^(?:  -\\w, | {6})(--[\\w\\[\\]-]+)")
        .matcher(help)
        .results()
        .map(flag -> flag.group(1).replace("[no-]", ""))
        .toList();
  }

  @Test
  void trainShowsTenFlagsAndOnRequestAllInGroups() {
    String all = run("train --help-all").out();

    assertThat(flags(run("train --help").out())).hasSize(10);
    assertThat(run("train --help").out()).contains("Examples:", "--help-all");
    assertThat(all)
        .containsSubsequence("The run:", "--epochs", "Links:", "--negatives", "The GPU:");
    assertThat(flags(all))
        .containsExactlyInAnyOrderElementsOf(
            Main.commandLine().getSubcommands().get("train").getCommandSpec().options().stream()
                .map(flag -> flag.longestName())
                .toList());
  }

  @Test
  void bashCompletesCommandsAndFlags() throws IOException {
    Path script = Files.writeString(folder.resolve("completion"), run("completion").out());
    String complete =
        """
        source "$0"
        try() { COMPREPLY=(); COMP_LINE=$* COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _complete_graphflux; echo "${COMPREPLY[*]}"; }
        try graphflux tra; try graphflux train --fano
        try graphflux train --model ga; try graphflux train --cache-policy lo
        try graphflux train --sample-mode sh
        compopt() { echo "$*"; }; try graphflux import --edges e
        """;
    Process bash = new ProcessBuilder("bash", "-c", complete, script.toString()).start();

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo("train\n--fanout\ngat\nlookahead\nshadow\n-o default\n\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--fanout 2", "--history"})
  void barsCoverTrainingAndValidationOnATerminalAlone(String batches) {
    run("generate --nodes 200 --out ~/graph");
    String train = "train ~/graph --epochs 1 --num-hidden 4 " + batches;
    assertThat(run(train).err()).doesNotContain("%", "\r");
    System.setProperty("graphflux.columns", "80");
    try {
      assertThat(run(train).err())
          .containsSubsequence("\rtrain 100%", "\rinfer 100%")
          .endsWith("\r\033[K");
    } finally {
      System.clearProperty("graphflux.columns");
    }
  }

  /** Runs the last line of the refusal. */
  private Cli remedy(String refused) {
    String command = run(refused).refusal().lines().toList().getLast();
    assertThat(command).startsWith("  graphflux ");
    return run(command.substring("  graphflux ".length()));
  }

  @Test
  void remediesAreCommandsThatWork() throws IOException {
    Files.writeString(folder.resolve("pals.csv"), "source,target\nann,bo\n");
    run("generate --nodes 100 --out ~/graph");
    String train = "train ~/graph --epochs 1 --num-hidden 4 --checkpoint ~/run";
    run(train);

    assertThat(remedy("train ~/pals.csv").out()).contains("Wrote 2 nodes and 1 edges");
    assertThat(remedy("import --edges ~/pals.csv --out ~/pals").out()).contains("Wrote 2 nodes");
    assertThat(remedy(train).out()).contains("weights_sha256");
    assertThat(run("train ~/graph --resume").refusal().lines()).hasSize(1);
  }

  @Test
  void aSlipGetsASuggestion() {
    assertThat(run("train --epoch 1").refusal()).contains("try --epochs");
    assertThat(run("tran").refusal()).contains("try train");
  }
}
