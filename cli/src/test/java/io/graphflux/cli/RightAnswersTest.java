package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import io.graphflux.fixtures.HandMade;
import io.graphflux.training.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs on which the command once printed a wrong number with status 0. */
class RightAnswersTest {
  private static final String BUYS = "user:buys:item";

  @TempDir Path work;

  private final SplittableRandom random = new SplittableRandom(1);

  private static JsonObject train(Path data, String flags, Object... more) {
    return TrainCommandTest.train(data, flags, more).lines().getLast();
  }

  private static double number(JsonObject result, String field) {
    return result.get(field).getAsDouble();
  }

  private Cli embed(Path data, String... flags) {
    return Cli.run(
        Stream.concat(
                Stream.of(
                    "embed",
                    data,
                    "--json",
                    "--checkpoint",
                    work.resolve("run"),
                    "--out",
                    work.resolve("rows.csv")),
                Stream.of(flags))
            .toArray());
  }

  private List<String> embedded(Path data, String... flags) throws IOException {
    embed(data, flags).lines();
    return Files.readAllLines(work.resolve("rows.csv"));
  }

  private static int setOf(int item) {
    return Math.max(0, item % 4 - 1);
  }

  private HandMade labelledNodes(
      int count, IntFunction<double[]> features, IntFunction<double[]> labels) {
    HandMade data = new HandMade();
    for (int i = 0; i < count; i++) {
      data.item(setOf(i), "", data.node("", features.apply(i)))
          .column(setOf(i), "", "labels", labels.apply(i));
    }
    return data.edge("", 0, 1).edge("", 1, 0);
  }

  private HandMade randomLinks() {
    HandMade data = new HandMade().nodes("", 400);
    for (int i = 0; i < 2400; i++) {
      int source = random.nextInt(400);
      int destination = random.nextInt(400);
      data.edge("", source, destination)
          .edge("", destination, source)
          .item(setOf(i), "", source, destination);
    }
    return data;
  }

  /** Imports a ring of 60 nodes, whose table has {@code rows} in the given order. */
  private Path imported(
      String name, String header, IntStream order, IntFunction<String> rows, Object... flags)
      throws IOException {
    Path nodes =
        Files.writeString(
            work.resolve("nodes.csv"),
            order
                .mapToObj(i -> "n" + i + "," + rows.apply(i))
                .collect(Collectors.joining("\n", "id," + header + "\n", "")));
    Path edges =
        Files.writeString(
            work.resolve("edges.csv"),
            IntStream.range(0, 60)
                .mapToObj(i -> "n" + i + ",n" + (i + 1) % 60)
                .collect(Collectors.joining("\n", "source,target\n", "")));
    Cli.run(
            Stream.concat(
                    Stream.of(
                        "import",
                        "--json",
                        "--edges",
                        edges,
                        "--nodes",
                        nodes,
                        "--out",
                        work.resolve(name)),
                    Stream.of(flags))
                .toArray())
        .lines();
    return work.resolve(name);
  }

  @Test
  void embedSeesEachNodeAtItsTimeAndWithinTheWindow() throws IOException {
    // The last of a node's three neighbours before its time tells its class; the others, the
    // opposite.
    HandMade data = new HandMade();
    int[] labels = random.ints(80, 0, 2).toArray();
    for (int i = 0; i < labels.length; i++) {
      data.item(setOf(i), "", data.node("", 0))
          .column(setOf(i), "", "labels", labels[i])
          .column(setOf(i), "", "timestamp", 100 + i);
    }
    int[] markers = {data.node("", -1), data.node("", 1)};
    for (int i = 0; i < labels.length; i++) {
      data.edge("", markers[labels[i]], i, 95 + i);
      for (int time : new int[] {0, 1, 500, 501}) {
        data.edge("", markers[1 - labels[i]], i, time);
      }
    }
    Path folder = data.writeTo(work.resolve("data"));
    JsonObject result =
        train(folder, "--time-window 10 --fanout 9 --epochs 20 --checkpoint", work.resolve("run"));

    assertThat(number(result, "test_accuracy")).isEqualTo(1);
    assertThat(
            embedded(folder, "--predictions").subList(1, 81).stream()
                .mapToInt(line -> Integer.parseInt(line.split(",", -1)[1]))
                .toArray())
        .isEqualTo(labels);
    assertThat(embedded(folder)).hasSize(83).element(1).asString().matches("0(,[^,]+){16}");
  }

