package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParser;
import io.graphflux.dataset.Dataset;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No command loses a file, opens a private one, or repeats a secret. */
class OwnFilesTest {
  private Desk desk;

  @BeforeEach
  void sitDown(@TempDir Path folder) {
    desk = new Desk(folder);
    desk.put("e.csv", "from,to/=1+1,-5/-5,@x/@x,ok/ok,=1+1");
    desk.put("n.csv", "id,f,label/=1+1,1,+a/-5,2,b/@x,3,+a/ok,4,b");
  }

  private static final String TABLES = "--edges ~/e.csv --nodes ~/n.csv --split 0.5,0.25,0.25";
  private static final String TRAIN =
      "train ~/ds --epochs 1 --num-hidden 4 --fanout 1 --mode cpu-cpu-cpu --json";
  private static final String EMBED =
      "embed ~/ds --checkpoint ~/run --mode cpu-cpu-cpu --json --out ";

  private void train() {
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    assertThat(desk.run(TRAIN + " --checkpoint ~/run").lines()).hasSize(2);
  }

  private List<String> names(String folder) {
    return List.of(desk.folder().resolve(folder).toFile().list());
  }

  @Test
  void overwritingReplacesOnlyTheDataSet() {
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    List<Path> mine =
        Stream.of("notes.txt", "run/checkpoint", "mine-0.npy", "e.csv")
            .map(name -> desk.put("ds/" + name, "0,1"))
            .toList();
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("4 4");
    assertThat(mine).allMatch(Files::exists);
    assertThat(desk.counts("--edges ~/ds/e.csv")).isEqualTo("2 1");
    assertThat(names("ds")).hasSize(mine.size() + 2);
    assertThat(desk.<Long>read(data -> data.graph().edgeCount())).isOne();
    Path other = desk.put("ds/metadata.yaml", "name: somebody else's");
    assertThat(desk.load(TABLES).refusal()).contains("no data set");
    assertThat(other).content().contains("somebody");
  }

  @Test
  void overwritingKeepsADataSetThatWasMadeOrChangedByHand() throws IOException {
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    Path metadata = desk.folder().resolve("ds/metadata.yaml");
    String unmarked = Files.readString(metadata).replaceAll("# graphflux mark.*\n", "");
    Files.writeString(metadata, unmarked);
    List<String> mine = names("ds");
    assertThat(desk.load("--edges ~/e.csv").err()).contains("stay, as they may be yours");
    assertThat(names("ds")).containsAll(mine);
    assertThat(names("ds"))
        .filteredOn(name -> name.startsWith("metadata-"))
        .singleElement()
        .satisfies(name -> assertThat(metadata.resolveSibling(name)).hasContent(unmarked));

    Path edges =
        names("ds").stream()
            .filter(name -> name.startsWith("edges") && !mine.contains(name))
            .map(metadata::resolveSibling)
            .findAny()
            .orElseThrow();
    byte[] changed = Files.readAllBytes(edges);
    changed[changed.length - Integer.BYTES] ^= 1;
    Files.write(edges, changed);
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    assertThat(edges).hasBinaryContent(changed);
  }

  @Test
  void aFileThatOnlyLooksLikeAnOutputOrWasEditedSinceStays() throws IOException {
    train();
    desk.put("mine.csv", "id,e0,e1,label/ok,1,2,b");
    desk.put("mine.jsonl", "{\"id\":1,\"embedding\":[1,2],\"text\":\"mine\"}");
    assertThat(desk.run(EMBED + "~/edited.csv").status()).isZero();
    Path edited = desk.folder().resolve("edited.csv");
    Files.writeString(edited, Files.readString(edited).replace("ok", "ko"));
    for (String name : List.of("mine.csv", "mine.jsonl", "edited.csv")) {
      String before = Files.readString(desk.folder().resolve(name));
      assertThat(desk.run(EMBED + "~/" + name).refusal()).contains(name, "no earlier output");
      assertThat(desk.folder().resolve(name)).hasContent(before);
    }
  }

  @Test
  void anOutputReplacesOnlyAnEarlierOne() throws IOException {
    train();
    String feature =
        names("ds").stream()
            .filter(name -> name.startsWith("node-feature"))
            .findAny()
            .orElseThrow();
    Files.copy(desk.folder().resolve("ds/" + feature), desk.folder().resolve("x.npy"));
    for (String file : List.of("ds/" + feature, "x.npy", "n.csv")) {
      byte[] before = Files.readAllBytes(desk.folder().resolve(file));
      for (String command :
          List.of(EMBED, TRAIN + " --report ", "partition ~/ds --parts 2 --out ")) {
        assertThat(desk.run(command + "~/" + file).refusal()).contains(file);
      }
      assertThat(desk.folder().resolve(file)).hasBinaryContent(before);
    }
    for (String command :
        List.of(
            EMBED + "~/o.npy",
            EMBED + "~/o.tsv",
            EMBED + "~/o.jsonl",
            TRAIN + " --report ~/r.html",
            "partition ~/ds --parts 2 --out ~/p.txt")) {
      assertThat(List.of(desk.run(command).status(), desk.run(command).status())).containsOnly(0);
    }
    Path metadata = desk.folder().resolve("ds/metadata.yaml");
    Files.writeString(
        metadata,
        Files.readString(metadata)
            .replace(
                "\nfeature_data:\n",
                "\nfeature_data:\n- {domain: node, name: e, format: numpy, path: ../o.npy}\n"));
    assertThat(desk.run(EMBED + "~/o.npy").refusal()).contains("would delete the input");
  }

