package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.fixtures.HandMade;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times that are untidy, or kept in other ways than ours, are obeyed or asked about. */
class DoubtfulTimesTest {
  private static final int NODES = 800;
  private static final String QUICK = "--fanout 3 --batch-size 50 --epochs 6 --lr 0.02";

  @TempDir Path work;

  private final SplittableRandom random = new SplittableRandom(1);

  private static int inOrder(int item) {
    return Math.max(0, 4 * item / NODES - 1);
  }

  private static double accuracy(Path data, String flags) {
    return TrainCommandTest.train(data, QUICK + flags)
        .lines()
        .getLast()
        .get("test_accuracy")
        .getAsDouble();
  }

  /**
   * Node {@code i} is from the time {@code 10 i}. One edge, {@code delay} later, tells its class.
   */
  private HandMade marked(IntUnaryOperator setOf, long delay) {
    HandMade data = new HandMade();
    for (int node = 0; node < NODES; node++) {
      int label = random.nextInt(2);
      int set = setOf.applyAsInt(node);
      data.nodeTime("", 10L * node)
          .item(set, "", data.node("", 0))
          .column(set, "", "labels", label)
          .edge("", NODES + label, node, 10L * node + delay);
    }
    data.nodeTime("", -10).node("", -1);
    data.nodeTime("", -10).node("", 1);
    return data;
  }

  /** Gives the times of one domain another name. */
  private static void rename(Path data, String domain, String name) throws IOException {
    Path metadata = data.resolve("metadata.yaml");
    String entry = "domain: " + domain + ", type: '', name: ";
    Files.writeString(
        metadata, Files.readString(metadata).replace(entry + "timestamp", entry + name));
  }

  @Test
  void oneLateTrainingNodeDoesNotOpenTheFuture() {
    marked(node -> node == NODES - 1 ? HandMade.TRAIN : inOrder(node), 1).writeTo(work);

    assertThat(accuracy(work, "")).isCloseTo(0.5, within(0.12));
    assertThat(accuracy(work, " --ignore-times")).isEqualTo(1);
  }

  @Test
  void aSplitThatIsPartlyInOrderIsAskedAbout() {
    marked(node -> random.nextInt(3) == 0 ? random.nextInt(3) : inOrder(node), 1).writeTo(work);

    assertThat(TrainCommandTest.train(work, QUICK).refusal())
        .contains("neither at random nor in order", "--time timestamp", "--ignore-times");
  }

  @ParameterizedTest
  @CsvSource({"time, timestamp, 'time,timestamp'", "year, year, year", "day, ts, 'day,ts'"})
  void timesUnderOtherNamesAreAskedAboutAndThenObeyed(String nodes, String edges, String named)
      throws IOException {
    marked(DoubtfulTimesTest::inOrder, 1).writeTo(work);
    rename(work, "node", nodes);
    rename(work, "edge", edges);

    assertThat(TrainCommandTest.train(work, QUICK).refusal()).contains("--time " + named + ",");
    assertThat(accuracy(work, " --time " + named)).isCloseTo(0.5, within(0.12));
  }

  @Test
  void aNodeSeesTheEdgesThatItCameWithAndIsNeverLeftWithNone() {
    marked(DoubtfulTimesTest::inOrder, 0).writeTo(work);

    assertThat(accuracy(work, "")).isEqualTo(1);
    assertThat(TrainCommandTest.train(work, QUICK + " --no-equal-times").refusal())
        .contains("see no edge", "--equal-times");
    assertThat(accuracy(work, " --time timestamp --equal-times")).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void linksOnAnotherClockThanTheirEdgesAreRefused(boolean reverse) {
    HandMade data = new HandMade().nodes("user", 300).nodes("item", 300);
    for (int link = 0; link < NODES; link++) {
      int user = random.nextInt(300);
      int item = random.nextInt(300);
      data.item(inOrder(link), "user:buys:item", user, item)
          .column(inOrder(link), "user:buys:item", "timestamp", 10.0 * link)
          .edge("user:buys:item", user, item, 10L * link - (reverse ? 0 : 1))
          .edge("item:rev_buys:user", item, user, 10L * link - (reverse ? 1 : 0));
    }

    assertThat(TrainCommandTest.train(data.writeTo(work), QUICK).refusal())
        .contains("would see themselves", reverse ? "rev_buys" : "user:buys:item");
    assertThat(TrainCommandTest.train(work, "--equal-times").refusal()).contains("see itself");
  }

  @Test
  void aRunThatCouldScoreNoLinkIsRefusedBeforeItTrains() {
    HandMade data = new HandMade().nodes("author", 50).nodes("paper", NODES);
    for (int paper = 0; paper < NODES; paper++) {
      int author = random.nextInt(50);
      data.item(inOrder(paper), "author:writes:paper", author, paper)
          .column(inOrder(paper), "author:writes:paper", "timestamp", paper)
          .edge("author:writes:paper", author, paper, paper)
          .edge("paper:rev_writes:author", paper, author, paper);
    }

    assertThat(TrainCommandTest.train(data.writeTo(work), QUICK).refusal())
        .contains("no held-out link could be scored", "give those nodes the time");
  }

  @Test
  void embedAsksForTheWindowIfTheClockHasAnotherUnit() {
    Path run = work.resolve("run");
    Path rows = work.resolve("rows.csv");
    Path data = marked(DoubtfulTimesTest::inOrder, -1).writeTo(work.resolve("seconds"));
    Path finer = marked(DoubtfulTimesTest::inOrder, 8_000_000).writeTo(work.resolve("finer"));
    TrainCommandTest.train(data, "--epochs 1 --time-window 5 --checkpoint", run).lines();

    assertThat(Cli.run("embed", finer, "--checkpoint", run, "--out", rows).refusal())
        .contains("time window of 5", "--time-window");
    Cli.run("embed", finer, "--json", "--checkpoint", run, "--out", rows, "--time-window", 5000)
        .lines();
    assertThat(rows).isNotEmptyFile();
  }
}
