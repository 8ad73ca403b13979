package io.graphflux.importer;

import static io.graphflux.importer.Imported.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.SharedData;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as their publishers have them, against the counts that are known for them. */
class RealFilesTest {
  @TempDir Path folder;

  private static Input raw(String path) {
    String[] parts = path.split("/", 2);
    return Input.file(SharedData.unpack("raw", parts[0]).resolve(parts[1]));
  }

  private Imported run(Importer importer, long nodes, long edges) {
    Imported result = Imported.run(folder, importer);
    List<Long> counts =
        result.read(data -> List.of(data.graph().nodeCount(), data.graph().edgeCount()));
    assertThat(counts)
        .containsExactly(nodes, edges)
        .containsExactly(result.report().nodeCount(), result.report().edgeCount());
    return result;
  }

  @ParameterizedTest
  @CsvSource({
    "snap/ca-GrQc.txt,, 5242, 28980, 12, 0",
    "snap/ca-GrQc.txt.gz,, 5242, 28980, 12, 0",
    "snap/Wiki-Vote.txt,, 7115, 103689, 0, 0",
    "snap/facebook_combined.txt,, 4039, 88234, 0, 0",
    "snap/CollegeMsg.txt,, 1899, 59835, 0, 39539",
    "csv/asoiaf-all-edges.csv, csv/asoiaf-all-nodes.csv, 796, 2823, 0, 0",
    "csv/PTBR_edges.csv, csv/PTBR_target.csv, 1912, 31299, 0, 0",
    "csv/person_knows_person_0_0.csv, csv/person_0_0.csv, 903, 6626, 0, 0",
    "mtx/karate.mtx,, 34, 156, 0, 0",
    "mtx/jagmesh7.mtx,, 1138, 7450, 1138, 0",
    "mtx/west0067.mtx,, 67, 294, 2, 0",
    "mtx/ldbc-directed-example.mtx,, 10, 17, 0, 0",
    "mtx/lp_afiro.mtx,, 78, 102, 0, 0",
    "mtx/full.mtx,, 3, 9, 3, 0",
    "npz/dblp-apa.npz,, 4057, 11113, 4057, 0",
    "npz/cora-adj-csr.npz,, 2708, 10556, 0, 0"
  })
  void countsAreRight(
      String edges, String nodes, int nodeCount, int edgeCount, int loops, int duplicates) {
    Importer importer = Importer.of(raw(edges));
    Imported result =
        run(nodes == null ? importer : importer.nodes(raw(nodes)), nodeCount, edgeCount);
    assertThat(result.report().edges().values())
        .containsExactly(new ImportReport.EdgeCounts(edgeCount, duplicates, loops, 0, 0));
  }

  @Test
  void coraIsTheSameInThreeForms() {
    for (Importer importer :
        List.of(
            Importer.of(raw("linqs/cora.cites")).nodes(raw("linqs/cora.content")),
            Importer.of(raw("parquet/cora-edges.parquet")).nodes(raw("parquet/cora-nodes.parquet")),
            Importer.of(raw("ogb/ogbn_cora")))) {
      Imported cora = run(importer.undirected(), 2708, 10556);
      assertThat(cora.features()).hasSize(2708 * 1433);
      assertThat(cora.featureSum()).isEqualTo(49216);
      assertThat(cora.classCount()).isEqualTo(7);
      assertThat(cora.setSizes())
          .isEqualTo(
              cora.notes().contains("ogbn")
                  ? List.of(140L, 500L, 1000L)
                  : List.of(2166L, 271L, 271L));
    }
  }

