package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class MainTest {
  private static final List<String> FLAGS =
      Main.commandLine().getSubcommands().entrySet().stream()
          .flatMap(
              command ->
                  command.getValue().getCommandSpec().optionsMap().keySet().stream()
                      .map(flag -> command.getKey() + " " + flag))
          .toList();

  @Test
  void everyReleasedFlagIsStillThere() throws IOException {
    assertThat(FLAGS)
        .containsAll(Files.readAllLines(Path.of("src/test/resources/released-flags.txt")));
  }

  @Test
  void helpKnowsEveryCommandAndEachCommandItsOwn() {
    assertThat(Cli.run("--help").out()).contains("sample", "valkey-load");
    assertThat(Cli.run("help", "train").out())
        .contains("--epochs")
        .isEqualTo(Cli.run("train", "--help").out());
    assertThat(Cli.run().refusal()).contains("graphflux --help");
    assertThat(Cli.run("trian").refusal()).contains("trian");
  }

  @Test
  void theVersionIsTheBuilds() throws IOException {
    for (String pom : List.of("../pom.xml", "../bom/pom.xml")) {
      assertThat(Files.readString(Path.of(pom)).replace("-SNAPSHOT", ""))
          .contains("\n  <version>" + Main.VERSION + "</version>");
    }
    assertThat(Path.of("../integrations/pyg/pyproject.toml"))
        .content()
        .contains("version = \"" + Main.VERSION + "\"");
    assertThat(Cli.run("--version").out()).isEqualToIgnoringNewLines("GraphFlux " + Main.VERSION);
  }

  @Test
  void theBomNamesTheReactorThatIsTested() {
    String tested = Flux.class.getPackage().getImplementationVersion();
    assertThat(Path.of("../bom/pom.xml")).content().contains("<reactor.version>" + tested + "<");
  }

  @Test
  void theLaunchersRehearsalSucceeds(@TempDir Path folder) {
    StringWriter out = new StringWriter();
    int status = Rehearsal.run(new PrintWriter(out, true), folder.resolve("data").toString());
    assertThat(status).as(out.toString()).isZero();
  }
}
