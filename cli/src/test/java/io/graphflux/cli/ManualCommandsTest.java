package io.graphflux.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.device.DataType;
import io.graphflux.files.NpyStream;
import io.graphflux.fixtures.LocalValkey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each page's {@code ./graphflux} lines in order, briefly and on one tiny data set. */
class ManualCommandsTest {
  /** Another folder holds the manual of a release, whose commands must still run. */
  private static final Path MANUAL = Path.of(System.getProperty("graphflux.manual", ".."));

  private static final int NODES = 100;
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\w+=\\S+ )?\\./graphflux ([^#<\n]*)");
  private static final Pattern FILE = Pattern.compile(".*\\.(csv|parquet|npy)");
  private static final Map<String, List<String>> BRIEFLY =
      Map.of(
          "train", List.of("--epochs=1", "--num-hidden=8"),
          "bench", List.of("--warmup=0", "--windows=1", "--batches=1"));

  @TempDir static Path inputs;

  @BeforeAll
  static void writeInputs() throws IOException, SQLException {
    table("edges.csv", "source,target,timestamp", i -> i + "," + (i + 1) % NODES + "," + i);
    table("nodes.csv", "id,age,label", i -> i + "," + i % 7 + "," + i % 2);
    table("users.csv", "id,age", i -> i + "," + i % 7);
    table("ratings.csv", "user,movie,rating", i -> i / 5 + "," + i % 7 + "," + (1 + i % 5));
    table("payments.csv", "source,target,amount", i -> i + "," + (i + 1) % NODES + "," + i % 9);
    table("accounts.csv", "id,age,label", i -> i + "," + i % 7 + "," + i % 2);
    table("likes.csv", "source,target", i -> i + "," + i % 3);
    byte[] header = NpyStream.header(DataType.FLOAT32, 3, 2);
    Files.write(inputs.resolve("items.npy"), Arrays.copyOf(header, header.length + 3 * 2 * 4));
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = database.createStatement()) {
      sql.execute(
          "COPY (SELECT 0 AS source, 1 AS target) TO '" + inputs.resolve("follows.parquet") + "'");
    }
    Cli.run(
            "import",
            "--edges",
            inputs.resolve("edges.csv"),
            "--nodes",
            inputs.resolve("nodes.csv"),
            "--undirected",
            "--json",
            "--out",
            inputs.resolve("data"))
        .lines();
  }

  static Stream<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(MANUAL.resolve("README.md")));
    try (Stream<Path> docs = Files.walk(MANUAL.resolve("docs"))) {
      for (Path page : docs.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
        if (!commands(page).isEmpty()) {
          pages.add(page);
        }
      }
    }
    return pages.stream();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyCommandSucceeds(Path page, @TempDir Path outputs) throws IOException {
    List<String> commands = commands(page);
    assertThat(commands).isNotEmpty();
    try (LocalValkey server =
        commands.toString().contains("valkey://") ? new LocalValkey(outputs) : null) {
      for (String command : commands) {
        List<String> words = List.of(command.split(" +", -1));
        List<String> args = new ArrayList<>(words.subList(0, 1));
        for (int i = 1; i < words.size(); i++) {
          String word = words.get(i);
          args.add(
              word.startsWith("valkey://")
                  ? server.uri()
                  : placed(word, i, words.get(i - 1), outputs));
        }
        args.addAll(BRIEFLY.getOrDefault(words.getFirst(), List.of()));
        Cli run = Cli.run(args.toArray());
        assertThat(run.status()).as(command + ": " + run.err()).isZero();
      }
    }
  }

  /** The word, or the place of the file or folder that it stands for. */
  private static String placed(String word, int position, String before, Path outputs) {
    if (List.of("--out", "--checkpoint", "--report", "--save").contains(before)) {
      return outputs.resolve(word).toString();
    }
    if (position == 1 && !word.startsWith("-")) {
      return (Files.exists(outputs.resolve(word)) ? outputs.resolve(word) : inputs.resolve("data"))
          .toString();
    }
    return FILE.matcher(word).matches()
        ? word.replaceFirst("[^=]*$", "") + inputs.resolve(word.replaceFirst(".*=", ""))
        : word;
  }

  /** Optional flags, which the manual puts in brackets, are given. */
  private static List<String> commands(Path page) throws IOException {
    return COMMAND
        .matcher(Files.readString(page).replace("\\\n", ""))
        .results()
        .map(line -> line.group(1).replaceAll("[\\[\\]]", "").strip())
        .toList();
  }

  private static void table(String name, String header, IntFunction<String> row)
      throws IOException {
    Files.writeString(
        inputs.resolve(name),
        IntStream.range(0, NODES).mapToObj(row).collect(joining("\n", header + "\n", "\n")));
  }
}