  @Test
  void historiesRefuseTimesUnlessTold() {
    Path data =
        new PlantedSignal(
                PlantedSignal.Kind.CLASSES,
                PlantedSignal.Split.BY_TIME,
                PlantedSignal.Place.FUTURE,
                0)
            .writeTo(work);

    assertThat(TrainCommandTest.train(data, "--history --epochs 1").refusal())
        .contains("later edges", "--ignore-times");
    assertThat(number(train(data, "--history --epochs 8 --ignore-times"), "test_auc"))
        .isGreaterThan(0.9);
  }

  @Test
  void negativesExistAtTheirLinksTime() {
    Path data =
        new HandMade()
            .nodes("", 6)
            .edge("", 0, 1, 1)
            .edge("", 1, 2, 2)
            .edge("", 3, 4, 900)
            .edge("", 4, 5, 900)
            .writeTo(work);

    for (String degree : List.of("--negatives-by-degree=false", "--negatives-by-degree=true")) {
      JsonObject batch =
          Cli.run(
                  "sample",
                  data,
                  "--json",
                  "--pairs",
                  "0:2",
                  "--seed-times",
                  3,
                  "--time",
                  "timestamp",
                  "--negatives",
                  40,
                  degree)
              .lines()
              .getFirst();
      assertThat(batch.getAsJsonArray("pairs").asList())
          .hasSize(41)
          .allMatch(pair -> pair.getAsJsonArray().get(1).getAsInt() <= 2);
    }
  }

  @Test
  void randomLinksSplitByTimeScoreAtChanceThoughManyEndsAreNew() {
    HandMade data = new HandMade().nodes("", 3000);
    for (int time = 0; time < 2000; time++) {
      int source = random.nextInt(3000);
      int destination = random.nextInt(3000);
      int set = Math.max(0, time / 500 - 1);
      data.edge("", source, destination, time)
          .edge("", destination, source, time)
          .item(set, "", source, destination)
          .column(set, "", "timestamp", time);
    }
    Cli run =
        TrainCommandTest.train(
            data.writeTo(work), "--fanout 3 --batch-size 100 --epochs 4 --time-window 2000");
    JsonObject result = run.lines().getLast();

    assertThat(number(result, "test_auc")).isCloseTo(0.5, within(0.05));
    assertThat(number(result, "test_links")).isBetween(300.0, 400.0);
    assertThat(run.err())
        .contains(500 - result.get("test_links").getAsInt() + " test links are not scored");
  }

  @Test
  void aFeatureNamedLabelIsNoInput() {
    int[] labels = random.ints(400, 0, 2).toArray();
    HandMade data = labelledNodes(400, _ -> new double[0], i -> new double[] {labels[i]});
    IntStream.of(labels).forEach(label -> data.feature("", "label", label));
    data.writeTo(work);

    assertThat(number(train(work, "--fanout 2 --epochs 20"), "test_accuracy"))
        .isCloseTo(0.5, within(0.15));
    assertThat(TrainCommandTest.train(work, "--feature label").refusal()).contains("is the label");
  }

