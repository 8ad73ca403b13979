package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilesCasesTest {
  private static final String NPY_GRAPH =
      "graph:\n  nodes: [{num: %d}]\n  edges: [{format: numpy, path: edges.npy}]\n";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"<i4, <i8", "<i8, <i4", ">i8, >i4", "<u4, <u8", "|u1, <i2"})
  void mixedIdWidthsGiveTheSameBatches(String edges, String seeds) throws IOException {
    assertThat(batches(edges, seeds))
        .isEqualTo(batches("<i8", "<i8"))
        .containsExactly(List.of(3, 0, 1, 2), List.of(0, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEdgeBeyondTheNodeCountIsRefusedAndLeavesNoCache(boolean csv) throws IOException {
    Files.writeString(folder.resolve("edges.csv"), "0,1\n1,3\n");
    Folders.npy(folder.resolve("edges.npy"), "<i8", "2, 2", 0, 1, 1, 3);
    Folders.metadata(folder, csv ? Folders.GRAPH.replace("5", "3") : NPY_GRAPH.formatted(3));
    Folders.assertRefused(folder, csv ? "edges.csv" : "edges.npy", "row 1", "id 3", "0..2");
    assertThat(folder.resolve(".graphflux").toFile().list()).containsExactly("lock");
  }

  @Test
  void anIdThatWouldFitOnceCutTo32BitsIsRefused() throws IOException {
    Folders.npy(folder.resolve("edges.npy"), "<i8", "2, 1", 4294967299.0, 0);
    Folders.assertRefused(
        Folders.metadata(folder, NPY_GRAPH.formatted(5)), "source id 4294967299", "0..4");
  }

  @Test
  void weightsFollowTheirEdges() throws IOException {
    Folders.npy(folder.resolve("edges.npy"), "<i8", "2, 3", 0, 2, 1, 2, 1, 2);
    Folders.npy(folder.resolve("w.npy"), "<f4", "3,", 0, 5, 7);
    String weight = "feature_data: [{domain: edge, name: w, format: numpy, path: w.npy}]\n";
    Folders.metadata(folder, NPY_GRAPH.formatted(3) + "  " + weight + weight);
    try (Dataset data = Dataset.open(folder);
        MiniBatch batch =
            Items.of(ItemSet.of(2, 1))
                .batches(2)
                .epoch(0)
                .transform(
                    Stages.sampleNeighbors(
                        data.graph(), Fanouts.fromSeeds(2), Sampler.uniform().weightedBy("w")))
                .transform(Stages.fetchEdgeFeatures(data.features(), "w"))
                .blockLast()) {
      Edges edges = batch.blocks().getFirst().edges();
      int[] nodes = batch.inputNodes().toIntArray();
      assertThat(edges.indptr().toIntArray()).containsExactly(0, 1, 2);
      assertThat(IntStream.of(edges.indices().toIntArray()).map(row -> nodes[row]))
          .containsExactly(1, 2);
      assertThat(batch.edgeFeature(0, "w").toFloatArray()).containsExactly(7, 5);
    }
  }

  @Test
  void edgesInFortranOrderAreRead() throws IOException {
    Folders.raw(
        folder.resolve("edges.npy"),
        "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }",
        new byte[] {0, 2, 2, 1, 1, 2});
    assertThat(Folders.edges(Folders.metadata(folder, NPY_GRAPH.formatted(3))))
        .containsExactly("1:2>1", "0:0>2", "2:1>2");
  }

  @Test
  void edgesOfTheWrongShapeOrTypeAreRefused() throws IOException {
    Folders.metadata(folder, NPY_GRAPH.formatted(3));
    Folders.npy(folder.resolve("edges.npy"), "<i8", "3, 2", 0, 2, 1, 2, 1, 2);
    Folders.assertRefused(folder, "edges.npy", "[3, 2]", "[2, E]");
    Folders.npy(folder.resolve("edges.npy"), "<f4", "2, 1", 0, 1);
    Folders.assertRefused(folder, "edges.npy", "float32");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0,3\r\n1,3\r\n2,3\r\n3,0",
        "0,3\r1,3\r2,3\r3,0\r",
        "\uFEFF0,3\n\n1, 3\n,\n2,3,\n 3,0 \n\n",
        "src;dst\n0;3\n1;3\n2;3\n3;0\n",
        "# a note\n0\t3\n1 3\n\"2\",\"3\"\n3.0,0.0\n"
      })
  void commonSpellingsOfACsvGiveTheSameEdges(String text) throws IOException {
    Files.writeString(Folders.g(folder, "").resolve("edges.csv"), text);
    assertThat(Folders.edges(folder)).containsExactly("3:3>0", "0:0>3", "1:1>3", "2:2>3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dst,src",
        "0,1,2",
        "0",
        "0,",
        ",1",
        "\"1,2\"",
        "1.5,2",
        "1.000,2",
        "a,b",
        "#N/A,1",
        "1 2,3",
        "1,99999999999999999999"
      })
  void aLineThatIsNotTwoIdsIsRefusedByNumber(String line) throws IOException {
    Files.writeString(Folders.g(folder, "").resolve("edges.csv"), "\r\n" + line + "\r\n0,1\r\n");
    Folders.assertRefused(folder, "edges.csv", "line 2", line);
  }

  @Test
  void anEndlessLineIsRefused() throws IOException {
    Files.writeString(Folders.g(folder, "").resolve("edges.csv"), "1".repeat(100_000));
    Folders.assertRefused(folder, "line 1", "1024 characters");
  }

  private List<List<Integer>> batches(String edgeType, String seedType) throws IOException {
    Folders.npy(folder.resolve("edges.npy"), edgeType, "2, 4", 0, 1, 2, 3, 3, 3, 3, 0);
    Folders.npy(folder.resolve("seeds.npy"), seedType, "2,", 3, 0);
    Folders.metadata(folder, NPY_GRAPH.formatted(5) + Folders.task("", "seeds"));
    try (Dataset data = Dataset.open(folder)) {
      return Items.of(data.task().train())
          .batches(1)
          .epoch(0)
          .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(-1)))
          .map(
              batch -> {
                try (batch) {
                  return IntStream.of(batch.inputNodes().toIntArray()).boxed().toList();
                }
              })
          .collectList()
          .block();
    }
  }
}