  @Test
  void moleculesBecomeOneGraphWithNoEdgeBetweenThem() {
    Imported result = run(Importer.of(raw("ogb/ogbg_molfreesolv")), 5600, 5385);
    float[] graphs = result.values(FeatureKey.node("graph_id"));
    assertThat(graphs[5599]).isEqualTo(641);
    assertThat(result.edges())
        .map(edge -> edge.split(">", -1))
        .allMatch(ends -> graphs[Integer.parseInt(ends[0])] == graphs[Integer.parseInt(ends[1])]);
    assertThat(result.features()).hasSize(5600 * 9);
    assertThat(result.values(FeatureKey.edge("", "feat"))).hasSize(5385 * 3);
    assertThat(result.setSizes()).containsExactly(513L, 64L, 65L);
    assertThat(result.classCount()).isZero();
    int[] seeds = result.read(data -> data.task().train().column("seeds").toIntArray());
    int[] nodes = result.read(data -> data.task().train().column("nodes").toIntArray());
    for (int row = 0; row < seeds.length; row++) {
      int graph = seeds[row];
      assertThat(IntStream.range(0, graphs.length).filter(node -> graphs[node] == graph))
          .isEqualTo(IntStream.range(nodes[2 * row], nodes[2 * row + 1]).boxed().toList());
    }
  }

  @Test
  void foldersAndArchivesBringTheirLabelsAndSets() {
    Imported karate = run(Importer.of(raw("dgl-csv/karate")), 34, 156);
    assertThat(karate.setSizes()).containsExactly(12L, 11L, 11L);
    assertThat(karate.features()).startsWith(16, 2.7726f, 4.3125f, 9);
    assertThat(karate.edges()).contains("0>1:0.1111", "0>4:0.3333");
    Imported texas = run(Importer.of(raw("npz/texas.npz")), 183, 279);
    assertThat(texas.classCount()).isEqualTo(5);
    assertThat(texas.setSizes()).containsExactly(87L, 59L, 37L);
  }

  @Test
  void typedParquetTablesJoin() {
    Importer importer =
        Importer.of(raw("parquet/follows.parquet").type("person:follows:person"))
            .edges(raw("parquet/interested_in.parquet").type("person:likes:interest"))
            .nodes(raw("parquet/persons.parquet").type("person"))
            .nodes(raw("parquet/interests.parquet").type("interest"));
    assertThat(run(importer, 1041, 10066 + 2488).report().nodes())
        .isEqualTo(Map.of("person", 1000, "interest", 41));
  }

  @Test
  void arraysServeAsFeaturesLabelsAndSets() {
    Imported acm =
        run(
            Importer.of(raw("npz/acm-pap.npz"))
                .features(raw("npz/acm-p_feat.npz"))
                .labels(raw("npy/real/acm-labels.npy"))
                .trainIds(raw("npy/real/acm-train_60.npy")),
            4019,
            57853);
    float[] values = acm.features();
    assertThat(IntStream.range(0, 4019 * 1902).filter(i -> values[i] != 0).count())
        .isEqualTo(340377);
    assertThat(acm.classCount()).isEqualTo(3);
    assertThat(acm.setSizes()).containsExactly(180L, 0L, 0L);
    assertThat(
            run(
                    Importer.of(raw("snap/CollegeMsg.txt"))
                        .features(raw("npy/real/ml_UCI-Msg_node.npy")),
                    1901,
                    59835)
                .features())
        .hasSize(190100);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bool",
        "uint8",
        "int8",
        "int16",
        "int32",
        "int32-bigendian",
        "int64",
        "int64-bigendian",
        "int64-fortran",
        "float16",
        "float32",
        "float32-1d",
        "float32-3d",
        "float32-bigendian",
        "float32-fortran",
        "float32-v2",
        "float32-v3",
        "float64",
        "float64-bigendian"
      })
  void everyKindOfArrayKeepsItsValues(String name) {
    float[] expected = new float[12];
    for (int k = 0; k < expected.length; k++) {
      expected[k] =
          name.equals("bool")
              ? k % 2
              : name.equals("uint8") ? 23 * k : (k - 4) / (name.startsWith("int") ? 1f : 4f);
    }
    Importer importer =
        Importer.of(Imported.text(folder, "e.csv", "0,1\n"))
            .features(raw("npy/generated/" + name + ".npy"));
    assertThat(Imported.run(folder, importer).features()).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "real/acm-nei_a.npy, pickled",
    "generated/int64-scalar.npy, scalar",
    "generated/float32-0rows.npy, 0 nodes"
  })
  void anArrayWithoutRowsOfNumbersIsRefusedByName(String name, String cause) {
    assertRefused(
        folder,
        Importer.of(Imported.text(folder, "e.csv", "0,1\n")).features(raw("npy/" + name)),
        name,
        cause);
  }
}