  @ParameterizedTest
  @ValueSource(strings = {"class", "renumbered", "one-hot", "multilabel"})
  void aColumnThatRepeatsTheLabelIsRefused(String code) {
    int[] labels = random.ints(400, 0, 3).toArray();
    IntFunction<double[]> flags =
        i -> new double[] {labels[i] == 1 ? 1 : 0, labels[i] == 2 ? 1 : 0};
    labelledNodes(
            400,
            i ->
                DoubleStream.concat(
                        random.doubles(2),
                        switch (code) {
                          case "class" -> DoubleStream.of(labels[i]);
                          case "renumbered" -> DoubleStream.of(1 - 2 * labels[i]);
                          default -> DoubleStream.of(flags.apply(i));
                        })
                    .toArray(),
            i -> code.equals("multilabel") ? flags.apply(i) : new double[] {labels[i]})
        .writeTo(work);

    assertThat(TrainCommandTest.train(work, "--epochs 1").refusal())
        .contains("of the node feature \"feat\" is the label");
  }

  @Test
  void overlappingSetsAreNamedAndNotTrainedOn() {
    HandMade data = new HandMade().nodes("", 200).edge("", 0, 1);
    for (int node = 0; node < 200; node++) {
      int label = random.nextInt(4);
      for (int set : node < 100 ? List.of(0) : List.of(0, 1, 2)) {
        data.item(set, "", node).column(set, "", "labels", label);
      }
    }
    Cli run = TrainCommandTest.train(data.writeTo(work), "--fanout 2 --epochs 40");

    assertThat(number(run.lines().getLast(), "test_accuracy")).isCloseTo(0.25, within(0.13));
    assertThat(run.err()).contains("100 of 200 training nodes", "100 of 100 validation nodes");
  }

  @Test
  void noBatchHoldsAHeldOutLinkInAnyType() {
    // Both directions are link types of the task, split apart, as the first release imported them.
    String sold = "item:sold_to:user";
    HandMade data = new HandMade().nodes("user", 2).nodes("item", 2);
    data.edge(BUYS, 0, 0)
        .edge(BUYS, 1, 0)
        .edge(BUYS, 1, 1)
        .edge(sold, 0, 0)
        .edge(sold, 1, 0)
        .edge(sold, 0, 1);
    data.item(0, BUYS, 0, 0)
        .item(0, BUYS, 1, 0)
        .item(2, BUYS, 0, 1)
        .item(0, sold, 1, 0)
        .item(1, sold, 1, 1);
    JsonObject batch =
        Cli.run("sample", data.writeTo(work), "--json", "--fanout=-1,-1,-1").lines().getFirst();

    assertThat(batch.getAsJsonObject("pairs").toString())
        .isEqualTo("{\"user:buys:item\":[[0,0],[1,0]],\"item:sold_to:user\":[]}");
    assertThat(batch.getAsJsonArray("layers").get(0).getAsJsonObject().get("edges").toString())
        .isEqualTo("{\"item:sold_to:user\":[[0,0],[0,1]],\"user:buys:item\":[[0,0],[1,0]]}");
  }

  @Test
  void anUntrainedLinkModelIsAtChanceAndSaysAgainstWhat() {
    JsonObject result = train(randomLinks().writeTo(work), "--fanout 3 --epochs 1 --lr 0");

    assertThat(number(result, "test_auc")).isCloseTo(0.5, within(0.04));
    assertThat(number(result, "test_mrr")).isCloseTo(0.0515, within(0.015));
    assertThat(number(result, "test_hits_at_50")).isCloseTo(50 / 101.0, within(0.06));
    assertThat(number(result, "test_negatives_per_link")).isEqualTo(100);
    assertThat(result.get("test_ranked_against").getAsString()).contains("own negatives");
  }

