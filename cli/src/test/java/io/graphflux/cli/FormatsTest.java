package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.device.DataType;
import io.graphflux.files.NpyStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet folders, archives of arrays, and formats that are not read. */
class FormatsTest {
  private Desk desk;

  @BeforeEach
  void sitDown(@TempDir Path folder) {
    desk = new Desk(folder);
  }

  @Test
  void everyPartCountsWithItsOwnTypes() throws SQLException {
    desk.put("p/_SUCCESS", "");
    desk.sql(
        "COPY (SELECT 0 AS src, 1 AS dst, 2 AS weight) TO '~/p/0.parquet';"
            + "COPY (SELECT 0.4::DOUBLE AS weight, 2 AS dst, 1 AS src) TO '~/p/1.parquet';"
            + "COPY (SELECT 2 AS src, 0 AS dst, 1 AS weight) TO '~/p/000002_0' (FORMAT parquet)");
    assertThat(desk.counts("--edges ~/p")).isEqualTo("3 3");
    assertThat(desk.sample("--seeds 2 --fanout 1 --edge-features weight", "layers"))
        .contains("[[1,2]]", "0.4");
    desk.sql(
        "COPY (SELECT 16777217 AS src, 1 AS dst, 1 AS weight) TO '~/p/2.parquet';"
            + "COPY (SELECT 1::FLOAT AS src, 1 AS dst, 1 AS weight) TO '~/p/3.parquet'");
    assertThat(desk.load("--edges ~/p").refusal()).contains("save ids as integers");
    desk.put("p/more.csv", "0,1");
    assertThat(desk.load("--edges ~/p").refusal()).contains("more.csv is no Parquet file");
  }

  @Test
  void hivePartitionsAreColumnsButFoldersAboveAreNot() throws SQLException {
    desk.put("run=7/keep", "");
    desk.sql(
        "COPY (FROM (VALUES (0, 1, 'likes'), (1, 2, 'knows')) t(src, dst, relation)) TO '~/run=7/p' (FORMAT parquet, PARTITION_BY relation)");
    assertThat(desk.counts("--edges " + desk.folder() + "/run=7/p")).isEqualTo("3 2");
    assertThat(desk.<String>read(data -> data.graph().edgeTypes() + " " + data.features().keys()))
        .isEqualTo("[node:knows:node, node:likes:node] []");
  }

  @ParameterizedTest
  @CsvSource({
    "_delta_log/0.json, Delta Lake",
    ".hoodie/hoodie.properties, Hudi",
    "metadata/v1.metadata.json, Iceberg"
  })
  void aTableWithALogOfChangesIsRefused(String log, String name) throws SQLException {
    desk.put("t/" + log, "{}");
    desk.put("t/data/_SUCCESS", "");
    desk.sql(
        "COPY (SELECT 0 AS src, 1 AS dst) TO '~/t/0.parquet'; COPY (FROM '~/t/0.parquet') TO '~/t/data/0.parquet'");
    assertThat(desk.load("--edges ~/t").refusal()).contains(name);
    assertThat(desk.load("--edges ~/t/data").refusal()).contains(name);
  }

