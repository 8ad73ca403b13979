package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskTest {
  @TempDir Path folder;

  @Test
  void classIdsStoredAsFloatsBecomeIntegersAndImplyTheClassCount() throws IOException {
    try (Dataset data = Dataset.open(labelled("", "<f8", "2, 1", 0, 3))) {
      Tensor labels = data.task().train().column("", "labels");
      assertThat(labels.dataType()).isEqualTo(DataType.INT64);
      assertThat(labels.toLongArray()).containsExactly(0, 3);
      assertThat(data.task().classCount()).isEqualTo(4);
      assertThat(data.task().test().size()).isZero();
      assertThatThrownBy(() -> data.task("other"))
          .hasMessageContainingAll("\"other\"", "\"task0\"");
    }
  }

  @Test
  void realValuedLabelsAreNotClasses() throws IOException {
    try (Dataset data = Dataset.open(labelled("", "<f8", "2,", 0.5, -3))) {
      assertThat(data.task().classCount()).isZero();
      assertThat(data.task().train().column("", "labels").toFloatArray()).containsExactly(0.5f, -3);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|<f4|0.5|2|true|0",
        "''|<i8|-3|2|true|0",
        "''|<i8|120|9100|false|9101",
        "regression: true,|<i8|0|1|true|0",
        "metric: RMSE,|<i8|1|5|true|0",
        "metric: mae,|<f4|0|1|true|0",
        "''|<f4|1|19|false|20",
        "metric: accuracy,|<i8|120|9100|false|9101",
        "metric: mae, num_classes: 6,|<i8|1|5|false|6"
      })
  void nodeLabelsAreQuantitiesIfTheTaskOrTheirValuesSaySo(
      String keys, String descr, double first, double second, boolean regression, int classes)
      throws IOException {
    try (Dataset data = Dataset.open(labelled(keys, descr, "2,", first, second))) {
      assertThat(data.task().isRegression()).isEqualTo(regression);
      assertThat(data.task().classCount()).isEqualTo(classes);
      assertThat(data.task().train().column("", "labels").dataType())
          .isEqualTo(regression ? DataType.FLOAT32 : DataType.INT64);
      assertThat(data.warnings()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"1.5, 44", "100, 0"})
  void manyWholeNumbersAreClassesOnlyIfMostAreUsed(double gap, int classes) throws IOException {
    Folders.npy(folder.resolve("seeds.npy"), "<i8", "30,", new double[30]);
    double[] ids = IntStream.range(0, 30).mapToDouble(row -> Math.floor(row * gap)).toArray();
    Folders.npy(folder.resolve("labels.npy"), "<f4", "30,", ids);
    try (Dataset data = Dataset.open(Folders.g(folder, Folders.task("", "seeds", "labels")))) {
      assertThat(data.task().isRegression()).isEqualTo(classes == 0);
      assertThat(data.task().classCount()).isEqualTo(classes);
    }
  }

  @Test
  void severalColumnsOfQuantitiesAreARegressionAndNoLabelsAreNone() throws IOException {
    try (Dataset data = Dataset.open(labelled("", "<i8", "2, 2", 0, 1, 7, 0))) {
      assertThat(data.task().isRegression()).isTrue();
      assertThat(data.task().isMultilabel()).isFalse();
    }
    Folders.g(folder, Folders.task("regression: true,", "seeds"));
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.task().isRegression()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|1|5|true|0",
        "''|0|0.5|true|0",
        "''|-2|1|true|0",
        "regression: true,|1|1|true|0",
        "regression: true,|-1|1|true|0",
        "metric: rmse,|0|1|true|0",
        "''|0|1|false|0",
        "''|-1|1|false|1",
        "num_classes: 6,|1|5|false|0"
      })
  void linkLabelsBeyondSignsAreQuantitiesAlsoOnceSaved(
      String keys, float first, float second, boolean regression, int warnings, @TempDir Path copy)
      throws IOException {
    labelled(keys, "<f4", "2,", first, second);
    Folders.npy(folder.resolve("seeds.npy"), "<i8", "2, 2", 0, 3, 1, 3);
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.task().isRegression()).isEqualTo(regression);
      assertThat(data.warnings()).hasSize(warnings);
      data.writeTo(copy);
    }
    try (Dataset data = Dataset.open(copy)) {
      assertThat(data.task().isRegression()).isEqualTo(regression);
      assertThat(data.task().train().column("", "labels").toFloatArray())
          .containsExactly(first, second);
    }
  }

  @Test
  void aLinkRatedZeroIsStillALink() {
    Graph graph = Graph.of(4, new int[] {0, 1, 2, 3}, new int[] {1, 0, 3, 2});
    ItemSet zero = rated(0, 0, 1);
    try (Dataset data =
        Dataset.builder("ratings", graph)
            .task(TaskSpec.of("stars").quantities(), rated(1, 2, 3), rated(0, 1, 0), zero)
            .build()) {
      Task task = data.task();
      assertThat(task.validation().size()).isZero();
      assertThat(Folders.edges(task.test().visibility().graph(data.graph()), ""))
          .containsExactly("3:3>2", "2:2>3");
    }
  }

  private static ItemSet rated(float rating, int source, int target) {
    return ItemSet.builder()
        .add(
            "",
            Map.of(
                "seeds",
                Tensor.of(source, target).reshape(1, 2),
                "labels",
                Tensor.ofFloats(rating)))
        .build();
  }

  @Test
  void rowsOfZerosAndOnesAreMultilabel() throws IOException {
    try (Dataset data = Dataset.open(labelled("", "|b1", "2, 3", 0, 1, 1, 0, 0, 0))) {
      assertThat(data.task().isMultilabel()).isTrue();
      assertThat(data.task().classCount()).isEqualTo(3);
      assertThat(data.task().train().column("", "labels").dataType()).isEqualTo(DataType.FLOAT32);
    }
  }

  @Test
  void badLabelsAreRefusedWithTheirRow() throws IOException {
    Folders.assertRefused(
        labelled("num_classes: 3,", "<i8", "2,", 0, 3), "labels.npy", "row 1", "label 3,", "0..2");
    Folders.assertRefused(labelled("num_classes: 3,", "<i8", "2,", -1, 0), "row 0", "label -1,");
    Folders.assertRefused(labelled("num_classes: 3,", "<f4", "2,", 1.5, 0), "label 1.5");
    Folders.assertRefused(labelled("", "<f4", "2,", 0, Double.NaN), "row 1", "NaN");
    Folders.assertRefused(
        labelled("multilabel: true,", "<f4", "2, 2", 0, 1, 2, 0), "row 1", "0..1");
    Folders.assertRefused(
        labelled("num_classes: 3,", "<f4", "2, 2", 0, 1, 1, 0), "2 labels a row", "is 3");
    Folders.assertRefused(
        labelled("", "<i8", "3,", 0, 1, 0), "labels.npy has 3 rows", "seeds.npy has 2");
  }

  @Test
  void badSeedsAreRefusedWithTheirRow() throws IOException {
    Path seeds = Folders.g(folder, Folders.task("", "seeds")).resolve("seeds.npy");
    Folders.npy(seeds, "<i8", "2,", 0, 4294967299.0);
    Folders.assertRefused(folder, "seeds.npy", "row 1", "4294967299", "0..4");
    Folders.npy(seeds, "<i4", "2, 2", 0, 1, 2, -1);
    Folders.assertRefused(folder, "row 1", "id -1");
    Folders.npy(seeds, "|b1", "5,", 0, 1, 1, 0, 0);
    Folders.assertRefused(folder, "bool", "flatnonzero");
    Folders.npy(seeds, "<i4", "1, 3", 0, 1, 2);
    Folders.assertRefused(folder, "[1, 3]", "[N, 2]");
    Folders.assertRefused(Folders.g(folder, Folders.task("", "ids")), "[ids]", "seeds");
  }

  @Test
  void theOlderNameOfNodeSeedsIsUnderstood() throws IOException {
    Folders.npy(folder.resolve("seed_nodes.npy"), "<i8", "2,", 4, 1);
    try (Dataset data = Dataset.open(Folders.g(folder, Folders.task("", "seed_nodes")))) {
      assertThat(data.task().train().column("", "seeds").toIntArray()).containsExactly(4, 1);
    }
  }

  @Test
  void listedNegativesBecomeLabelledPairs() throws IOException {
    Folders.npy(folder.resolve("node_pairs.npy"), "<i8", "2, 2", 0, 3, 1, 3);
    Folders.npy(folder.resolve("negative_dsts.npy"), "<i8", "2, 2", 1, 2, 4, 0);
    Folders.npy(folder.resolve("timestamp.npy"), "<i8", "2,", 10, 20);
    Folders.g(folder, Folders.task("", "node_pairs", "negative_dsts", "timestamp"));
    try (Dataset data = Dataset.open(folder)) {
      ItemSet set = data.task().train();
      assertThat(data.task().isLink()).isTrue();
      assertThat(set.column("", "seeds").toIntArray())
          .containsExactly(0, 3, 1, 3, 0, 1, 0, 2, 1, 4, 1, 0);
      assertThat(set.column("", "labels").toIntArray()).containsExactly(1, 1, 0, 0, 0, 0);
      assertThat(set.column("", "indexes").toIntArray()).containsExactly(0, 1, 0, 0, 1, 1);
      assertThat(set.column("", "timestamp").toIntArray()).containsExactly(10, 20, 10, 10, 20, 20);
    }
  }

  @Test
  void heldOutLinksInTheGraphAreReportedInEitherDirection() throws IOException {
    Folders.npy(folder.resolve("seeds.npy"), "<i8", "4, 2", 1, 3, 3, 2, 4, 0, 0, 3);
    Folders.npy(folder.resolve("labels.npy"), "<f4", "4,", 1, 1, 1, 0);
    Folders.g(folder, Folders.task("", "seeds", "labels").replace("train_set", "test_set"));
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.warnings())
          .singleElement()
          .asString()
          .contains("3 of 4 test links", "as given or reversed");
    }
  }

  @Test
  void aLinkThatLeaksThroughTheOppositeEdgeTypeIsReported() throws IOException {
    Files.writeString(folder.resolve("none.csv"), "");
    Files.writeString(folder.resolve("back.csv"), "2,1\n");
    Folders.npy(folder.resolve("seeds.npy"), "<i8", "2, 2", 1, 2, 0, 2);
    Folders.metadata(
        folder,
        """
        graph:
          nodes: [{type: user, num: 2}, {type: item, num: 3}]
          edges:
          - {type: "user:likes:item", format: csv, path: none.csv}
          - {type: "item:liked_by:user", format: csv, path: back.csv}
        tasks:
        - validation_set: [{type: "user:likes:item", data: [{name: seeds, format: numpy, path: seeds.npy}]}]
        """);
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.graph().nodeTypes()).containsExactly("item", "user");
      assertThat(data.warnings()).hasSize(2).first().asString().endsWith("none.csv lists no edges");
      assertThat(data.warnings().getLast()).contains("1 of 2 validation links");
    }
  }

  private Path labelled(String keys, String descr, String shape, double... labels)
      throws IOException {
    Folders.npy(folder.resolve("seeds.npy"), "<i8", "2,", 3, 0);
    Folders.npy(folder.resolve("labels.npy"), descr, shape, labels);
    return Folders.g(folder, Folders.task(keys, "seeds", "labels"));
  }
}
