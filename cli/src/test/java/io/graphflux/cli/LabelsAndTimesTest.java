package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Dataset;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an import makes of labels, times and sets. */
class LabelsAndTimesTest {
  private Desk desk;

  @BeforeEach
  void sitDown(@TempDir Path folder) {
    desk = new Desk(folder);
    desk.put("e.csv", "0,1");
  }

  private static final String NODES = "--edges ~/e.csv --nodes ~/n.csv --split 1,0,0";

  private void label(String values) {
    String[] labels = values.split(" ", -1);
    desk.put("n.csv", "id,label/" + Desk.rows(labels.length, i -> i + "," + labels[i]));
  }

  private String classesAndNodes(Cli run) {
    assertThat(run.status()).as(run.err()).isZero();
    return desk.read(data -> data.task().classCount() + " " + data.task().train().size());
  }

  @ParameterizedTest
  @CsvSource({
    "0 1 -100 -100, 2 2",
    "0 1 2 -1 -100, 3 3",
    "-1 0 0, 2 3",
    "-1 0 1, 3 3",
    "-1 0 1 -100, 3 3",
    "-2 -1 0 1 2, 5 5",
    "100 200 100, 2 3",
    "cat dog NA ?, 2 2",
    "TRUE FALSE NA, 2 2",
    "0 1 NA  1, 2 3"
  })
  void labelsWithOneReadingAreImported(String labels, String result) {
    label(labels);
    assertThat(classesAndNodes(desk.load(NODES))).isEqualTo(result);
  }

  @ParameterizedTest
  @CsvSource({
    "-1 -1 -1 0 1, 2 2|3 5",
    "1 2 unknown 1, 3 3",
    "120 4500 87 9100, 0 4|3 3|4 4",
    "0 1 2 2000000000, 4 4|3 3|0 4",
    "0 1 2 255, 4 4|3 3|0 4",
    "0 1 -999, 3 3|2 2|0 3",
    "NA EU APAC ?, 3 3|2 2",
    "Na Cl K, 3 3|2 2",
    "+ - - ++, 3 4|2 2",
    "Europe NA  Asia, 3 3|2 2"
  })
  void otherLabelsGetACommandForEachReading(String labels, String results) {
    label(labels);

    assertThat(desk.suggested(NODES).stream().map(command -> classesAndNodes(desk.run(command))))
        .containsExactly(results.split("\\|", -1));
  }

  @Test
  void aMinusOneThatNoSetListsMayBeNoLabel() {
    desk.put("n.csv", "id,label,split/0,-1,/1,0,train/2,1,train");
    assertThat(
            desk.suggested("--edges ~/e.csv --nodes ~/n.csv").stream()
                .map(command -> classesAndNodes(desk.run(command))))
        .containsExactly("2 2", "3 2");
  }

  @Test
  void neitherASecondLabelNorAnIndexNorASetBecomesAFeature() {
    desk.put("n.csv", "index,node,f,class,label,is_train/0,1,5,0,a,1/1,0,6,1,b,1");
    List<String> commands = desk.suggested(NODES);
    assertThat(commands).hasSize(2);
    for (String command : commands) {
      assertThat(classesAndNodes(desk.run(command))).isEqualTo("2 2");
      assertThat(desk.sample("--seeds 0 --fanout 0 --features feat", "features"))
          .contains("[[6.0]]");
    }
  }

  @ParameterizedTest
  @CsvSource({"20231121, 0", "2023112101, 3600", "202311210001, 60", "20231121000001, 1"})
  void datesThatAreWrittenAsNumbersAreNoUnixTimes(String date, int seconds) {
    desk.put("b.csv", "from,to,time/ann,tea,1700000000");
    desk.put("r.csv", "from,to,time/ann,tea," + date);
    assertThat(desk.readings("--edges u:b:i=~/b.csv --edges u:r:i=~/r.csv --split-by-time"))
        .containsExactly("2 2");
    assertThat(
            desk.<Long>read(
                data -> data.task().train().columns("u:r:i").get("timestamp").getLong(0, 0)))
        .isEqualTo(1000L * (1_700_524_800 + seconds));
  }

  @Test
  void aColumnOfTimesHasOneUnitAndIsNotJustTheTimeOfDay() {
    desk.put("e.csv", "from,to,time/0,1,1700000000000/1,2,1700000001");
    assertThat(desk.load("--edges ~/e.csv").refusal()).contains("data row 2", "in one unit");
    desk.put("e.csv", "from,to,time/0,1,20000000/1,2,1700000001");
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("3 2");
    desk.put("e.csv", "from,to,date,time/0,1,2020-01-10,1196");
    assertThat(desk.suggested("--edges ~/e.csv").getFirst()).endsWith("--time-column date");
    assertThat(desk.readings("--edges ~/e.csv")).containsExactly("2 1", "2 1");
  }

  @Test
  void tenThousandLongNamesOfClassesAreKept() {
    desk.put("n.csv", "id,class/" + Desk.rows(20_000, i -> i + "," + "é".repeat(150) + i / 2));
    assertThat(classesAndNodes(desk.load(NODES))).isEqualTo("10000 20000");
    try (Dataset data = Dataset.open(desk.folder().resolve("ds"))) {
      data.writeTo(desk.folder().resolve("copy"));
    }
    try (Dataset copy = Dataset.open(desk.folder().resolve("copy"))) {
      assertThat(copy.task().classNames()).hasSize(10_000).endsWith("é".repeat(150) + 9999);
    }
  }

