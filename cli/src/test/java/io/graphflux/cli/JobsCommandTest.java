package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The usual jobs, from tables with a planted signal to scores and predictions. */
class JobsCommandTest {
  private static final String SMALL = " --num-hidden 16 --lr 0.02 --dropout 0.1";

  @TempDir Path folder;
  private final SplittableRandom random = new SplittableRandom(1);

  /** Words that start with @ are files in the folder. */
  private Cli run(String command) {
    return Cli.run(
        Stream.of((command + " --json").split(" "))
            .map(word -> word.replaceFirst("(^|=)@", "$1" + folder + "/"))
            .toArray());
  }

  private JsonObject result(String command) {
    return run(command).lines().getLast();
  }

  private double score(String command, String field) {
    return result(command).get(field).getAsDouble();
  }

  private void table(String name, String header, int rows, IntFunction<String> row)
      throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Stream<String> first = header.isEmpty() ? Stream.of() : Stream.of(header);
    Files.write(
        folder.resolve(name),
        Stream.concat(first, IntStream.range(0, rows).mapToObj(row)).toList());
  }

  /** One account in 12 is a fraud, and only the amounts that it gets tell. */
  private void importPayments() throws IOException {
    table(
        "accounts.csv",
        "id,age,label",
        600,
        i -> "a" + i + "," + random.nextDouble() + "," + (i % 12 == 0 ? "fraud" : "honest"));
    table(
        "payments.csv",
        "source,target,amount",
        2400,
        i ->
            "a"
                + random.nextInt(600)
                + ",a"
                + i / 4
                + ","
                + (random.nextInt(5000) + (i % 48 == 0 ? 20_000 : 0)));
    result("import --edges @payments.csv --nodes @accounts.csv --split 0.5,0.2,0.3 --out @bank");
  }

  @Test
  void fraudIsFoundInTheEdgesByDefault() throws IOException {
    importPayments();
    String train = "train @bank --fanout 5 --epochs 30" + SMALL;
    JsonObject usual = result(train);

    assertThat(usual.get("metric").getAsString()).isEqualTo("pr_auc");
    assertThat(usual.get("test_pr_auc").getAsDouble()).isGreaterThan(0.95);
    result(train + " --epochs 1 --checkpoint @run");
    result("embed @bank --checkpoint @run --predictions --out @risk.csv");
    assertThat(folder.resolve("risk.csv"))
        .content()
        .startsWith("id,class,\"p_fraud\",\"p_honest\"\n");
    assertThat(score(train + " --edge-feature none", "test_auc")).isLessThan(0.75);
    assertThat(result(train + " --class-weights balanced").get("weights_sha256"))
        .isNotEqualTo(usual.get("weights_sha256"));
    assertThat(run(train + " --model gcn").err()).contains("The edge features [feat] are not used");
    assertThat(run(train + " --class-weights even").refusal()).contains("give balanced");
  }

  @Test
  void aResumedRunKeepsItsPartsAndMetric() throws IOException {
    importPayments();
    String train = "train @bank --fanout 5" + SMALL;
    String own = " --edge-feature none --metric roc_auc";
    result(train + own + " --epochs 1 --checkpoint @run");

    assertThat(result(train + " --epochs 3 --checkpoint @run --resume").get("weights_sha256"))
        .isEqualTo(result(train + own + " --epochs 3").get("weights_sha256"));
  }

  @Test
  void quantitiesArePredictedInTheirUnit() throws IOException {
    double[] size = random.doubles(400).toArray();
    table(
        "houses.csv",
        "id,size,price",
        400,
        i ->
            i
                + ","
                + (50 + 200 * size[i])
                + ","
                + (300_000.5 + 100_000 * (size[i] + size[(i + 1) % 400])));
    table("next.csv", "source,target", 400, i -> (i + 1) % 400 + "," + i);
    result("import --edges @next.csv --nodes @houses.csv --label-column price --out @town");
    List<JsonObject> lines =
        run("train @town --fanout 2 --epochs 60 --batch-size 64 --checkpoint @run" + SMALL).lines();
    JsonObject last = lines.getLast();
    result("embed @town --checkpoint @run --predictions --out @prices.csv");

    // The mean is 41,000 off.
    assertThat(last.get("test_rmse").getAsDouble()).isLessThan(8000);
    assertThat(last.get("test_mae").getAsDouble()).isLessThan(last.get("test_rmse").getAsDouble());
    assertThat(last.get("best_val_metric").getAsDouble())
        .isEqualTo(
            lines.subList(0, lines.size() - 1).stream()
                .mapToDouble(line -> line.get("val_metric").getAsDouble())
                .min()
                .orElseThrow());
    assertThat(
            Double.parseDouble(
                Files.readAllLines(folder.resolve("prices.csv")).get(1).split(",", -1)[1]))
        .isCloseTo(300_000 + 100_000 * (size[0] + size[1]), within(20_000.0));
  }

  @Test
  void severalColumnsAreSeveralTargetsAndMayHaveGaps() throws IOException {
    table(
        "farms.csv",
        "id,size,price,yield",
        100,
        i -> i + "," + i % 7 + "," + (i + 0.5) + "," + (i % 2 == 0 ? "" : i / 3.0));
    table("next.csv", "source,target", 100, i -> (i + 1) % 100 + "," + i);
    result("import --edges @next.csv --nodes @farms.csv --label-column price,yield --out @land");
    JsonObject last = result("train @land --epochs 1 --checkpoint @run" + SMALL);

    assertThat(last.getAsJsonObject("settings").get("a training set of").getAsInt()).isEqualTo(80);
    assertThat(
            result("embed @land --checkpoint @run --predictions --out @y.csv")
                .get("columns")
                .getAsInt())
        .isEqualTo(2);
  }

  /** Each user has about 8 of the 20 items of one of 10 tastes. */
  private String purchase(int row) {
    int user = row % 200;
    return "u" + user + ",i" + (user % 10 * 20 + random.nextInt(20));
  }

  @Test
  void aRecommendersRowsWorkInAnIndexAlsoForNewUsers() throws IOException {
    List<String> rows = IntStream.range(0, 2000).mapToObj(this::purchase).distinct().toList();
    table("buys.csv", "user,item", rows.size(), rows::get);
    table(
        "later.csv",
        "user,item",
        rows.size() + 5,
        i -> i < 5 ? "newcomer,i" + (60 + i) : rows.get(i - 5));
    result("import --edges user:buys:item=@buys.csv --undirected --split 0.8,0.1,0.1 --out @shop");
    result("import --edges user:buys:item=@later.csv --undirected --out @grown");
    JsonObject last =
        result(
            "train @shop --fanout 10,10 --epochs 40 --batch-size 256 --checkpoint @run --num-hidden 64 --lr 0.005 --dropout 0.1");
    Cli users = run("embed @grown --checkpoint @run --type user --out @users.jsonl");
    result("embed @grown --checkpoint @run --type item --out @items.jsonl");
    double[] newcomer = rows("users.jsonl").get("newcomer");
    Map<String, double[]> items = rows("items.jsonl");
    ToDoubleFunction<String> distance =
        id -> -IntStream.range(0, 64).mapToDouble(i -> newcomer[i] * items.get(id)[i]).sum();

    // Chance is 0.05.
    assertThat(last.get("test_recall_at_10").getAsDouble()).isGreaterThan(0.3);
    assertThat(users.err()).contains("1 nodes are new");
    assertThat(items.keySet().stream().sorted(Comparator.comparingDouble(distance)).limit(5))
        .allMatch(id -> id.matches("i[67]\\d"));
    assertThat(run("train @shop --decoder perceptron --metric ndcg@5").refusal())
        .contains("--decoder dot");
  }

  @Test
  void linksWithTimesAreRetrievedToo() throws IOException {
    table("buys.csv", "user,item,timestamp", 2000, i -> purchase(i) + "," + i);
    result("import --edges user:buys:item=@buys.csv --undirected --split-by-time --out @shop");

    assertThat(
            score(
                "train @shop --epochs 25 --batch-size 256 --metric recall@20" + SMALL,
                "test_recall_at_20"))
        .as("against 0.1 by chance")
        .isGreaterThan(0.35);
  }

  private Map<String, double[]> rows(String file) throws IOException {
    return Files.readAllLines(folder.resolve(file)).stream()
        .map(line -> JsonParser.parseString(line).getAsJsonObject())
        .collect(
            Collectors.toMap(
                row -> row.get("id").getAsString(),
                row ->
                    row.getAsJsonArray("embedding").asList().stream()
                        .mapToDouble(JsonElement::getAsDouble)
                        .toArray()));
  }

  @Test
  void graphsArePooled() throws IOException {
    // Paths of six nodes, whose class is whether two marked ones are neighbours.
    table("TU/M_graph_indicator.txt", "", 1200, node -> "" + (node / 6 + 1));
    table("TU/M_graph_labels.txt", "", 200, graph -> "" + graph % 2);
    table(
        "TU/M_node_labels.txt",
        "",
        1200,
        node -> node % 6 == 1 || node % 6 == (node / 6 % 2 == 0 ? 4 : 2) ? "1" : "0");
    table(
        "TU/M_A.txt",
        "",
        1000,
        edge -> (edge / 5 * 6 + edge % 5 + 1) + ", " + (edge / 5 * 6 + edge % 5 + 2));
    result("import --edges @TU --undirected --out @molecules");

    assertThat(score("train @molecules --epochs 15 --checkpoint @run" + SMALL, "test_accuracy"))
        .isEqualTo(1);
    result("embed @molecules --checkpoint @run --predictions --out @classes.csv");
    List<String> lines = Files.readAllLines(folder.resolve("classes.csv"));
    assertThat(lines).hasSize(201);
    assertThat(lines.getLast().replace("\"", "")).startsWith("199,1,");
    Files.delete(folder.resolve("TU/M_graph_labels.txt"));
    result("import --edges @TU --undirected --out @unlabelled");
    result("embed @unlabelled --checkpoint @run --predictions --out @new.csv");
    assertThat(Files.readAllLines(folder.resolve("new.csv"))).isEqualTo(lines);
    table("TU/M_node_labels.txt", "", 1200, node -> "" + (1 + node % 2));
    result("import --edges @TU --undirected --out @others");
    assertThat(run("embed @others --checkpoint @run --out @others.csv").refusal())
        .contains("one-hot labels 0 to 1", "one-hot labels 1 to 2");
    assertThat(run("train @molecules --fanout 3").refusal())
        .contains("--fanout does not apply to whole graphs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shadow --fanout 3,3 --batch-size 64",
        "cluster --parts 6 --parts-per-batch 2",
        "saint --batch-size 80 --walk-length 3"
      })
  void subgraphsTakeAnyDepthAndResume(String mode) {
    result("generate --nodes 1000 --out @graph");
    String train = "train @graph --layers 4 --sample-mode " + mode + SMALL;
    JsonObject whole = result(train + " --epochs 16");
    result(train + " --epochs 2 --checkpoint @run");

    // Chance is 1 in 8.
    assertThat(whole.get("test_accuracy").getAsDouble()).isGreaterThan(0.5);
    assertThat(result(train + " --epochs 16 --checkpoint @run --resume").get("weights_sha256"))
        .isEqualTo(whole.get("weights_sha256"));
    assertThat(result("embed @graph --checkpoint @run --out @rows.npy").get("nodes").getAsInt())
        .isEqualTo(1000);
    assertThat(run(train + " --layer-dependency").refusal()).contains("does not apply");
  }

  @Test
  void theResultAndTheReportSayHowTheRunWasMade() {
    result("generate --nodes 300 --out @graph");
    JsonObject last =
        result("train @graph --epochs 1 --fanout 3,2 --seed 7 --report @run.html" + SMALL);
    JsonObject settings = last.getAsJsonObject("settings");

    assertThat(Cli.run("--version").out()).contains(last.get("version").getAsString());
    assertThat(settings.get("learning rate").getAsDouble()).isEqualTo(0.02);
    assertThat(settings.get("seed").getAsInt()).isEqualTo(7);
    assertThat(settings.get("--fanout").getAsString()).isEqualTo("3,2");
    assertThat(settings.get("sampling").getAsString()).contains("labor");
    assertThat(folder.resolve("run.html"))
        .content()
        .contains("GraphFlux " + Main.VERSION, "<th>learning rate</th><td>0.02</td>");
  }
}