  @Test
  void whatIsPrivateStaysPrivate() throws IOException {
    Files.createDirectory(desk.folder().resolve("ds"));
    desk.mode("ds", "rwx------");
    desk.put("o.csv", "");
    desk.mode("o.csv", "rw-------");
    train();
    assertThat(desk.run(EMBED + "~/o.csv --graph-cache ~/cache").lines()).hasSize(1);
    assertThat(List.of(desk.mode("ds"), desk.mode("o.csv")))
        .containsExactly("rwx------", "rw-------");
    try (Stream<Path> files = Files.walk(desk.folder())) {
      assertThat(files.filter(file -> file.toString().endsWith(".bin")))
          .hasSize(2)
          .allSatisfy(file -> assertThat(desk.mode(file.toString())).isEqualTo("rw-------"));
    }
    desk.mode("ds/metadata.yaml", "rw-r-----");
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    for (String name : names("ds")) {
      assertThat(name.startsWith(".") || desk.mode("ds/" + name).equals("rw-r-----"))
          .as(name)
          .isTrue();
    }
  }

  @Test
  void formulasStayTextInTablesAndJsonLinesAreExact() throws IOException {
    train();
    assertThat(desk.run(EMBED + "~/o.csv --predictions").err()).contains("an apostrophe");
    assertThat(Files.readAllLines(desk.folder().resolve("o.csv")))
        .noneMatch(line -> line.contains(",\"+a"))
        .map(line -> line.substring(0, line.indexOf(',')))
        .containsExactly("id", "\"'=1+1\"", "\"-5\"", "\"'@x\"", "\"ok\"");
    assertThat(desk.run(EMBED + "~/o.jsonl").lines()).hasSize(1);
    assertThat(Files.readAllLines(desk.folder().resolve("o.jsonl")))
        .map(line -> JsonParser.parseString(line).getAsJsonObject().get("id").getAsString())
        .containsExactly("=1+1", "-5", "@x", "ok");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "info communities --valkey valkey://:s3cret@127.0.0.1:1",
        "train --valky=valkey://me:s3cret@127.0.0.1:1",
        "train --valkey-password s3cret",
        "train valkey://:s3cret@127.0.0.1:1",
        "train --epochs valkey://:s3cret@127.0.0.1:1",
        "train communities :s3cret@127.0.0.1",
        "info flickr --data-dir ~ --mirror http://me:s3cret@127.0.0.1:1",
        "import --edges a --out ~/ds jdbc:x://db?password=s3cret"
      })
  void noMessageRepeatsAPassword(String command) {
    assertThat(desk.run(command).refusal()).doesNotContain("s3cret");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void resultsThatCannotBeWrittenAreAFailure() throws Exception {
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    for (String command : List.of(TRAIN, "--help")) {
      Process run = desk.process(command).redirectOutput(new File("/dev/full")).start();
      assertThat(run.errorReader().readAllAsString())
          .contains("standard output cannot be written")
          .doesNotContain("\tat ");
      assertThat(run.waitFor()).isEqualTo(2);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void withNoRoomTheOldFilesStayAndOneMessageSaysWhy() throws Exception {
    train();
    Path report = desk.folder().resolve("r.html");
    assertThat(desk.run(TRAIN + " --report " + report).status()).isZero();
    String old = Files.readString(report);
    for (String command :
        List.of(TRAIN + " --report ~/r.html", "import --edges ~/e.csv --out ~/new")) {
      ProcessBuilder limited = desk.process(command);
      limited.command().addAll(0, List.of("sh", "-c", "ulimit -f 2 && exec \"$@\"", "sh"));
      Process run = limited.start();
      assertThat(run.errorReader().readAllAsString()).contains("make room").doesNotContain("\tat ");
      assertThat(run.waitFor()).isEqualTo(2);
    }
    assertThat(report).hasContent(old);
    assertThat(names("")).noneMatch(name -> name.startsWith(".")).doesNotContain("new");
  }

  @Test
  void theNextImportClearsUpAfterAKilledOne() throws Exception {
    desk.put("big.csv", "1,2/".repeat(3_000_000));
    Process run = desk.process("import --edges ~/big.csv --out ~/ds").start();
    assertThat(run.inputReader().readLine()).contains("2 columns");
    run.destroyForcibly().waitFor();
    assertThat(names("")).anyMatch(name -> name.startsWith(".")).doesNotContain("ds");
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    assertThat(names("")).noneMatch(name -> name.startsWith("."));
  }

  @Test
  void aFailureOfTheDiskIsNoBadArgument() {
    assertThat(desk.counts(TABLES)).isEqualTo("4 4");
    try (Dataset data = Dataset.open(desk.folder().resolve("ds"))) {
      assertThatThrownBy(() -> data.writeTo(desk.folder().resolve("e.csv/below")))
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void aFaultInTheCodeIsNoBadInput() {
    StringWriter err = new StringWriter();
    PrintWriter faulty =
        new PrintWriter(new StringWriter()) {
          @Override
          public void println(String line) {
            throw new NumberFormatException("a bug");
          }
        };
    assertThat(Main.run(faulty, new PrintWriter(err, true), "info", "communities")).isOne();
    assertThat(err.toString()).contains("a bug", "\tat ");
  }
}
