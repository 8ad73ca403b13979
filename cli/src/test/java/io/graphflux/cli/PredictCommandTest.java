package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PredictCommandTest {
  @TempDir static Path folder;
  private static Path data;
  private static Path run;

  @BeforeAll
  static void train() throws IOException {
    Function<IntFunction<String>, String> rows =
        row -> IntStream.range(0, 60).mapToObj(row).collect(Collectors.joining("\n"));
    Path edges =
        Files.writeString(
            folder.resolve("edges.csv"),
            "source,target\n" + rows.apply(i -> "n" + i + ",n" + (i * 7 + 1) % 60));
    Path nodes =
        Files.writeString(
            folder.resolve("nodes.csv"),
            "id,age,score,label\n"
                + rows.apply(i -> "n" + i + "," + i % 7 + "," + i % 5 + "," + i % 2));
    data = folder.resolve("data");
    run = folder.resolve("run");
    Cli.run("import", "--edges", edges, "--nodes", nodes, "--undirected", "--out", data, "--json")
        .lines();
    Cli.run(
            "train",
            data,
            "--epochs=2",
            "--num-hidden=8",
            "--fanout=2,2",
            "--feature-scale=0.5",
            "--checkpoint",
            run,
            "--json")
        .lines();
  }

  private static Cli predict(Path source, String input, Object... flags) {
    return Cli.reading(
        input,
        Stream.concat(Stream.of("predict", source, "--checkpoint", run), Stream.of(flags))
            .toArray());
  }

  @Test
  void answersHaveTheNumbersOfEmbedOnTheSavedDataSet(@TempDir Path out) throws IOException {
    String input =
        """
        \uFEFF{"node":"zo\u00eb","features":{"feat":[0.5,1]}}\r
        {"edge":["zo\u00eb","n1"]}

        {"edge":["n2","zo\u00eb"]}
        {"remove":["n0","n1"]}
        {"node":"n2","features":{"feat":[6,-3e0]}}
        {"score":"n1"}
        {"score":"zo\u00eb"}""";
    Path saved = out.resolve("saved");
    List<JsonObject> answers = predict(data, input, "--fanout=-1,-1", "--save", saved).lines();
    Path file = out.resolve("all.jsonl");
    Cli.run(
            "embed",
            saved,
            "--checkpoint",
            run,
            "--feature-scale=0.5",
            "--predictions",
            "--out",
            file,
            "--json")
        .lines();
    assertThat(answers)
        .map(answer -> answer.get("id").getAsString())
        .containsExactly("n1", "zo\u00eb");
    for (JsonObject answer : answers) {
      assertThat(answer.keySet()).containsExactly("id", "scores");
      assertThat(
              Files.readAllLines(file).stream()
                  .map(line -> JsonParser.parseString(line).getAsJsonObject()))
          .filteredOn(row -> row.get("id").equals(answer.get("id")))
          .singleElement()
          .satisfies(
              row ->
                  assertThat(row.getAsJsonArray("scores").get(0).getAsFloat())
                      .isCloseTo(
                          answer.getAsJsonArray("scores").get(0).getAsFloat(), within(1e-6f)));
    }
    predict(saved, "{\"remove\":[\"n2\",\"zo\u00eb\"]}", "--save", saved).lines();
    assertThat(Cli.run("info", saved, "--json").lines().getFirst().get("edges").getAsInt())
        .isEqualTo(Cli.run("info", data, "--json").lines().getFirst().get("edges").getAsInt());
    assertThat(predict(data, "{\"score\":\"n1\"}", "--save", saved))
        .satisfies(refused -> assertThat(refused.refusal()).contains("another live graph saved"))
        .extracting(Cli::out)
        .isEqualTo("");
    assertThat(predict(data, "", "--save", data).refusal()).contains("no live graph saved");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"node":"n1","features":{"feat":[1]}} | has 1 values; give 2
          {"node":"n1","features":{"feat":[1,NaN]}} | not JSON
          {"node":"n1","features":{"feat":[1,1e999]}} | finite numbers
          {"node":"n1","features":{"feat":[1,null]}} | is null
          {"node":"n1","features":{"feat":["1","2"]}} | give numbers
          {"node":"n1","features":[1,2]} | is no object
          {"node":"n1","feature":{"feat":[1,2]}} | no key beside
          {"node":"new"} | has no "feat"
          {"edge":["n1","n2"],"type":"likes"} | no edge type "likes"
          {"edge":["n1","n2","n3"]} | give 2
          {"edge":["n9","n1"],"score":"n1"} | just one of
          {"edge":["n9","n1"]} {"score":"n1"} | not JSON
          {"score":"n1","score":"n2"} | given twice
          {"score":1.5} | whole number
          {"score":1.2345678901234568e18} | rounded
          {"score":"nobody"} | no node has the id
          {"score":["n1","n2"]} | scores nodes
          {"expire":5} | none can expire
          ["n1"] | no JSON object
          LONG | longer than
          DEEP | not JSON
          """)
  void aBadLineIsAnsweredByItsNumberAndChangesNothing(String line, String reason) {
    String bad =
        line.replace("LONG", " ".repeat(2 << 20) + "{\"score\":\"n1\"}")
            .replace("DEEP", "[".repeat(100_000));
    Cli run = predict(data, "{\"score\":\"n1\"}\n" + bad + "\n{\"score\":\"n1\"}\n");
    assertThat(run.refusal()).isEmpty();
    List<String> lines = run.out().lines().toList();
    assertThat(lines).hasSize(3).endsWith(lines.getFirst());
    assertThat(lines.get(1))
        .startsWith("{\"line\":2,\"error\":")
        .contains(reason.replace("\"", "\\\""));
  }

  @Test
  void fanoutsForOtherLayersAreRefused() {
    assertThat(predict(data, "", "--fanout=5").refusal()).contains("trained with 2");
  }
}
