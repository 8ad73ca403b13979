package io.graphflux.importer;

import static io.graphflux.importer.Imported.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.items.ItemSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The columns of edge tables: as the labels of links, and as their features. */
class LinkLabelsTest {
  private static final String RATES = "user:rates:movie";
  private static final String RATED = "movie:rev_rates:user";

  @TempDir Path folder;

  private Input file(String name, String content) {
    return Imported.text(folder, name, content);
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("\n", "", "\n"));
  }

  private Importer rated(Input edges) {
    return Importer.of(edges).columns(ColumnRole.LINK_LABEL, List.of("rating"));
  }

  private Importer rated(String edges) {
    return rated(file("edges.csv", edges));
  }

  private Imported run(Importer importer) {
    return Imported.run(folder, importer);
  }

  /** A set's links as {@code source>target=label}. */
  private static List<String> links(Imported result, String type, Function<Task, ItemSet> set) {
    return result.read(
        data -> {
          Tensor seeds = set.apply(data.task()).column(type, "seeds");
          float[] labels = set.apply(data.task()).column(type, "labels").toFloatArray();
          EdgeType ends = EdgeType.of(type);
          return IntStream.range(0, labels.length)
              .mapToObj(
                  row ->
                      data.nodeIds(ends.source()).idOf((int) seeds.getLong(row, 0))
                          + ">"
                          + data.nodeIds(ends.destination()).idOf((int) seeds.getLong(row, 1))
                          + "="
                          + labels[row])
              .toList();
        });
  }

  private static List<String> tables(Dataset data) {
    return Stream.concat(data.features().keys().stream(), data.graph().attributes().stream())
        .map(FeatureKey::name)
        .toList();
  }

  @Test
  void ratingsFollowTheirLinksIntoTheSetsAndNowhereElse() {
    String table = "user,movie,rating\n" + rows(50, i -> "u" + i % 10 + ",m" + i / 3 + "," + i % 6);
    Imported result = run(rated(file("r.csv", table).type(RATES)).undirected());
    assertThat(result.<String>read(data -> data.task().toString()))
        .isEqualTo("Task[link_regression]");
    assertThat(result.<Boolean>read(data -> data.task().isRegression())).isTrue();
    assertThat(result.setSizes()).containsExactly(40L, 5L, 5L);
    List<String> train = links(result, RATES, Task::train);
    List<String> all = new ArrayList<>(train);
    all.addAll(links(result, RATES, Task::validation));
    all.addAll(links(result, RATES, Task::test));
    assertThat(all)
        .containsExactlyInAnyOrderElementsOf(
            rows(50, i -> "u" + i % 10 + ">m" + i / 3 + "=" + i % 6 + ".0").lines().toList());
    assertThat(result.edges(RATES))
        .isEqualTo(train.stream().map(link -> link.replaceFirst("=.*", "")).toList());
    assertThat(result.edges(RATED))
        .isEqualTo(train.stream().map(link -> link.replaceFirst("(.*)>(.*)=.*", "$2>$1")).toList());
    assertThat(result.read(LinkLabelsTest::tables)).isEmpty();
    assertThat(result.read(Dataset::warnings)).isEmpty();
  }

  @Test
  void aTableWithoutAHeaderIsSplitByTimeAndItsLabelIsNoWeight() {
    Importer importer =
        Importer.of(
                file(
                    "e.txt",
                    "0 1 4 900000003\n1 2 0 900000001\n2 0 -2 900000002\n0 2 1 900000004\n"))
            .split(0.5, 0.25, 0.25)
            .splitByTime();
    assertThat(run(importer).notes()).contains("give --link-label-column 3");
    Imported result = run(importer.columns(ColumnRole.LINK_LABEL, List.of("3")));
    assertThat(links(result, "", Task::train)).containsExactly("1>2=0.0", "2>0=-2.0");
    assertThat(links(result, "", Task::validation)).containsExactly("0>1=4.0");
    assertThat(links(result, "", Task::test)).containsExactly("0>2=1.0");
    assertThat(result.read(LinkLabelsTest::tables)).containsExactly("timestamp");
    assertThat(result.edges()).hasSize(4);
    assertThat(result.notes()).doesNotContain("--link-label-column");
  }

  @ParameterizedTest
  @CsvSource({
    "0,1,,false,0,1",
    "no,yes,,false,0,1",
    "-1,1,,false,0,1",
    "legit,fraud,,false,1,0",
    "1,5,CLASSES,false,0,1",
    "1,5,,true,1,5",
    "0,0.5,,true,0,0.5",
    "0,1,QUANTITY,true,0,1",
    "1,1,QUANTITY,true,1,1"
  })
  void numbersBeyondSignsAreQuantities(
      String first, String second, Importer.LabelKind kind, boolean regression, float a, float b) {
    Importer importer = rated("src,dst,rating\n0,1," + first + "\n1,2," + second + "\n");
    Imported result = run((kind == null ? importer : importer.labelKind(kind)).split(1, 0, 0));
    assertThat(result.<Boolean>read(data -> data.task().isRegression())).isEqualTo(regression);
    assertThat(links(result, "", Task::train)).containsExactly("0>1=" + a, "1>2=" + b);
    assertThat(result.read(Dataset::warnings)).isEmpty();
  }

  @Test
  void aSetWithoutTheFirstClassKeepsItsLabels() {
    Importer importer = rated("src,dst,rating,time\n0,1,fraud,1\n1,2,legit,2\n");
    Imported result = run(importer.split(0.5, 0, 0.5).splitByTime());
    assertThat(links(result, "", Task::test)).containsExactly("1>2=1.0");
  }

  @Test
  void anEdgeWithoutALabelStaysUnlessItCopiesAHeldOutLink() {
    String table = rows(10, i -> i + "," + (i + 1) + ",3\n" + (i + 1) + "," + i + ",");
    Imported result = run(rated("src,dst,rating\n0,5,NA\n" + table));
    assertThat(result.setSizes()).containsExactly(8L, 1L, 1L);
    assertThat(result.edges()).hasSize(17).contains("0>5");
    assertThat(result.read(Dataset::warnings)).isEmpty();
  }

  @Test
  void otherTablesAreNotSplitButLoseTheReversesOfHeldOutLinks() {
    Input reverses = file("b.csv", "movie,user\n" + rows(10, i -> "m" + i + ",u" + i));
    Input ratings = file("r.csv", "user,movie,rating\n" + rows(10, i -> "u" + i + ",m" + i + ",4"));
    Input friends = file("f.csv", "src,dst\n" + rows(9, i -> "u" + i + ",u" + (i + 1)));
    Imported result =
        run(
            rated(reverses.type("movie:seen_by:user"))
                .edges(friends.type("user:knows:user"))
                .edges(ratings.type(RATES)));
    assertThat(result.setSizes()).containsExactly(8L, 1L, 1L);
    assertThat(result.edges("movie:seen_by:user")).hasSize(8);
    assertThat(result.edges("user:knows:user")).hasSize(9);
    assertThat(result.read(Dataset::warnings)).isEmpty();
  }

  @Test
  void theLinkTaskComesBeforeThatOfTheNodes() {
    Imported result =
        run(
            rated("src,dst,rating\n0,1,4\n")
                .nodes(file("n.csv", "id,rating,label\n0,7,1\n1,8,0\n")));
    assertThat(result.<String>read(data -> data.tasks().toString()))
        .isEqualTo("[Task[link_regression], Task[node_classification]]");
    assertThat(result.features()).containsExactly(7, 8);
  }

  @Test
  void aLabelColumnThatOnlyTheEdgesHaveIsTheirs() {
    Importer importer =
        Importer.of(file("e.csv", "src,dst,weight\n0,1,4\n"))
            .columns(ColumnRole.LABEL, List.of("weight"));
    Imported result = run(importer);
    assertThat(links(result, "", Task::train)).containsExactly("0>1=4.0");
    assertThat(result.read(LinkLabelsTest::tables)).isEmpty();
    result = run(importer.nodes(file("n.csv", "id,weight\n0,1\n1,0\n")));
    assertThat(result.<String>read(data -> data.tasks().toString()))
        .isEqualTo("[Task[node_classification]]");
  }

  @ParameterizedTest
  @EnumSource(names = {"WEIGHT", "TIME", "FEATURE", "RELATION"})
  void theLabelHasNoOtherRole(ColumnRole role) {
    Importer importer = rated("src,dst,rating\n0,1,4\n").columns(role, List.of("rating"));
    assertRefused(folder, importer, "edges.csv", "\"rating\"", "no other flag");
  }

  @Test
  void badLabelsAreRefused() {
    assertRefused(folder, rated("src,dst,rating\n0,1,\n1,2,NA\n"), "no labels", "--link-label");
    assertRefused(
        folder, rated("src,dst,rating\n0,1,4\n1,2,3\n2,0,1e60\n"), "edges.csv", "row 3", "1e60");
    assertRefused(
        folder, rated("src,dst,rating\n0,1,4\n1,2,3\n2,0,none\n"), "a link without", "=none");
    assertRefused(
        folder,
        rated("src,dst\n0,1\n").nodes(file("n.csv", "id,rating\n0,1\n1,2\n")),
        "no table of edges has the column \"rating\"");
    assertRefused(
        folder,
        rated(file("a.csv", "user,movie,rating\na,b,5\n").type(RATES))
            .edges(file("b.csv", "user,book,rating\na,b,1\n").type("user:likes:book")),
        "different kinds of label",
        "--label-kind quantity");
  }

  @Test
  void aLinkSplitSaysHowToPredictARating() {
    Imported result = run(Importer.of(file("e.csv", "src,dst,Rating\n0,1,4\n")).split(1, 0, 0));
    assertThat(result.notes())
        .contains("to predict the column \"Rating\", give --link-label-column Rating");
    assertThat(result.values(FeatureKey.edge("", "feat"))).containsExactly(4);
  }

  @Test
  void columnsNamedAsLabelsAreFeaturesOnlyOnRequest() throws IOException {
    Importer importer =
        Importer.of(file("e.csv", "src,dst,amount,Is Fraud,risk,label\n0,1,9.5,1,2,3\n"))
            .nodes(file("n.csv", "id,risk\n0,1\n1,0\n"))
            .columns(ColumnRole.LABEL, List.of("risk"));
    Imported result = run(importer);
    assertThat(result.values(FeatureKey.edge("", "feat"))).containsExactly(9.5f);
    assertThat(result.notes()).contains("\"Is Fraud\"", "-column risk", "-column label");
    assertThat(Files.readString(result.folder().resolve("metadata.yaml"))).contains("- amount");
    result = run(importer.columns(ColumnRole.FEATURE, List.of("amount", "isfraud")));
    assertThat(result.values(FeatureKey.edge("", "feat"))).containsExactly(9.5f, 1);
  }

  /** Each amount spells its edge's ends and time, and there are more rows than one thread reads. */
  @ParameterizedTest
  @CsvSource({"'',false", "'',true", "account:pays:shop,false", "account:pays:shop,true"})
  void featuresFollowTheirEdgesThroughSplitsReversesAndSorting(String type, boolean timed) {
    IntFunction<String> row =
        i -> {
          int source = i * 7 % 311;
          int target = i * 13 % 293;
          int hour = i % 5;
          String time = timed ? "," + hour : "";
          return source
              + ","
              + target
              + ","
              + (1000 * source + target)
              + ","
              + hour
              + ","
              + i % 2
              + time;
        };
    String header = "src,dst,amount,hour,is_fraud" + (timed ? ",timestamp\n" : "\n");
    Imported result =
        run(
            Importer.of(file("e.csv", header + rows(130_000, row)).type(type))
                .columns(ColumnRole.LINK_LABEL, List.of("is_fraud"))
                .undirected());
    for (String own : result.report().edges().keySet()) {
      float[] values = result.values(FeatureKey.edge(own, "feat"));
      List<String> edges = result.edges(own);
      assertThat(values).hasSize(2 * edges.size());
      for (int id = 0; id < edges.size(); id++) {
        int amount = (int) values[2 * id];
        String time = timed ? "@" + (int) values[2 * id + 1] : "";
        String forward = amount / 1000 + ">" + amount % 1000 + time;
        String backward = amount % 1000 + ">" + amount / 1000 + time;
        assertThat(edges.get(id))
            .isIn(
                own.equals(type) ? forward : backward,
                own.isEmpty() || !own.equals(type) ? backward : forward);
      }
    }
  }

  @Test
  void smallWholeQuantitiesStayQuantities() {
    Imported result =
        run(
            Importer.of(file("e.csv", "0,1\n"))
                .nodes(file("n.csv", "id,label\n0,1\n1,0\n"))
                .labelKind(Importer.LabelKind.QUANTITY));
    assertThat(result.<Boolean>read(data -> data.task().isRegression())).isTrue();
  }
}