  @Test
  void anArchiveOfPygKeepsEdgeValuesAndEveryLabel() throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(desk.folder().resolve("g.npz")))) {
      add(zip, "edge_index", 2, 0, 1, 1, 0);
      add(zip, "edge_attr", 2, 5, 6, 7, 8);
      add(zip, "edge_weight", 2, 3, 4);
      add(zip, "y", 3, 0, 1, 2);
      add(zip, "train_mask", 3, 1, 1, 0);
    }
    assertThat(desk.counts("--edges ~/g.npz")).isEqualTo("3 2");
    assertThat(desk.sample("--seeds 1 --fanout 1 --edge-features feat,weight", "layers"))
        .contains("\"feat\":[[5.0,6.0]]", "\"weight\":[[3.0]]");
    assertThat(desk.sample("--seeds 2 --fanout 1 --features label", "features")).contains("[[2]]");
  }

  @Test
  void anArchiveOfPygKeepsItsNodeCountTimesAndListedSets() throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(desk.folder().resolve("g.npz")))) {
      add(zip, "edge_index", 2, 0, 1, 1, 0);
      add(zip, "time", 2, 30, 40);
      zip.putNextEntry(new ZipEntry("num_nodes.npy"));
      zip.write(NpyStream.header(DataType.INT64));
      zip.write(ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).putLong(5).array());
    }
    assertThat(desk.counts("--edges ~/g.npz")).isEqualTo("5 2");
    assertThat(desk.sample("--seeds 1 --fanout 1 --edge-features timestamp", "layers"))
        .contains("\"timestamp\":[[30]]");

    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(desk.folder().resolve("g.npz")))) {
      add(zip, "edge_index", 2, 0, 1, 1, 0);
      add(zip, "y", 4, 0, 1, 0, 1);
      add(zip, "train_idx", 1, 3);
      add(zip, "valid_idx", 1, 2);
      add(zip, "test_idx", 2, 0, 1);
    }
    assertThat(desk.load("--edges ~/g.npz").err())
        .contains("as given: 1 training, 1 validation, 2 test");
  }

  private static void add(ZipOutputStream zip, String name, int rows, long... values)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(8 * values.length).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(values);
    zip.putNextEntry(new ZipEntry(name + ".npy"));
    zip.write(NpyStream.header(DataType.INT64, rows, values.length / rows));
    zip.write(bytes.array());
  }

  @Test
  void thousandsOfCommentsAndSciPysUnsignedIntegersAreRead() {
    desk.put(
        "m.mtx",
        "%%MatrixMarket matrix coordinate unsigned-integer general/"
            + "%a \"note/".repeat(5000)
            + "3 3 1/1 2 7");
    assertThat(desk.counts("--edges ~/m.mtx")).isEqualTo("3 1");
    desk.put("e.txt", "# a \"note/".repeat(5000) + "1 2");
    assertThat(desk.counts("--edges ~/e.txt")).isEqualTo("2 1");
  }

  @Test
  void listsOfIndicesBecomeOnes() {
    desk.put("e.tsv", "0\t1");
    desk.put("n.tsv", "node_id\tfeature\tw/0\t0,1,3\t0.5/1\t1,2\t1.5/2\t3\t2.5");
    assertThat(desk.load("--edges ~/e.tsv --nodes ~/n.tsv").refusal()).contains("differ in length");
    assertThat(desk.readings("--edges ~/e.tsv --nodes ~/n.tsv")).containsExactly("3 1");
    assertThat(desk.sample("--seeds 1 --fanout 1 --features feat", "features"))
        .contains("[[0.0,1.0,1.0,0.0,1.5],[1.0,1.0,0.0,1.0,0.5]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "MATLAB 5.0 MAT-file \u00ff|MATLAB",
        "\u0089HDF|HDF5",
        "SQLite format 3|--jdbc",
        "BZh91AY&SY|unpack",
        "<?xml version|GraphML",
        "{\"nodes\": [1, 2]}|JSON",
        "*Vertices 3|Pajek"
      })
  void aKnownFormatIsNamed(String start, String name) throws IOException {
    Files.writeString(desk.folder().resolve("graph"), start, StandardCharsets.ISO_8859_1);
    assertThat(desk.load("--edges ~/graph").refusal()).contains(name).doesNotContain("UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "windows-1252"})
  void anotherEncodingGetsACommandThatWorks(String encoding) throws IOException {
    Files.write(
        desk.folder().resolve("e.csv"),
        "from\tto\r\nJosé\tZoë\r\n".getBytes(Charset.forName(encoding)));
    assertThat(desk.readings("--edges ~/e.csv")).containsExactly("2 1");
    assertThat(desk.<Object>read(data -> data.nodeIds().idOf(0))).isEqualTo("José");
  }

  @Test
  void oldAndNewWorkbooksAreNamed() throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(desk.folder().resolve("new")))) {
      zip.putNextEntry(new ZipEntry("xl/workbook.xml"));
    }
    Files.write(desk.folder().resolve("old"), HexFormat.of().parseHex("d0cf11e0a1b11ae1"));

    assertThat(desk.load("--edges ~/new").refusal()).contains("workbook; save the sheet as CSV");
    assertThat(desk.load("--edges ~/old").refusal()).contains("an Excel workbook");
  }

  @Test
  void anArchivesEdgesHaveTypesAndTimes() throws IOException {
    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(desk.folder().resolve("g.npz")))) {
      add(zip, "edge_index", 2, 0, 1, 2, 1, 2, 0);
      add(zip, "edge_type", 3, 7, 8, 8);
      add(zip, "edge_time", 3, 30, 40, 50);
    }

    assertThat(desk.counts("--edges ~/g.npz")).isEqualTo("3 3");
    assertThat(desk.<String>read(data -> data.graph().edgeTypes().toString()))
        .isEqualTo("[node:7:node, node:8:node]");
    assertThat(
            desk.<Long>read(data -> data.graph().inEdges("node:8:node", 0).getLong("timestamp", 0)))
        .isEqualTo(50);
  }

  @Test
  void aMatrixThatIsNotSquareJoinsRowsToColumns() {
    desk.put("m.mtx", "%%MatrixMarket matrix coordinate pattern general/2 3 1/1 3");

    assertThat(desk.counts("--edges ~/m.mtx")).isEqualTo("5 1");
    assertThat(
            desk.<String>read(
                data -> data.graph().nodeCount("row") + " " + data.graph().nodeCount("column")))
        .isEqualTo("2 3");
  }
}
