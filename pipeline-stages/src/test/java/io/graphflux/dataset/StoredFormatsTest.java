package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.partition.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that release 0.1.0 wrote, which every later one must open. They are never made again. */
class StoredFormatsTest {
  private static final Path FORMATS = Path.of("src/test/resources/formats");
  private static final String BUYS = "user:buys:item";

  @TempDir Path folder;

  private Path importedDataset() throws IOException {
    try (Stream<Path> files = Files.list(FORMATS.resolve("dataset-v1"))) {
      for (Path file : files.toList()) {
        Files.copy(file, folder.resolve(file.getFileName()));
      }
    }
    return folder;
  }

  @Test
  void anImportedDataSetOpensWhole() throws IOException {
    try (Dataset data = Dataset.open(importedDataset())) {
      assertThat(data.name()).isEqualTo("shop");
      assertThat(IntStream.range(0, 3).mapToObj(data.nodeIds("user")::idOf))
          .containsExactly("007", "Zoë", "ann");
      assertThat(IntStream.range(0, 2).mapToObj(data.nodeIds("item")::idOf))
          .containsExactly(70L, 30L);
      assertThat(Folders.edges(data.graph(), BUYS)).containsExactly("1:0>0", "0:2>0", "2:1>1");
      assertThat(CscGraph.of(data.graph()).table(FeatureKey.edge(BUYS, "weight")).toFloatArray())
          .containsExactly(0.5f, 1.5f, 2);
      assertThat(data.features().read(FeatureKey.node("item", "feat"), 0, 1).toFloatArray())
          .containsExactly(1.5f, 2.5f);
      assertThat(data.task().classNames()).containsExactly("book", "toy");
      assertThat(data.task().train().column("item", "seeds").toIntArray()).containsExactly(0);
      assertThat(data.task().train().column("item", "labels").toIntArray()).containsExactly(1);
      assertThat(data.task().test().column("item", "seeds").toIntArray()).containsExactly(1);
      assertThat(data.task().test().column("item", "labels").toIntArray()).containsExactly(0);
    }
  }

  @Test
  void newerNodeIdsAreRefusedByName() throws IOException {
    String yaml = Files.readString(importedDataset().resolve("metadata.yaml"));
    Folders.assertRefused(
        Folders.metadata(folder, yaml.replace("version: 1", "version: 2")),
        "metadata.yaml: node_ids has version 2, and this release reads version 1");
  }

  @Test
  void aPartitionOpensAndANewerOneIsRefusedByName() throws IOException {
    Graph graph = Graph.of(6, new int[0], new int[0]);
    Path kept = FORMATS.resolve("partition-v1.txt");
    assertThat(Partition.read(kept, graph)).isEqualTo(Partition.of(1, 1, 1, 0, 0, 0));
    for (String version : List.of("2", "10")) {
      Path newer =
          Files.writeString(
              folder.resolve("parts"),
              Files.readString(kept).replace("version 1", "version " + version));
      assertThatThrownBy(() -> Partition.read(newer, graph))
          .hasMessageContaining(
              "parts has version " + version + ", and this release reads version 1");
    }
  }
}
