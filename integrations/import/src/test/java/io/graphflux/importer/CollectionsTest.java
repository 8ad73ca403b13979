package io.graphflux.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Task;
import io.graphflux.features.FeatureKey;
import io.graphflux.items.ItemSet;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectionsTest {
  @TempDir Path folder;

  /** Writes files, given as names and their lines between slashes. */
  private Importer put(String... namesAndLines) throws IOException {
    for (int i = 0; i < namesAndLines.length; i += 2) {
      Path file = folder.resolve("in").resolve(namesAndLines[i]);
      Files.createDirectories(file.getParent());
      try (OutputStream plain = Files.newOutputStream(file);
          OutputStream out =
              file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
        out.write((namesAndLines[i + 1].replace('/', '\n') + "\n").getBytes(UTF_8));
      }
    }
    return Importer.of(Input.file(folder.resolve("in")));
  }

  /** Two joined nodes, a lone node, no nodes, and a path of three. */
  private Importer ogb(String labels) throws IOException {
    put("raw/num-node-list.csv.gz", "2/1/0/3", "raw/num-edge-list.csv.gz", "1/0/0/2");
    put("raw/edge.csv.gz", "0,1/0,1/1,2", "raw/node-feat.csv.gz", "1/2/5/6/7/8");
    put("split/scaffold/train.csv.gz", "3/0", "split/scaffold/valid.csv.gz", "1");
    return put("split/scaffold/test.csv.gz", "2", "raw/graph-label.csv.gz", labels);
  }

  /** The graphs 1 and 3 have the nodes 2, 4 and 1, 3, 5; the graph 2 has none. */
  private Importer tu() throws IOException {
    put("T_A.txt", "2, 4/4, 2/1, 5/5, 3", "T_graph_indicator.txt", "3/1/3/1/3");
    put("T_node_labels.txt", "1/2/1/1/2", "T_node_attributes.txt", " 0.1/ 0.2/ 0.3/ 0.4/ 0.5");
    return put("T_edge_labels.txt", "0/0/1/0", "T_graph_labels.txt", "2/1/2", "README.txt", "");
  }

  /** All sets' graphs, as their number, node range and labels. */
  private static List<String> graphs(Imported result, String name) {
    return result.read(
        data -> {
          Task task = data.task(name);
          assertThat(task.isGraphLevel()).isTrue();
          List<String> graphs = new ArrayList<>();
          for (ItemSet set : List.of(task.train(), task.validation(), task.test())) {
            for (long row = 0; row < set.size(); row++) {
              graphs.add(
                  set.column("seeds").getLong(row, 0)
                      + Arrays.toString(set.column("nodes").slice(row, 1).toIntArray())
                      + Arrays.toString(set.column("labels").slice(row, 1).toFloatArray()));
            }
          }
          return graphs;
        });
  }

  @Test
  void ogbKeepsItsGraphsLabelsAndSets() throws IOException {
    Imported result = Imported.run(folder, ogb("1/0/0/1"));
    assertThat(graphs(result, "graph_classification"))
        .containsExactly("0[0, 2][1.0]", "3[3, 6][1.0]", "1[2, 3][0.0]", "2[3, 3][0.0]");
    assertThat(result.setSizes()).containsExactly(2L, 1L, 1L);
    assertThat(result.classCount()).isEqualTo(2);
    assertThat(result.edges()).containsExactly("0>1", "3>4", "4>5");
    assertThat(result.features()).containsExactly(1, 2, 5, 6, 7, 8);
  }

  @Test
  void ofSeveralLabelsAMissingOneIsNaN() throws IOException {
    Imported result = Imported.run(folder, ogb("1.0,/,/0,1/nan,0"));
    assertThat(graphs(result, "graph_classification"))
        .containsExactly(
            "0[0, 2][1.0, NaN]", "3[3, 6][NaN, 0.0]", "1[2, 3][NaN, NaN]", "2[3, 3][0.0, 1.0]");
    assertThat(result.<Boolean>read(data -> data.task().isMultilabel())).isTrue();
    assertThat(result.notes()).contains("4 labels are missing");
    assertThat(
            graphs(
                Imported.run(folder, ogb("1,-1/0,0/0,1/1,1").missingLabel("-1")),
                "graph_classification"))
        .contains("0[0, 2][1.0, NaN]");
  }

  @Test
  void aGraphWithoutItsOnlyLabelIsInNoSet() throws IOException {
    Imported result = Imported.run(folder, ogb("\"\"/0.5/-2/1"));
    assertThat(graphs(result, "graph_regression"))
        .containsExactly("3[3, 6][1.0]", "1[2, 3][0.5]", "2[3, 3][-2.0]");
    assertThat(result.notes()).contains("without 1 that have no label");
  }

  @Test
  void faultsInOgbAreRefusedWithTheirFile() throws IOException {
    Imported.assertRefused(folder, ogb("1/0/0"), "graph-label", "3 rows for 4 graphs");
    Imported.assertRefused(folder, ogb("1,0/0,inf/0,0/1,1"), "graph-label", "row 2", "infinite");
    Imported.assertRefused(folder, ogb("1/0/0/1").splitByTime(), "no times");
    Imported.assertRefused(
        folder, put("split/scaffold/test.csv.gz", "4"), "test.csv", "\"4\"", "0 to 3");
    Imported.assertRefused(
        folder, put("split/scaffold/test.csv.gz", "3"), "1 graphs are in more than one");
    Imported.assertRefused(
        folder, put("raw/num-edge-list.csv.gz", "1/0/2"), "counts 4 graphs", "counts 3");
  }

  @Test
  void interleavedTuNodesAreNumberedGraphByGraphAndKeepTheirIds() throws IOException {
    Imported result = Imported.run(folder, tu());
    assertThat(result.ids()).containsExactly(2L, 4L, 1L, 3L, 5L);
    assertThat(result.edges()).containsExactly("2>4", "4>2", "1>5", "5>3");
    assertThat(graphs(result, "graph_classification"))
        .containsExactlyInAnyOrder("0[0, 2][1.0]", "1[2, 2][0.0]", "2[2, 5][1.0]");
    assertThat(result.<List<String>>read(data -> data.task().classNames()))
        .containsExactly("1", "2");
    assertThat(result.features())
        .containsExactly(0.2f, 0, 1, 0.4f, 1, 0, 0.1f, 1, 0, 0.3f, 1, 0, 0.5f, 0, 1);
    assertThat(result.values(FeatureKey.edge("", "feat"))).containsExactly(1, 0, 1, 0, 0, 1, 1, 0);
    assertThat(result.values(FeatureKey.node("graph_id"))).containsExactly(0, 0, 2, 2, 2);
    assertThat(result.notes()).contains("numbered anew");
  }

  @Test
  void tuGraphAttributesAreQuantitiesAndOtherFilesAreReported() throws IOException {
    put(
        "raw/T_A.txt",
        "1.0e+00, 2",
        "raw/T_graph_indicator.txt",
        "1/1.0/2.000e+00",
        "raw/T_info.txt",
        "");
    Imported result =
        Imported.run(
            folder, put("raw/T_graph_attributes.txt", "3/1", "raw/T_graph_labels.txt", "-1/1"));
    assertThat(graphs(result, "graph_regression"))
        .containsExactlyInAnyOrder("0[0, 2][3.0]", "1[2, 3][1.0]");
    assertThat(graphs(result, "graph_classification"))
        .containsExactlyInAnyOrder("0[0, 2][0.0]", "1[2, 3][1.0]");
    assertThat(result.edges()).containsExactly("1>2");
    put("raw/T_A.txt", "1, 2");
    assertThat(result.notes()).contains("\"T_info.txt\" not imported").doesNotContain("anew");
    assertThat(
            Imported.run(folder, Importer.of(Input.file(folder.resolve("in/raw/T_A.txt")))).notes())
        .contains("give its folder");
  }

  @Test
  void faultsInTuAreRefusedWithTheirFile() throws IOException {
    for (List<String> fault :
        List.of(
            List.of("T_A.txt", "2, 4/4, 2/1, 2/5, 3", "row 3 joins the graphs 3 and 1"),
            List.of("T_A.txt", "2, 4/4, 2/0, 5/5, 3", "from 1 to 5"),
            List.of("T_graph_indicator.txt", "3/0/3/1/3", "row 2"),
            List.of("T_graph_labels.txt", "2/1", "2 rows for 3 graphs"),
            List.of("T_node_labels.txt", "1/2/1.5/1/2", "\"1.5\""),
            List.of("T_node_attributes.txt", "1/2/inf/4/5", "row 3"),
            List.of("T_node_attributes.txt", "1,5;2/2,5;2/3,5;2/4,5;2/5,5;2", "needs commas"),
            List.of("T_graph_labels.txt", "1\t0/0\t1/1\t1", "needs commas"),
            List.of("T_edge_labels.txt", "0/0/1", "3 rows"))) {
      tu();
      Imported.assertRefused(folder, put(fault.get(0), fault.get(1)), fault.get(0), fault.get(2));
    }
    Input more = Input.file(folder.resolve("in/T_node_labels.txt"));
    Imported.assertRefused(folder, tu().features(more), "import one alone");
  }
}