  @Test
  void theNodesTimeIsNoFeatureAndGoesIntoSetsThatAreSplitByIt() {
    desk.put("n.csv", "id,f,time,label/0,5,30,0/1,6,10,1/2,7,20,1");
    assertThat(desk.load(NODES).status()).isZero();
    assertThat(desk.sample("--seeds 0 --fanout 0 --features feat", "features")).contains("[[5.0]]");
    assertThat(
            desk.load("--edges ~/e.csv --nodes ~/n.csv --split 0.6,0,0.4 --split-by-time").status())
        .isZero();
    assertThat(
            desk.<long[]>read(
                data -> data.task().train().columns("").get("timestamp").toLongArray()))
        .containsExactly(10, 20);
  }

  @ParameterizedTest
  @CsvSource({
    "2023-11-14T22:13:20Z, 1700000001, 1700000000000 1700000001000",
    "1700000000000, 1700000001, 1700000000000 1700000001000",
    "1700000000.5, 1700000001000000, 1700000000500000 1700000001000000",
    "0.5, 2, 500 2000"
  })
  void allTimesAreInOneUnit(String bought, String reviewed, String times) {
    desk.put("b.csv", "from,to,time/ann,tea," + bought);
    desk.put("r.csv", "from,to,time/ann,tea," + reviewed);
    assertThat(desk.counts("--edges u:b:i=~/b.csv --edges u:r:i=~/r.csv --split-by-time"))
        .isEqualTo("2 2");
    assertThat(
            Stream.of("u:b:i", "u:r:i")
                .map(
                    type ->
                        desk.read(
                            data ->
                                ""
                                    + data.task()
                                        .train()
                                        .columns(type)
                                        .get("timestamp")
                                        .getLong(0, 0))))
        .containsExactly(times.split(" ", -1));
  }

  @Test
  void yearsAndDatesShareATimeLineOnlyOnceTheirFormIsGiven() {
    desk.put("e.csv", "from,to,time/0,1,2020-05-01");
    desk.put("n.csv", "id,time/0,2019/1,2021");
    assertThat(desk.load("--edges ~/e.csv --nodes ~/n.csv").refusal())
        .contains("one time line", "--time-format %Y");
    assertThat(desk.counts("--edges ~/e.csv --nodes ~/n.csv --time-format %Y")).isEqualTo("2 1");
  }

  @Test
  void setsThatOverlapAndALabelAmongTheFeaturesAreRefused() {
    label("0 1 0");
    desk.put("a.csv", "0/1");
    desk.put("b.csv", "1/2");
    assertThat(
            desk.load("--edges ~/e.csv --nodes ~/n.csv --train-ids ~/a.csv --test-ids ~/b.csv")
                .refusal())
        .contains("more than one");
    assertThat(desk.load(NODES + " --label-column label --feature-columns label").refusal())
        .contains("both the label and a feature");
  }

  @ParameterizedTest
  @CsvSource({"u:buys:i, i:rev_buys:u", "u:buys:i, i:bought_by:u", "u:follows:u, u:followed_by:u"})
  void aReverseInAFileOfItsOwnLosesTheHeldOutLinks(String forward, String reverse) {
    desk.put("f.csv", "from,to/" + Desk.rows(50, i -> "a" + i / 5 + ",b" + i % 7));
    desk.put("r.csv", "from,to/" + Desk.rows(50, i -> "b" + i % 7 + ",a" + i / 5));
    String flags =
        "--edges %s=~/f.csv --edges %s=~/r.csv --split 0.6,0.2,0.2".formatted(forward, reverse);
    assertThat(desk.counts(flags)).isEqualTo("17 60");
    assertThat(desk.<List<String>>read(data -> data.task().test().types()))
        .containsExactly(forward);
    assertThat(desk.<List<String>>read(Dataset::warnings)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"-1, 1, 0, 1", "yes, no, 1, 0", "1, 2, 1, 2"})
  void twoLabelsOfLinksAreNoAndYesUnlessTheyAreRatings(
      String first, String second, float ofFirst, float ofSecond) {
    desk.put("e.csv", "source,target,verdict/0,1," + first + "/1,2," + second);
    desk.load("--edges ~/e.csv --link-label-column verdict --split 1,0,0").lines();

    assertThat(desk.<float[]>read(data -> data.task().train().column("labels").toFloatArray()))
        .containsExactly(ofFirst, ofSecond);
    assertThat(desk.<Boolean>read(data -> data.task().isRegression())).isEqualTo(ofSecond == 2);
  }

  @Test
  void listedSetsHoldUnlessASplitIsAskedFor() {
    label("0 1 0 1");
    desk.put("a.csv", "3");
    desk.put("b.csv", "0/2");
    desk.put("c.csv", "1");
    String flags =
        "--edges ~/e.csv --nodes ~/n.csv --train-ids ~/a.csv --validation-ids ~/b.csv --test-ids ~/c.csv";

    desk.load(flags).lines();
    assertThat(desk.<int[]>read(data -> data.task().validation().column("seeds").toIntArray()))
        .containsExactly(0, 2);
    assertThat(classesAndNodes(desk.load(flags + " --split 1,0,0"))).isEqualTo("2 4");
  }
}