  @Test
  void anUntrainedNodeModelIsAtChance() {
    Path classes =
        labelledNodes(
                2000,
                _ -> random.doubles(8, -1, 1).toArray(),
                _ -> new double[] {random.nextInt(2)})
            .writeTo(work.resolve("classes"));
    Path labels =
        labelledNodes(
                2000,
                _ -> random.doubles(8, -9, 9).toArray(),
                _ -> random.ints(2, 0, 2).asDoubleStream().toArray())
            .writeTo(work.resolve("labels"));
    JsonObject ofClasses = train(classes, "--fanout 3 --epochs 1 --lr 0 --metric auc");
    JsonObject ofLabels = train(labels, "--fanout 3 --epochs 1 --lr 0 --metric auc");

    assertThat(
            List.of(
                number(ofClasses, "test_accuracy"),
                number(ofClasses, "test_auc"),
                number(ofLabels, "test_auc"),
                2 * number(ofLabels, "test_exact_match")))
        .allSatisfy(score -> assertThat(score).isCloseTo(0.5, within(0.08)));
    // Guessing yes for a share p of coin tosses gives p / (p + 1/2), which is 2/3 at most.
    assertThat(number(ofLabels, "test_micro_f1")).isBetween(0.1, 0.67);
  }

  @Test
  void aPerfectLinkModelScoresOne() {
    HandMade data = new HandMade();
    for (int i = 0; i < 20; i++) {
      data.node("user", i % 2, 1 - i % 2);
      data.node("item", i % 2, 1 - i % 2);
    }
    for (int link = 0; link < 400; link++) {
      int set = setOf(random.nextInt(4));
      if (link / 20 % 2 == link % 2) {
        int user = link / 20;
        data.item(set, BUYS, user, link % 20);
        if (set == HandMade.TRAIN) {
          data.edge(BUYS, user, link % 20);
        }
      }
    }
    JsonObject result =
        train(
            data.writeTo(work),
            "--fanout 0 --epochs 40 --batch-size 32 --true-negatives --negatives 5 --dropout 0");

    assertThat(
            List.of(
                number(result, "best_val_metric"),
                number(result, "test_auc"),
                number(result, "test_mrr")))
        .containsOnly(1.0);
    assertThat(number(result, "test_negatives_per_link")).isEqualTo(10);
    assertThat(result.get("test_hits_at_50").isJsonNull()).isTrue();
  }

  @Test
  void linksThatAreAllLabelledTrueGetNegatives() {
    HandMade data = randomLinks();
    IntStream.range(0, 2400).forEach(i -> data.column(setOf(i), "", "labels", 1));

    assertThat(number(train(data.writeTo(work), "--fanout 3 --epochs 1"), "test_mrr"))
        .isLessThan(0.1);
  }

  @Test
  void noLabelIsPredictedAtAProbabilityBelowAHalf() {
    labelledNodes(
            400,
            _ -> new double[] {1},
            _ ->
                IntStream.of(random.nextInt(6))
                    .flatMap(label -> IntStream.range(0, 6).map(i -> i == label ? 1 : 0))
                    .asDoubleStream()
                    .toArray())
        .writeTo(work);

    assertThat(number(train(work, "--fanout 2 --epochs 5"), "test_accuracy")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"rocauc, roc_auc", "ROC-AUC, roc_auc", "acc, accuracy", "macro_f1, ", "mrr, "})
  void theTasksMetricPicksTheEpochOrIsRefused(String spelled, String meant) {
    labelledNodes(200, _ -> random.doubles(2).toArray(), i -> new double[] {i % 5 == 4 ? 1 : 0})
        .task("metric: " + spelled)
        .writeTo(work);
    Cli run = Cli.run("train", work, "--epochs", 1, "--num-hidden", 8);

    if (meant == null) {
      assertThat(run.refusal()).contains(spelled, "--metric");
    } else {
      assertThat(run.out()).contains("validation " + meant, "metric: " + meant);
    }
  }

