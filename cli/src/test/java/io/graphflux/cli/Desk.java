package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.dataset.Dataset;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A user's folder. In commands and queries, {@code ~} stands for it. */
record Desk(Path folder) {
  /** Writes a file, with a line for each part between slashes. */
  Path put(String name, String lines) {
    try {
      Files.createDirectories(folder.resolve(name).getParent());
      return Files.writeString(folder.resolve(name), lines.replace('/', '\n'));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String rows(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("/"));
  }

  void sql(String statements) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = database.createStatement()) {
      statement.execute(statements.replace("~", folder.toString()));
    }
  }

  private List<String> words(String command) {
    return Stream.of(command.split(" +", -1))
        .map(word -> word.replace("~", folder.toString()))
        .toList();
  }

  Cli run(String command) {
    return Cli.run(words(command).toArray());
  }

  /** The command as a process of its own. */
  ProcessBuilder process(String command) {
    List<String> all =
        new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
    all.addAll(List.of("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"));
    all.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path")));
    all.add(Main.class.getName());
    all.addAll(words(command));
    return new ProcessBuilder(all);
  }

  /** Imports into {@code ~/ds}. */
  Cli load(String flags) {
    return run("import " + flags + " --out ~/ds --overwrite --json");
  }

  /** The nodes and edges of an import that must succeed. */
  String counts(String flags) {
    return countsOf(load(flags));
  }

  /** The same for each command that a refused import suggests. */
  List<String> readings(String flags) {
    return suggested(flags).stream().map(command -> countsOf(run(command))).toList();
  }

  List<String> suggested(String flags) {
    List<String> commands =
        load(flags)
            .refusal()
            .lines()
            .filter(line -> line.startsWith("    graphflux "))
            .map(line -> line.substring("    graphflux ".length()))
            .toList();
    assertThat(commands).isNotEmpty();
    return commands;
  }

  <T> T read(Function<Dataset, T> reader) {
    try (Dataset data = Dataset.open(folder.resolve("ds"))) {
      return reader.apply(data);
    }
  }

  /** One field of a batch of {@code ~/ds}, as JSON. */
  String sample(String flags, String field) {
    return run("sample ~/ds --json " + flags).lines().getFirst().get(field).toString();
  }

  String mode(String name) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name)));
  }

  void mode(String name, String permissions) throws IOException {
    Files.setPosixFilePermissions(
        folder.resolve(name), PosixFilePermissions.fromString(permissions));
  }

  private static String countsOf(Cli run) {
    JsonObject report = run.lines().getFirst();
    return report.get("nodes") + " " + report.get("edges");
  }
}
