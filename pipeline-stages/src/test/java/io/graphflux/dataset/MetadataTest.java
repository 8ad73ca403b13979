package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetadataTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      num: 5      | num: -5                  | line 2: num is "-5"
      num: 5      | num: 3000000000          | line 2: num is "3000000000"
      num: 5      | num: 010                 | line 2: num is "010"
      num: 5      | count: 5                 | line 2: num is missing
      num: 5      | num: 5, num: 6           | "num" appears twice
      {num: 5}    | {num: 5}, {num: 5}       | type is missing
      {num: 5}    | {num: 5, type: 'a:b'}    | without a colon
      {num: 5}    | {num: 5, type: a}        | line 3: there is no node type ""
      [{num: 5}]  | 5                        | nodes is "5"; give a list
      format: csv | format: parquet          | give numpy or csv
      format: csv | format: csv, type: likes | source:relation:destination
      format: csv | format: torch            | numpy.save
      edges.csv   | gone.csv                 | gone.csv cannot be read: it does not exist
      edges.csv   | .                        | not a regular file
      edges.csv   | "a\\0b"                  | a path that this system can open
      edges.csv}] | edges.csv                | correct the YAML
      graph:      | graph_topology:          | preprocessed form
      {num: 5}    | *nodes                   | *nodes has no finished anchor
      """)
  void aFaultIsRefusedWithItsPlace(String right, String wrong, String message) throws IOException {
    Folders.metadata(Folders.g(folder, ""), Folders.GRAPH.replace(right, wrong));
    Folders.assertRefused(folder, message);
  }

  @Test
  void pythonsSpellingsAnchorsAndMergesAreUnderstood() throws IOException {
    Folders.npy(Folders.g(folder, "").resolve("feat.npy"), "<f4", "1000,", new double[1000]);
    Folders.metadata(
        folder,
        """
        \uFEFF---
        graph:
          nodes: [{num: 1_000, type: null}]
          edges: [{format: csv, path: edges.csv, type: ~}]
        feature_data:
        - &first {domain: node, name: a, format: numpy, path: feat.npy, in_memory: No, note: kept}
        - {<<: *first, name: b}
        - {<<: *first, name: c, domain: graph}
        """);
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.name()).isEqualTo(folder.getFileName().toString());
      assertThat(data.graph().nodeCount()).isEqualTo(1000);
      assertThat(data.features().keys())
          .containsExactly(FeatureKey.node("a"), FeatureKey.node("b"));
      assertThat(data.warnings()).singleElement().asString().contains("\"c\"", "not loaded");
      assertThatThrownBy(data::task).hasMessageContaining("has no task");
    }
  }

  @Test
  void columnsWithoutNamesAreSeedsAndLabelsWhereNothingElseFits() throws IOException {
    String task =
        "tasks: [{%s train_set: [{data: [{format: numpy, path: a.npy}, {format: numpy, path: b.npy}]}]}]";
    Folders.npy(folder.resolve("a.npy"), "<i8", "2,", 4, 2);
    Folders.npy(folder.resolve("b.npy"), "<i8", "2,", 1, 0);
    try (Dataset data = Dataset.open(Folders.g(folder, task.formatted("num_classes: 2,")))) {
      assertThat(data.task().train().column("", "seeds").toIntArray()).containsExactly(4, 2);
      assertThat(data.task().train().column("", "labels").toIntArray()).containsExactly(1, 0);
    }
    Folders.assertRefused(Folders.g(folder, task.formatted("")), "has no name", "add a name");
  }

  @Test
  void anEmptyFileIsRefused() throws IOException {
    Folders.assertRefused(Folders.metadata(folder, ""), "metadata.yaml", "\"graph\"");
  }

  @Test
  void aFeatureInTorchsFormatIsRefusedByName() throws IOException {
    Folders.g(folder, "feature_data: [{domain: node, name: x, format: torch, path: x.pt}]");
    Folders.assertRefused(folder, "line 4", "format: torch", "x.pt", "numpy.save");
  }

  @Test
  void sizeDepthAndAliasesAreLimited() throws IOException {
    Folders.assertRefused(Folders.g(folder, "#".repeat(2 << 20)), "the limit is 2097152");
    Folders.assertRefused(Folders.g(folder, "x: " + "[".repeat(500_000)), "32 deep");
    Folders.assertRefused(
        Folders.g(folder, "feature_data:\n" + "- {}\n".repeat(4097)), "4096 features");
    StringBuilder doubling = new StringBuilder("a0: &a0 [1, 1]\n");
    for (int i = 1; i < 60; i++) {
      doubling.append("a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1));
    }
    Folders.assertRefused(Folders.g(folder, doubling.toString()), "500000 values");
  }
}