  @Test
  void aNanFeatureThatTrainingNeverReachesIsNamed() {
    IntFunction<double[]> labels = i -> new double[] {i % 2};
    Path good = labelledNodes(40, i -> new double[] {i}, labels).writeTo(work.resolve("good"));
    Path bad =
        labelledNodes(40, i -> new double[] {i == 23 ? Double.NaN : i}, labels)
            .writeTo(work.resolve("bad"));
    train(good, "--epochs 1 --checkpoint", work.resolve("run"));

    assertThat(
            List.of(
                TrainCommandTest.train(bad, "--epochs 1"),
                TrainCommandTest.train(bad, "--epochs 1 --history"),
                TrainCommandTest.train(bad, "--epochs 1 --feature-storage mapped"),
                embed(bad)))
        .allSatisfy(run -> assertThat(run.refusal()).contains("of the node 23 is NaN"));
    assertThat(work.resolve("rows.csv")).doesNotExist();
  }

  @Test
  void divergenceIsNeitherScoredNorSaved() {
    labelledNodes(40, i -> new double[] {i}, i -> new double[] {i % 2}).writeTo(work);

    for (String flags :
        List.of("--epochs 1 --lr 1e30", "--batch-size 2 --checkpoint-batches 1 --lr 1e30")) {
      assertThat(
              TrainCommandTest.train(work, flags + " --checkpoint", work.resolve("run")).refusal())
          .contains("lower the learning rate");
      assertThat(Checkpoint.files(work.resolve("run"))).isEmpty();
    }
  }

