package io.graphflux.importer;

import static io.graphflux.importer.Imported.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextTablesTest {
  private static final List<String> EDGES = List.of("b>a:2.0", "a>b:0.5", "a>c:1.25");

  @TempDir Path folder;

  private Importer edges(String content) {
    return Importer.of(Imported.text(folder, "it's [a] *.csv", content));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "source,target,weight\na,b,0.5\nb,a,2\na,c,1.25\n",
        "source;target;weight\na;b;0,5\nb;a;2\na;c;1,25\n",
        "\uFEFFsource,target,weight\r\na,b,0.5\r\nb,a,2\na,c,1.25",
        "source,target,weight\ra,b,0.5\r\r,,\r  \rb,a,2\ra,c,1.25\r",
        "Links, by week\n\nSOURCE,Target,WEIGHT\na,b,0.5\nb,a,2\na,c,1.25\n",
        "Links,,\nExported today,,\nsource,target,weight\na,b,0.5\nb,a,2\na,c,1.25\n",
        "sep=;\nweight;to;from\n0.5;b;a\n2;a;b\n1.25;c;a\n",
        ",source,target,weight\n0, a ,\"b\",0.5\n1, b ,a,2\n2,a  ,c, 1.25\n",
        "# a comment\na  b\t0.5\n b a 2 \n% another\na c 1.25\n",
        "\"# a, comment\",,\na,b,0.5\nb,a,2\na,c,1.25\n",
        "a\tb\t0,5\nb\ta\t2\na\tc\t1,25\n",
        "who|whom|weight\na|b|.5\nb|a|2e0\na|c|+1.25\n"
      })
  void everyWayToSaveATableGivesTheSameEdges(String content) {
    assertThat(Imported.run(folder, edges(content)).edges()).isEqualTo(EDGES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "from,to/1,2/3,4,5/6,7|line 3|3 cells",
        "1,2,3/1,2/3,4/5,6|line 1|3 cells",
        "from,to/1,\"2/3,4|line 2|quote",
        "from,to/\"1\"x,2|line 2|quote",
        "from,to/1,2/3,|data row 2|both ends",
        "from,to/1,2/from,to/3,4|data row 2|repeated header",
        "from,to,weight/1,2,0.5/2,3,heavy|data row 2 has \"heavy\"|\"weight\"",
        "from,to,weight/1,2,\"0,5\"|\"0,5\"|--decimal-comma",
        "from;to;weight/1;2;0,5/2;3;1.234|\"1.234\"|decimal commas",
        "from\tto\tweight/1\t2\t1,234|\"1,234\"|--decimal-comma",
        "from,to,time/1,2,01.02.24|\"01.02.24\"|--time-format",
        "ann,bob/cy,di|\"ann\", \"bob\"|--no-header",
        "1/2/3|need a source and a target|--delimiter",
        "from,to|has no edges|at least one",
        "from,to/1,2.0/2,3|data row 1 has the id \"2.0\"|whole numbers",
        "from,to/1E+00,2/2E+00,1|has the id \"1E+00\"|whole numbers",
        "from,to/1,2/2,NaN|data row 2 has the id \"NaN\"|--unlisted drop",
        "from,to/id,id/1,2/2,3|data row 1 has the id \"id\"|row of units",
        "user,item/name,number/ann,2/bob,3|data row 1 has the id \"number\"|row of units",
        "from,to/-,-/ann,bob/bob,cy|data row 1 has the id \"-\"|row of units",
        "from,to/(name),(name)/ann,bob|data row 1 has the id \"(name)\"|row of units",
        "from,to/1,2/2,3/Total,5|data row 3 has the id \"Total\"|row of totals",
        "from,to/1.0,2.0/2.0,10.0|floating-point numbers, such as \"1.0\"|astype(int)",
        "1.000e+00 2.000e+00|floating-point numbers, such as \"1.000e+00\"|fmt=",
        "from;to/1;2/2;1.200/3;1|data row 2 has the id \"1.200\"|whole numbers",
        "# nothing|has no rows|one row a line"
      })
  void aFaultOrAnAmbiguityIsRefusedWithItsCause(String lines, String place, String cause) {
    assertRefused(folder, edges(lines.replace('/', '\n')), "it's [a] *.csv", place, cause);
  }

  @Test
  void flagsSettleWhatIsAmbiguous() {
    Importer importer =
        edges("ann,bob,\"0,5\",01/02/2024\ncy,di,2,02/02/2024\n")
            .header(false)
            .decimalComma(true)
            .timeFormat("%d/%m/%Y")
            .columns(ColumnRole.SOURCE, List.of("2"))
            .columns(ColumnRole.TIME, List.of("4"));
    assertThat(Imported.run(folder, importer).edges())
        .containsExactly("bob>ann:0.5@1706745600000", "di>cy:2.0@1706832000000");
    assertRefused(
        folder,
        edges("from,to\n1,2\n").columns(ColumnRole.WEIGHT, List.of("cost")),
        "\"cost\"",
        "\"from\", \"to\"");
  }

  @Test
  void otherEncodingsMustBeNamed() throws IOException {
    Charset western = Charset.forName("windows-1252");
    Input file =
        Input.file(Files.writeString(folder.resolve("e.csv"), "from,to\nJosé,Zoë\n", western));
    assertRefused(folder, Importer.of(file), "not UTF-8", "--encoding");
    assertThat(Imported.run(folder, Importer.of(file).encoding(western)).edges())
        .containsExactly("José>Zoë");
  }

  @Test
  void aCutGzipFileIsRefused() throws IOException {
    byte[] whole = Bytes.gzip("1 2\n".repeat(1000));
    Path file = Files.write(folder.resolve("e.gz"), Arrays.copyOf(whole, whole.length - 10));
    assertRefused(folder, Importer.of(Input.file(file)), "e.gz cannot be read");
  }

  @Test
  void idsKeepTheirSpelling() {
    Imported padded = Imported.run(folder, edges("007,7\n7,8\n"));
    assertThat(padded.ids()).containsExactly("7", "8", "007");
    assertThat(padded.edges()).containsExactly("007>7", "7>8");
    assertThat(padded.notes()).contains("different nodes, such as \"007\", \"7\"");
    assertThat(Imported.run(folder, edges("from,to\nbob,bob.\n")).notes())
        .contains("such as \"bob\", \"bob.\"");
    assertThat(Imported.run(folder, edges("9223372036854775807,-5\n")).ids())
        .containsExactly(-5L, Long.MAX_VALUE);
    assertThat(
            Imported.run(
                    folder, edges("from,to\n#java,\"x'); DROP TABLE t0; --\"\n\"a,\"\"b\",#java\n"))
                .edges())
        .containsExactly("#java>x'); DROP TABLE t0; --", "a,\"b>#java");
  }

  @Test
  void aWordAmongNumbersIsANodeIfItRecursOrIsListed() {
    assertThat(Imported.run(folder, edges("from,to\nroot,1\n1,2\n2,root\n")).edges())
        .containsExactly("root>1", "1>2", "2>root");
    Input nodes = Imported.text(folder, "nodes.csv", "id\nroot\n1\n2\n");
    assertThat(Imported.run(folder, edges("from,to\nroot,1\n1,2\n").nodes(nodes)).edges())
        .containsExactly("root>1", "1>2");
  }

  @Test
  void aTableOfLabelsWithoutAnyIsRefused() {
    Input labels = Imported.text(folder, "y.csv", "id,label\n1,\n2,\n");
    assertRefused(folder, edges("1,2\n").labels(labels), "y.csv has no labels in the column");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CAT", "cat.", "ｃａｔ"})
  void aSecondSpellingOfALabelIsRefused(String other) {
    Input labels = Imported.text(folder, "y.csv", "id,label\n1,cat\n2," + other + "\n");
    assertRefused(folder, edges("1,2\n").labels(labels), other, "spell each class one way");
  }

  @Test
  void aLineWithoutEndIsRefusedWhereverItStarts() throws IOException {
    for (int rows : new int[] {0, 600_000}) {
      byte[] packed = Bytes.gzip("1,2\n".repeat(rows) + "3".repeat(2_000_001));
      Input file = Input.file(Files.write(folder.resolve("e.gz"), packed));
      assertRefused(folder, Importer.of(file), "e.gz has a line of over 2000000 characters");
    }
  }

  @Test
  void accentsMayBeTheSameComposedOrNot() {
    assertThat(Imported.run(folder, edges("from,to\nJos\u00e9,Jose\u0301\n").trimIds(true)).edges())
        .containsExactly("José>José");
  }

  @Test
  void wideRowsAreReadAndCheckedLikeNarrowOnes() {
    String names = IntStream.range(0, 100).mapToObj(i -> ",f" + i).collect(Collectors.joining());
    String wide =
        "from,to" + names + "\n0,1" + ", 1".repeat(99) + ",2\n\n1,0" + ",3".repeat(100) + "\n";
    float[] values =
        Imported.run(folder, edges(wide).columns(ColumnRole.IGNORED, List.of("f7")))
            .values(FeatureKey.edge("", "feat"));
    assertThat(Arrays.copyOfRange(values, 97, 101)).containsExactly(1, 2, 3, 3);
    assertRefused(folder, edges(wide + "2,0" + ",3".repeat(99) + "\n"), "line 5", "101 cells");
  }

  @Test
  void veryWideRowsMayHaveQuotesAndAreLimited() {
    String cells = ",1".repeat(4999) + ",\"2\"\n";
    Imported quoted = Imported.run(folder, edges("\"a\",\"b\"" + cells).header(false));
    assertThat(quoted.edges()).containsExactly("a>b");
    assertThat(quoted.values(FeatureKey.edge("", "feat"))).hasSize(5000).endsWith(1, 2);
    assertThat(Imported.run(folder, edges("a,\"b,c\"" + cells).header(false)).edges())
        .containsExactly("a>b,c");
    assertRefused(
        folder, edges("0" + ",1".repeat(100_000)), "100001 columns, and the limit is 100000");
  }

  @Test
  void timesKeepTheirZoneAndPrecision() {
    assertThat(
            Imported.run(
                    folder, edges("from,to,date\n0,1,1970-01-01T02:00:01.5+0200\n1,2,1970-01-02\n"))
                .edges())
        .containsExactly("0>1@1500", "1>2@86400000");
    assertThat(Imported.run(folder, edges("0 1 3 1700000000000000001\n")).edges())
        .containsExactly("0>1:3.0@1700000000000000001");
  }
}
