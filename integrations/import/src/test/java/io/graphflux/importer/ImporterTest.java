package io.graphflux.importer;

import static io.graphflux.importer.Imported.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImporterTest {
  @TempDir Path folder;

  private Input file(String name, String content) {
    return Imported.text(folder, name, content);
  }

  private Input file(String name, byte[] content) throws IOException {
    return Input.file(Files.write(folder.resolve(name), content));
  }

  private Importer edges(String content) {
    return Importer.of(file("edges.csv", content));
  }

  private Imported run(Importer importer) {
    return Imported.run(folder, importer);
  }

  @Test
  void weightsFollowTheirEdges() {
    assertThat(run(edges("0,2,0\n2,1,5\n1,2,7\n")).edges())
        .containsExactly("2>1:5.0", "0>2:0.0", "1>2:7.0");
  }

  @Test
  void idsOfEitherWidthGiveTheSameDataSet() throws IOException {
    for (List<DataType> types :
        List.of(List.of(DataType.INT32, DataType.INT64), List.of(DataType.INT64, DataType.INT32))) {
      Imported result =
          run(
              Importer.of(file("e.npy", Bytes.npy(types.get(0), 2, 0, 1, 2, 3, 3, 3, 3, 0)))
                  .labels(file("y.npy", Bytes.ints(0, 1, 0, 1, 1)))
                  .trainIds(file("t.npy", Bytes.npy(types.get(1), 0, 3, 0))));
      assertThat(result.edges()).containsExactly("0>3", "1>3", "2>3", "3>0");
      assertThat(result.ids()).hasSize(5);
      assertThat(result.items(Task::train)).containsExactly("0=0", "3=1");
    }
  }

  @Test
  void anEdgeBeyondTheNodesIsRefused() throws IOException {
    assertRefused(
        folder,
        edges("0,1\n1,3\n").features(file("x.npy", Bytes.ints(5, 6, 7))),
        "edges.csv",
        "data row 2",
        "\"3\"",
        "0..2");
    assertRefused(
        folder,
        edges("from,to\na,b\nb,z\n").nodes(file("n.csv", "id\na\nb\n")),
        "edges.csv",
        "data row 2",
        "\"z\"",
        "n.csv");
  }

  @Test
  void duplicatesAndSelfLoopsAreCountedAndReversesAddedOnce() {
    Imported result = run(edges("0,1\n0,1\n2,2\n1,2\n2,1\n").undirected());
    assertThat(result.report().edges())
        .containsEntry("", new ImportReport.EdgeCounts(5, 1, 1, 0, 2));
    assertThat(result.edges()).containsExactly("0>1", "0>1", "2>2", "1>2", "2>1", "1>0", "1>0");
  }

  @Test
  void edgeFeaturesFollowReversedEdges() {
    Imported result =
        run(edges("from,to,cost,via\n0,1,5,\"[1, 2]\"\n1,2,6,\"[3, 4]\"\n").undirected());
    assertThat(result.edges()).containsExactly("0>1", "1>2", "1>0", "2>1");
    assertThat(result.values(FeatureKey.edge("", "feat")))
        .containsExactly(5, 1, 2, 6, 3, 4, 5, 1, 2, 6, 3, 4);
  }

  @Test
  void aNodeTableGivesFeaturesLabelsAndSets() {
    Imported result =
        run(
            edges("from,to\nb,a\n")
                .nodes(
                    file(
                        "n.csv",
                        "Id,name,age,member,Class,split\nb,Bo,30,TRUE,dog,train\nc,Cy,,false,cat,Test\na,Al,10,true,,train\n")));
    assertThat(result.ids()).containsExactly("b", "c", "a");
    assertThat(result.features()).containsExactly(30, 1, 0, 0, 10, 1);
    assertThat(result.items(Task::train)).containsExactly("b=1");
    assertThat(result.items(Task::test)).containsExactly("c=0");
    assertThat(result.notes())
        .contains(
            "\"name\" are not imported",
            "1 values of the feature are missing",
            "without 1 that have no label",
            "\"cat\", \"dog\"");
  }

  @Test
  void tablesAreJoinedByIdAndArraysFollowTheNodeTable() throws IOException {
    Importer importer =
        edges("0,1\n")
            .nodes(file("n.csv", "id\n2\n0\n1\n"))
            .labels(file("y.csv", "1,0.5\n2,-1.5\n"))
            .split(1, 0, 0);
    Imported result = run(importer.features(file("x.npy", Bytes.ints(20, 0, 10))));
    assertThat(result.ids()).containsExactly(2L, 0L, 1L);
    assertThat(result.features()).containsExactly(20, 0, 10);
    assertThat(result.items(Task::train)).containsExactly("2=[-1.5]", "1=[0.5]");
    assertThat(run(edges("0,1\n").features(file("x.csv", "id,a\n2,20\n0,0\n1,10\n"))).features())
        .containsExactly(0, 10, 20);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id,a/0,1/1,2/0,3|data row 3 has \"0\"|data row 1",
        "id,a/0,1/1,2/2,x3|data row 3 has \"x3\"|--ignore-columns",
        "id,a/0,\"1,234\"/1,\"2,345\"|data row 1 has \"1,234\"|plain number",
        "id,a/0,5%/1,7%|data row 1 has \"5%\"|plain number",
        "id,a/0,1/1,1e60|data row 2|float32",
        "id,a/0,\"[1, 2]\"/1,[3]|data row 2|as many numbers",
        "id,a/0,1/1,2/Total,3|data row 3 has \"Total\"|row of totals",
        "id,label/0,Cat/1,cat|\"Cat\"|letter case",
        "id,label,split/0,1,train/1,0,tset|data row 2 has \"tset\"|train, validation"
      })
  void aFaultInANodeTableIsRefused(String lines, String place, String cause) {
    assertRefused(
        folder,
        edges("0,1\n").nodes(file("n.csv", lines.replace('/', '\n'))),
        "n.csv",
        place,
        cause);
  }

  @Test
  void aLinkSplitIsSeededAndHidesHeldOutLinksBothWays() {
    String ring =
        IntStream.range(0, 50)
            .mapToObj(i -> i + "," + (i + 1) + "\n" + (i + 1) + "," + i + "\n")
            .collect(Collectors.joining());
    Imported result = run(edges(ring).split(0.8, 0.1, 0.1).seed(1));
    assertThat(result.setSizes()).containsExactly(80L, 10L, 10L);
    assertThat(result.edges()).isEqualTo(result.items(Task::train));
    assertThat(result.read(Dataset::warnings)).isEmpty();
    assertThat(result.items(Task::test))
        .isEqualTo(
            run(edges(ring).split(0.8, 0.1, 0.1).seed(1).memory(256L << 20)).items(Task::test))
        .isNotEqualTo(run(edges(ring).split(0.8, 0.1, 0.1).seed(2)).items(Task::test));
  }

  @Test
  void aSplitByTimeKeepsEqualTimesTogether() {
    Imported links =
        run(
            edges("from,to,time\n0,1,40\n1,2,10\n2,3,20\n3,4,20\n4,0,30\n")
                .split(0.4, 0.4, 0.2)
                .splitByTime());
    assertThat(links.items(Task::train)).containsExactly("1>2", "2>3", "3>4");
    assertThat(links.items(Task::validation)).containsExactly("4>0");
    assertThat(links.items(Task::test)).containsExactly("0>1");
    Imported nodes =
        run(
            edges("0,1\n")
                .nodes(file("n.csv", "id,year,label\n0,2021,1\n1,2019,0\n"))
                .columns(ColumnRole.TIME, List.of("year"))
                .split(0.5, 0, 0.5)
                .splitByTime());
    assertThat(nodes.items(Task::train)).containsExactly("1=0");
    assertRefused(folder, edges("0,1\n").splitByTime(), "no times", "--time-column");
  }

  @Test
  void typesHaveIdsOfTheirOwn() {
    Imported shop =
        run(
            Importer.of(file("e.csv", "user,item,weight\n7,7,1\n9,7,2\n").type("user:buys:item"))
                .undirected());
    assertThat(shop.report().nodes()).isEqualTo(Map.of("user", 2, "item", 1));
    assertThat(shop.edges("item:rev_buys:user")).containsExactly("7>7:1.0", "7>9:2.0");
    Imported facts =
        run(
            edges("head,verb,tail\na,likes,b\nb,knows,c\nc,likes,a\n")
                .columns(ColumnRole.RELATION, List.of("verb")));
    assertThat(facts.edges("node:likes:node")).containsExactly("a>b", "c>a");
    assertThat(facts.edges("node:knows:node")).containsExactly("b>c");
  }

  @Test
  void matricesKeepTheirDirectionAndImpliedHalves() throws IOException {
    assertThat(run(Importer.of(file("m.npz", Bytes.sparse("csc")))).edges())
        .containsExactly("1>0", "0>1", "1>2");
    assertThat(
            run(edges("%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 1\n3 1 2.5\n"))
                .edges())
        .containsExactly("3>1:2.5", "1>3:-2.5");
    assertThat(run(edges("%%MatrixMarket matrix array real general\n2 2\n0\n2\n3\n0\n")).edges())
        .containsExactly("2>1:2.0", "1>2:3.0");
    assertThat(run(edges("%%MatrixMarket matrix array real symmetric\n2 2\n0\n2\n3\n")).edges())
        .containsExactly("2>1:2.0", "2>2:3.0", "1>2:2.0");
    assertRefused(
        folder,
        edges("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n"),
        "has 1 entries",
        "promises 2");
    assertRefused(
        folder,
        edges("%%MatrixMarket matrix coordinate pattern general\n3 3 1\n0 2\n"),
        "\"0\"",
        "1..3");
  }

  @Test
  void dglGraphsKeepTheirOwnIds() throws IOException {
    Path set = Files.createDirectory(folder.resolve("dgl"));
    Files.writeString(
        set.resolve("meta.yaml"),
        "dataset_name: x\nedge_data: [{file_name: e.csv, src_id_field: a}]\nnode_data: [{file_name: n.csv}]\n");
    Files.writeString(set.resolve("e.csv"), "graph_id,a,dst_id\n0,0,1\n1,0,0\n");
    Files.writeString(
        set.resolve("n.csv"), "graph_id,node_id,feat\n0,0,\"1,2\"\n0,1,\"3,4\"\n1,0,\"5,6\"\n");
    Imported result = run(Importer.of(Input.file(set)));
    assertThat(result.edges()).containsExactly("0/0>0/1", "1/0>1/0");
    assertThat(result.features()).containsExactly(1, 2, 3, 4, 5, 6);
  }

  @Test
  void ogbTypesComeFromTheirFolders() throws IOException {
    Path set = folder.resolve("ogb");
    Map<String, String> files =
        Map.of(
            "raw/triplet-type-list",
            "author,writes,paper\n",
            "raw/num-node-dict",
            "author,paper\n1,3\n",
            "raw/relations/author___writes___paper/edge",
            "0,2\n",
            "raw/node-feat/paper/node-feat",
            "4\n5\n6\n",
            "raw/node-label/paper/node-label",
            "0\n1\n1\n",
            "split/time/paper/train",
            "0\n",
            "split/time/paper/valid",
            "1\n",
            "split/time/paper/test",
            "2\n");
    for (Map.Entry<String, String> file : files.entrySet()) {
      Path path = set.resolve(file.getKey() + ".csv.gz");
      Files.createDirectories(path.getParent());
      Files.write(path, Bytes.gzip(file.getValue()));
    }
    Imported result = run(Importer.of(Input.file(set)));
    assertThat(result.edges("author:writes:paper")).containsExactly("0>2");
    assertThat(result.values(FeatureKey.node("paper", "feat"))).containsExactly(4, 5, 6);
    assertThat(result.setSizes()).containsExactly(1L, 1L, 1L);
  }

  @Test
  void queriesAreTables() throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:duckdb:")) {
      Imported result =
          run(
              Importer.of(Input.query(database, "SELECT '007' AS src, '7' AS dst, 0.5 AS weight"))
                  .nodes(
                      Input.query(
                          database,
                          "FROM (VALUES ('7', [1.5, 2], NULL), ('007', [3, 4], true)) t(id, x, label)")));
      assertThat(result.edges()).containsExactly("007>7:0.5");
      assertThat(result.features()).containsExactly(1.5f, 2, 3, 4);
      assertThat(result.items(Task::train)).containsExactly("007=1");
      assertRefused(
          folder, Importer.of(Input.query(database, "FROM absent")), "FROM absent", "failed");
    }
  }

  @Test
  void onlyADataSetIsOverwrittenAndOnlyByAWholeOne() throws IOException {
    Imported first = run(edges("0,1\n"));
    Path out = first.folder();
    assertThatThrownBy(() -> edges("1,0\n").writeTo(out)).hasMessageContaining("--overwrite");
    assertThatThrownBy(() -> edges("1,0\n1,\n").overwrite().writeTo(out))
        .hasMessageContaining("both ends");
    Input inside = Input.file(out.resolve("edges-0.npy"));
    assertThatThrownBy(() -> Importer.of(inside).overwrite().writeTo(out))
        .hasMessageContaining("would delete the input");
    assertThatThrownBy(() -> edges("1,0\n").overwrite().writeTo(folder))
        .hasMessageContaining("not an empty folder");
    assertThat(first.edges()).containsExactly("0>1");
    assertThat(new Imported(out, edges("1,0\n").overwrite().writeTo(out)).edges())
        .containsExactly("1>0");
    try (Stream<Path> left = Files.list(folder)) {
      assertThat(left).containsExactlyInAnyOrder(out, folder.resolve("edges.csv"));
    }
  }
}