  @Test
  void ratingsAreQuantities() {
    HandMade data = randomLinks();
    IntStream.range(0, 2400).forEach(i -> data.column(setOf(i), "", "labels", 1 + i % 5));

    assertThat(
            TrainCommandTest.train(data.writeTo(work), "--fanout 2 --epochs 1")
                .lines()
                .getLast()
                .keySet())
        .contains("test_rmse")
        .doesNotContain("test_auc");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void labelledNodesWithOnlyOutEdgesAreRefused(boolean typed) {
    String user = typed ? "user" : "";
    HandMade data = new HandMade().nodes(user, 200).nodes(typed ? "item" : "", 2);
    for (int node = 0; node < 200; node++) {
      data.item(setOf(node), user, node)
          .column(setOf(node), user, "labels", node < 100 ? 0 : 1)
          .edge(typed ? BUYS : "", node, node / 100 + (typed ? 0 : 200));
    }

    assertThat(TrainCommandTest.train(data.writeTo(work), "--epochs 1").refusal())
        .contains("no edge leads into", "--undirected");
  }

  @Test
  void embeddingsFollowTheirNodesIntoAnotherOrder() throws IOException {
    IntFunction<String> label = i -> "c" + i / 30;
    Path data = imported("a", "label", IntStream.range(0, 60), label);
    train(data, "--epochs 1 --checkpoint", work.resolve("run"));

    assertThat(embedded(imported("b", "label", IntStream.range(0, 60), label, "--undirected")))
        .hasSize(61);
    assertThat(embedded(imported("c", "label", IntStream.range(0, 60).map(i -> 59 - i), label)))
        .containsExactlyInAnyOrderElementsOf(embedded(data));
  }

  @Test
  void featuresAndClassNamesCarryOverButNotToOtherColumns() throws IOException {
    train(
        imported("a", "p,q,label", IntStream.range(0, 60), i -> i + ",1,c" + i / 30),
        "--epochs 1 --checkpoint",
        work.resolve("run"));
    List<String> rows = embedded(work.resolve("a"), "--predictions");

    assertThat(
            embedded(
                imported(
                    "b",
                    "p,q,label",
                    IntStream.range(0, 60).map(i -> 59 - i),
                    i -> i + ",1,c" + i / 30),
                "--predictions"))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(
            embedded(
                imported("c", "p,q,label", IntStream.range(0, 60), i -> i + ",1,c" + (1 + i / 30)),
                "--predictions"))
        .isEqualTo(rows);
    assertThat(
            embed(imported("d", "q,p,label", IntStream.range(0, 60), i -> "1," + i + ",c" + i / 30))
                .refusal())
        .contains("other columns", "[p, q], not [q, p]");
  }

  @Test
  void resumingAfterANewSplitIsRefused() throws IOException {
    IntFunction<String> label = i -> "c" + i % 4;
    train(
        imported("a", "label", IntStream.range(0, 60), label),
        "--epochs 1 --checkpoint",
        work.resolve("run"));
    Path again = imported("b", "label", IntStream.range(0, 60), label, "--seed", 1);

    assertThat(
            TrainCommandTest.train(again, "--epochs 2 --resume --checkpoint", work.resolve("run"))
                .refusal())
        .contains("other training items");
  }

  @Test
  void embedSparesItsInputsAndOtherFiles() throws IOException {
    Path data =
        labelledNodes(40, i -> new double[] {i}, i -> new double[] {i % 2})
            .writeTo(work.resolve("data"));
    Path run = work.resolve("run");
    Path features = data.resolve("0.npy");
    train(data, "--num-hidden 1 --epochs 1 --checkpoint", run);
    Files.writeString(work.resolve("rows.csv"), "my notes");

    assertThat(embed(data).refusal()).contains("no earlier output");
    assertThat(Cli.run("embed", data, "--checkpoint", run, "--out", features).refusal())
        .contains("0.npy");
    Cli.run("embed", data, "--json", "--checkpoint", run, "--out", work.resolve("own.npy")).lines();
    Files.move(work.resolve("own.npy"), features, StandardCopyOption.REPLACE_EXISTING);
    assertThat(Cli.run("embed", data, "--checkpoint", run, "--out", features).refusal())
        .contains("would delete the input");
  }

  @Test
  void embedWorksBesideARunningTrain() {
    Path data =
        labelledNodes(40, i -> new double[] {i}, i -> new double[] {i % 2})
            .writeTo(work.resolve("data"));
    String flags =
        "--batch-size 1 --checkpoint-batches 1 --early-stopping-patience 99 --resume --checkpoint";
    train(data, "--epochs 1 " + flags, work.resolve("run"));

    CompletableFuture<JsonObject> training =
        CompletableFuture.supplyAsync(
            () -> train(data, "--epochs 20 " + flags, work.resolve("run")));
    try {
      do {
        assertThat(embed(data).lines()).hasSize(1);
      } while (!training.isDone());
    } finally {
      training.join();
    }
  }

  @Test
  void aStrayLabelIsNamedAsWhatMakesTheModelTooBig() {
    labelledNodes(40, i -> new double[] {i}, i -> new double[] {i == 0 ? 2_000_000_000 : i % 2})
        .writeTo(work);

    assertThat(TrainCommandTest.train(work, "--num-hidden 4096").refusal())
        .contains("2000000001 classes", "largest label")
        .doesNotContain("batch size");
  }

  @Test
  void theFlagSaysAmongHowManyNegativesATestLinkRanks() {
    JsonObject result =
        train(randomLinks().writeTo(work), "--fanout 1 --epochs 1 --lr 0 --eval-negatives 7");

    assertThat(number(result, "test_negatives_per_link")).isEqualTo(7);
    assertThat(result.get("test_hits_at_50").isJsonNull()).isTrue();
  }

  @Test
  void linksWithTimesAreSampledUniformlyInAWindowAndLearnNoEmbedding() {
    HandMade data = new HandMade().nodes("", 20);
    for (int time = 0; time < 61; time++) {
      int set = time <= 50 ? HandMade.TRAIN : time <= 55 ? HandMade.VALIDATION : HandMade.TEST;
      int destination = (time + 1 + time / 20) % 20;
      data.edge("", time % 20, destination, time)
          .item(set, "", time % 20, destination)
          .column(set, "", "timestamp", time);
    }

    JsonObject settings = train(data.writeTo(work), "--epochs 1").getAsJsonObject("settings");

    assertThat(settings.get("sampling").getAsString())
        .contains("fromSeeds[5, 5], uniform", "before timestamp within 5");
    assertThat(settings.get("embedding width").getAsInt()).isZero();
  }
}
