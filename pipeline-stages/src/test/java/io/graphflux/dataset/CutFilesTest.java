package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.fixtures.Pipelines;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A cut within a mapped file's last page does not fault, and must not be read as zeros. */
class CutFilesTest {
  private static final String METADATA =
      """
      graph:
        nodes: [{num: 3}]
        edges: [{format: numpy, path: edges.npy}]
        feature_data: [{domain: edge, name: w, format: numpy, path: w.npy}]
      tasks:
      - train_set: [{data: [{name: seeds, format: numpy, path: seeds.npy, in_memory: false}]}]
      node_ids: {version: 1, types: [{numbers: ids.npy}]}
      """;

  @TempDir Path folder;

  @BeforeEach
  void write() throws IOException {
    Folders.npy(folder.resolve("edges.npy"), "<i4", "2, 2", 1, 2, 0, 0);
    Folders.npy(folder.resolve("w.npy"), "<f4", "2,", 1, 1);
    Folders.npy(folder.resolve("seeds.npy"), "<i4", "2,", 1, 2);
    Folders.npy(folder.resolve("ids.npy"), "<i8", "3,", 7, 8, 9);
    Files.writeString(folder.resolve("metadata.yaml"), METADATA);
  }

  /**
   * Reads rightly from one opening, and then from another whose file is cut to, or by, some bytes.
   */
  private void assertNoticed(String name, int kept, Function<Dataset, Object> read, Object right)
      throws IOException {
    DatasetOptions mapped = DatasetOptions.defaults().mapGraph();
    try (Dataset whole = Dataset.open(folder, mapped);
        Dataset data = Dataset.open(folder, mapped);
        Stream<Path> files = Files.walk(folder)) {
      assertThat(read.apply(whole)).isEqualTo(right);
      assertThat(data.task().train().size()).isEqualTo(2);
      Path victim = files.filter(file -> file.toString().endsWith(name)).findAny().orElseThrow();
      try (RandomAccessFile file = new RandomAccessFile(victim.toFile(), "rw")) {
        file.setLength(kept > 0 ? kept : file.length() + kept);
      }
      assertThatThrownBy(() -> read.apply(data)).hasMessageContainingAll(name, "cut short");
    }
  }

  private static Function<Dataset, Object> neighbours(Sampler sampler) {
    return data ->
        Pipelines.first(
            Pipelines.seeds(0)
                .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(-1), sampler)),
            batch -> batch.inputNodes().toIntArray());
  }

  @Test
  void inTheGraph() throws IOException {

    assertNoticed(".bin", 2 * 4096 + 4, neighbours(Sampler.uniform()), new int[] {0, 1, 2});
  }

  @Test
  void inEdgeIds() throws IOException {
    assertNoticed(
        ".bin",
        3 * 4096 + 4,
        data ->
            Pipelines.first(
                Pipelines.seeds(0).transform(Stages.inSubgraph(data.graph())),
                batch -> batch.blocks().getFirst().edges("").edgeIds().toIntArray()),
        new int[] {0, 1});
  }

  @Test
  void inAnAttribute() throws IOException {
    assertNoticed("w.npy", -4, neighbours(Sampler.uniform().weightedBy("w")), new int[] {0, 1, 2});
  }

  @Test
  void inTheIds() throws IOException {
    assertNoticed("ids.npy", -8, data -> data.nodeIds().idOf(2), 9L);
  }

  @Test
  void inASet() throws IOException {
    assertNoticed(
        "seeds.npy",
        -4,
        data ->
            Pipelines.first(
                Items.of(data.task().train()).batches(2).epoch(0),
                batch -> batch.seeds().toIntArray()),
        new int[] {1, 2});
  }
}
