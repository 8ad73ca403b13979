package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which columns make the edges, and which nodes their ids mean. */
class TablesTest {
  private Desk desk;

  @BeforeEach
  void sitDown(@TempDir Path folder) {
    desk = new Desk(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "userId,movieId,rating/1,1,4.0/1,2,3.5/2,2,5.0|4 3,2 3",
        "u,i/1,2/2,2|3 2,2 2",
        "artist_id,track_id/Yes,Go/Air,Yes/Can,Up/Fun,On|8 4,7 4",
        "1 1 5/1 2 3/2 3 4/2 4 1/1 5 2/2 6 2|6 6,8 6,6 6",
        "0 7 1/1 7 2/2 7 3/3 8 4/4 8 0/0 8 2|5 6,7 6",
        "0,10,11/1,11,12/2,12,10/3,10,12|3 4,7 4",
        "100 1 2/120 2 3/140 3 1/160 1 3|3 4,7 4",
        "row,user,item/1,5,6/2,6,6/3,7,5|5 3,3 3,6 3",
        "subject,property,object/ann,knows,bob/bob,likes,cy|3 2,4 2",
        "4 3/1 2/2 3/3 4|4 3,4 4",
        "from,to/ann,bob/bob,NULL/cy,\\N|3 1,5 3"
      })
  void anAmbiguousTableGetsACommandForEachReading(String table, String counts) {
    desk.put("e.csv", table);
    assertThat(desk.readings("--edges ~/e.csv")).containsExactly(counts.split(",", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ann knows bob/bob knows cat/cat likes ann|3 3|node:knows:node node:likes:node",
        "head,relation,tail/ann,knows,bob/bob,ex:likes,cy|3 2|node:ex%3Alikes:node node:knows:node",
        "subject,predicate,object/1,7,2/2,8,3|3 2|node:7:node node:8:node",
        "LINK,A,B,length/0,1,2,5/1,1,3,6/2,2,1,7/3,2,3,8|3 4|''",
        "follower,followee/1,2/2,3|3 2|''",
        "id,parent_id,name/1,2,x/2,3,y/4,2,z|4 3|''",
        "1 2 1/1 3 2/2 4 3|4 3|''",
        "\"V1\" \"V2\"/\"1\" 5 6/\"2\" 6 7/\"3\" 7 5|3 3|''",
        "employee,boss,age/ann,bob,31/bob,cy,45/di,bob,31|4 3|''",
        "user,item/1,10/2,10|3 2|''",
        "0,1,5/1,2,7/2,3,5/3,0,1|4 4|''",
        "1::10::5::978300001/1::20::3::978300002/2::10::4::978300003|4 3|''",
        "std::a std::b/std::b std::c|3 2|''"
      })
  void aTableWithOneReadingIsImported(String table, String counts, String types) {
    desk.put("e.csv", table);
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo(counts);
    assertThat(desk.<List<EdgeType>>read(data -> data.graph().edgeTypes()))
        .map(EdgeType::name)
        .containsExactly(types.split(" ", -1));
  }

  /**
   * 400 rows. In the form of a row, {@code #N} is a random number below N, and {@code @} its own.
   */
  private void generate(String header, String row) {
    Random random = new Random(1);
    Pattern draw = Pattern.compile("#(\\d+)");
    IntFunction<String> line =
        i ->
            draw.matcher(row.replace("@", "" + 3 * i))
                .replaceAll(n -> "" + random.nextInt(Integer.parseInt(n.group(1))));
    desk.put("e.csv", header + "/" + Desk.rows(400, line));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "step,type,amount,nameOrig,nameDest|#8,T#2,#90.5,C#50,C#50|nameOrig --target-column nameDest|50",
        "VendorID,pickup,PULocationID,DOLocationID|#2,2020-01-1#9 10:00:00,#50,#50|PULocationID --target-column DOLocationID|100",
        "season,week,winner,loser|200#9,#17,T#30,T#30|winner --target-column loser|60",
        "''|#40,2010-10-1#9T23:55:27Z,30.2,-97.7,9#50|1 --target-column 5|90",
        "''|#100,U#50,C#50|2 --target-column 3|100",
        "''|704.#90,#50,#50|2 --target-column 3|50",
        "''|@,#50,#50|2 --target-column 3|50",
        "emp_id,manager_id,from,to|#50,#50,2020-01-1#9,2021-01-1#9|emp_id --target-column manager_id|100"
      })
  void theEndsOfAnUnknownTableAreTheFirstReading(
      String header, String row, String ends, int nodes) {
    generate(header, row);
    String command = desk.suggested("--edges ~/e.csv").getFirst();
    assertThat(command).contains("--source-column " + ends);
    assertThat(desk.run(command).out()).contains("\"nodes\":" + nodes + ",");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "node1,node2,target|#50,#50,#2|\"node1\" to \"node2\"",
        "receiver,sender,amount|#50,#50,3.5|\"sender\" to \"receiver\"",
        "payer_id,payee_id,amount|#50,#50,#900|\"payer_id\" to \"payee_id\"",
        "asker_id,answerer_id|#50,#50|\"asker_id\" to \"answerer_id\"",
        "employee_id,manager_id|@,#1|\"employee_id\" to \"manager_id\"",
        "''|#50,#50,#900|\"1\" to \"2\"",
        "''|A#50,B#50,#5.0,88000000#9|\"1\" to \"2\""
      })
  void endsThatNamesOrValuesSpeakForAreTaken(String header, String row, String ends) {
    generate(header, row);
    Cli run = desk.load("--edges ~/e.csv");
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.err()).contains("edges go from the column " + ends);
  }

  @Test
  void aWeightedTreeIsAnEdgeList() {
    desk.put("e.csv", Desk.rows(299, i -> (i + 1) + " " + i / 2 + " " + (i * 7 % 9 + 1)));
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("300 299");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0 1 0 0/1 0 1 0/0 1 0 1/0 0 1 0|looks like a matrix",
        "1 6 {'weight': 7}/2 6 {'weight': 3}|write_weighted_edgelist",
        "src,dst/1.23457E+17,123/123,124|1.23457E+17"
      })
  void aTableWithNoRightReadingGetsItsCauseAndNoCommand(String table, String cause) {
    desk.put("e.csv", table);
    assertThat(desk.load("--edges ~/e.csv").refusal())
        .contains(cause)
        .doesNotContain("graphflux import");
  }

  @Test
  void theNumbersThatPandasGivesColumnsAreNoRow() {
    desk.put("e.csv", "0,1,2/" + Desk.rows(20, i -> (i + 2) + "," + (i + 3) + ",0.5"));
    assertThat(desk.readings("--edges ~/e.csv")).containsExactly("23 21", "21 20");

    desk.put("e.csv", "from,to/" + Desk.rows(20, i -> i + "," + (i + 1) % 20));
    desk.put("x.csv", "0,1/" + Desk.rows(20, i -> i + ".5,0.25"));
    desk.put("y.csv", "0/" + Desk.rows(20, i -> "" + i % 2));
    assertThat(desk.counts("--edges ~/e.csv --features ~/x.csv")).isEqualTo("20 20");
    assertThat(desk.sample("--seeds 0 --fanout 0 --features feat", "features"))
        .contains("[[0.5,0.25]]");
    assertThat(desk.readings("--edges ~/e.csv --labels ~/y.csv")).containsExactly("20 20", "21 20");
    assertThat(desk.readings("--edges ~/e.csv --features ~/x.csv --labels ~/y.csv"))
        .containsExactly("20 20");
  }

  @Test
  void aColumnThatCountsTheRowsIsNoFeature() {
    desk.put("e.csv", "LINK,A,B,length/0,1,2,5/1,1,3,6/2,2,1,7");
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("3 3");
    assertThat(desk.sample("--seeds 3 --fanout 1 --edge-features feat", "layers"))
        .contains("[[6.0]]");
  }

  @Test
  void theNamesOfTypesAndDirectionsFindTheirColumns() {
    desk.put("e.csv", "movieId,stars,userId/7,5,1/8,3,1");
    assertThat(desk.counts("--edges user:rates:movie=~/e.csv")).isEqualTo("3 2");
    assertThat(desk.<Integer>read(data -> data.graph().nodeCount("user"))).isOne();
    desk.put("e.csv", "to_user,from_user/1,2");
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("2 1");
    assertThat(desk.sample("--seeds 1 --fanout 1", "layers")).contains("[[2,1]]");
  }

  @Test
  void aChosenColumnDoesNotSettleWhatItsIdsMeanAndLeavesNodeTablesAlone() {
    desk.put("e.csv", "user,film/1,1/1,2/2,3");
    desk.put("n.csv", "film,year/1,1990/2,1991/3,1992");
    List<String> commands =
        desk.suggested("--edges ~/e.csv --nodes=~/n.csv --source-column 1 --target-column 2");
    assertThat(desk.run(commands.get(1)).out()).contains("\"nodes\":5");
    assertThat(
            desk.<float[]>read(
                data -> data.features().read(FeatureKey.node("film", "feat"), 2).toFloatArray()))
        .containsExactly(1992);
  }

  @Test
  void idsAreNeverMergedUnasked() throws SQLException {
    for (String table : List.of("a,b/a ,c", "Jos\u00e9,b/Jose\u0301,c")) {
      desk.put("e.csv", "from,to/" + table);
      assertThat(desk.readings("--edges ~/e.csv")).containsExactly("4 2", "3 2");
    }
    desk.put("e.csv", "from,to/\"a\",b/\"a \",c");
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("4 2");
    desk.put("e.csv", "from, to/a, b/b, c/7 , 8/c, 7");
    assertThat(desk.counts("--edges ~/e.csv")).isEqualTo("5 4");
    String rows = "FROM (VALUES ('a', 'a '), ('7', ' 7'), ('e' || chr(769), chr(233))) t(src, dst)";
    desk.sql("COPY (" + rows + ") TO '~/e.parquet'");
    assertThat(desk.counts("--edges ~/e.parquet")).isEqualTo("6 3");
    assertThat(desk.counts("--edges ~/e.parquet --trim-ids")).isEqualTo("3 3");
    desk.put("e.csv", "from,to/a ,b/c,b");
    desk.put("n.csv", "id/a/b/c");
    assertThat(desk.readings("--edges ~/e.csv --nodes ~/n.csv"))
        .containsExactly("3 2", "3 1", "4 2");
  }

  @Test
  void aHeaderAloneIsNoGraph() {
    desk.put("n.csv", "id/0/1");
    desk.put("e.csv", "source,target");
    assertThat(desk.load("--edges ~/e.csv --nodes ~/n.csv").refusal()).contains("has no edges");
    desk.put("e.csv", "userId,movieId");
    assertThat(desk.load("--edges ~/e.csv").refusal()).contains("has no edges");
    desk.put("e.csv", "who,whom");
    assertThat(desk.readings("--edges ~/e.csv")).containsExactly("2 1");
  }

  @Test
  void rowsFollowIdsThatCountFromOne() {
    desk.put("G_A.txt", "1, 2/2, 1/2, 3/3, 2");
    desk.put("e.csv", "1,2/2,3");
    desk.put("x.csv", "10/20/30");
    desk.put("more.csv", "10/20/30/40");
    for (String flags : List.of("e.csv --features ~/x.csv", "G_A.txt --features ~/more.csv")) {
      assertThat(desk.load("--edges ~/" + flags).status()).isZero();
      assertThat(desk.sample("--seeds 1 --fanout 0 --features feat", "features"))
          .contains("[[10.0]]");
    }
    assertThat(desk.readings("--edges ~/e.csv --features ~/more.csv"))
        .containsExactly("4 2", "4 2");
  }

  @Test
  void edgesToUnlistedNodesAreDroppedOrAddNodes() {
    desk.put("a.cites", "p1 p2/p9 p1");
    desk.put("a.content", "p1 0 1 AI/p2 1 0 DB");
    assertThat(desk.readings("--edges ~/a.cites --nodes ~/a.content"))
        .containsExactly("2 1", "3 2");
    assertThat(desk.sample("--seeds p1 --fanout 1 --features feat", "features"))
        .contains("[[0.0,1.0],[0.0,0.0]]");
    desk.put("e.csv", "0,1/5,0");
    desk.put("x.mtx", "%%MatrixMarket matrix array real general/2 1/3/4");
    assertThat(desk.readings("--edges ~/e.csv --features ~/x.mtx")).containsExactly("2 1", "3 2");
    assertThat(desk.sample("--seeds 0 --fanout 1 --features feat", "features"))
        .contains("[[3.0],[0.0]]");
  }

  @Test
  void besideFeaturesTheNumbersOfANodeTableAreItsColumns() {
    desk.put("e.csv", "source,target/a,b");
    desk.put("n.csv", "id,age/a,31/b,45");
    desk.put("x.csv", "id,x/b,0.5/a,1.5");

    assertThat(desk.counts("--edges ~/e.csv --nodes ~/n.csv --features ~/x.csv")).isEqualTo("2 1");
    assertThat(desk.sample("--seeds b --fanout 0 --features feat,columns", "features"))
        .contains("\"feat\":[[0.5]]", "\"columns\":[[45.0]]");
  }

  @Test
  void overAThousandRelationsAreRefused() {
    desk.put("e.csv", "source,relation,target/" + Desk.rows(1001, i -> "a,r" + i + ",b"));

    assertThat(desk.load("--edges ~/e.csv").refusal()).contains("over 1000 different relations");
  }

  @Test
  void aReverseThatIsNamedOnTheCommandLineIsHiddenWithItsLink() {
    desk.put("buys.csv", "source,target/ann,tea/bob,rum");
    desk.put("sold.csv", "source,target/tea,ann/rum,ann/tea,bob");
    desk.put("shown.csv", "source,target/rum,ann");
    desk.load(
            "--edges u:buys:i=~/buys.csv --edges i:sold:u=~/sold.csv --edges i:shown:u=~/shown.csv")
        .lines();
    String link = "--type u:buys:i --pairs ann:tea --fanout -1 --exclude-seed-edges";

    assertThat(desk.sample(link, "layers")).contains("[\"tea\",\"ann\"]");
    assertThat(desk.sample(link + " --reverse u:buys:i=i:sold:u", "layers"))
        .contains("[\"rum\",\"ann\"]")
        .doesNotContain("[\"tea\",\"ann\"]");
  }
}
