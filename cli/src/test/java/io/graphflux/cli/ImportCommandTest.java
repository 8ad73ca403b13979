package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.sun.net.httpserver.HttpServer;
import io.graphflux.dataset.CommunityGraph;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Handler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportCommandTest {
  @TempDir Path folder;

  @Test
  void usersIdsGoIntoSampleAndComeOut() throws IOException {
    Path edges =
        Files.writeString(folder.resolve("e.csv"), "from,to\n007,7\n\"a,b\",7\n7,x:y\n7,x:y\n");
    Path out = folder.resolve("out");
    JsonObject report =
        Cli.run("import", "--edges", edges, "--out", out, "--json").lines().getFirst();
    assertThat(
            Stream.of("nodes", "edges", "duplicates", "self_loops")
                .map(key -> report.get(key).getAsInt()))
        .containsExactly(4, 4, 1, 0);

    JsonObject nodes =
        Cli.run("sample", out, "--seeds", "7,a\\,b", "--fanout", "-1", "--json").lines().getFirst();
    assertThat(nodes.get("seeds")).hasToString("[\"7\",\"a,b\"]");
    assertThat(nodes.get("layers")).hasToString("[{\"edges\":[[\"007\",\"7\"],[\"a,b\",\"7\"]]}]");
    JsonObject links =
        Cli.run("sample", out, "--pairs", "007:x\\:y", "--fanout", "0", "--json")
            .lines()
            .getFirst();
    assertThat(links.get("pairs")).hasToString("[[\"007\",\"x:y\"]]");
    assertThat(Cli.run("sample", out, "--seeds", "07").refusal())
        .contains("no node has the id \"07\"");
  }

  @Test
  void aColumnOfTheEdgesBecomesARegression() throws IOException {
    Path edges = Files.writeString(folder.resolve("e.csv"), "from,to,stars\n0,1,4\n1,2,5\n");
    Path out = folder.resolve("out");
    assertThat(
            Cli.run("import", "--edges", edges, "--link-label-column", "stars", "--out", out).out())
        .contains("2 of its 2 links have labels, from the column \"stars\": quantities");
    assertThat(Cli.run("info", out).out()).contains("0 test links, regression");
    assertThat(Cli.run("info", out, "--json").out()).contains("\"regression\":true");
  }

  @Test
  void aTypedQueryIsImported() {
    Path out = folder.resolve("out");
    Cli run =
        Cli.run(
            "import",
            "--jdbc",
            "jdbc:duckdb:",
            "--edges",
            "user:likes:item=sql:SELECT 9007199254740993 AS a, 5 AS b WHERE 1=1",
            "--out",
            out);
    assertThat(run.out()).contains("Wrote 2 nodes and 1 edges");
    assertThat(
            Cli.run("sample", out, "--type", "item", "--seeds", "5", "--fanout", "1", "--json")
                .out())
        .contains("[[9007199254740993,5]]");
    assertThat(
            Cli.run(
                    "import",
                    "--jdbc",
                    "jdbc:none://user:secret@db",
                    "--edges",
                    "sql:x",
                    "--out",
                    out)
                .refusal())
        .contains("--jdbc-driver")
        .doesNotContain("secret");
  }

  @Test
  void aDriverLogsNoAddressThatItCannotRead(@TempDir Path out) {
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    Handler handler = new StreamHandler(logged, new SimpleFormatter());
    Logger.getLogger("").addHandler(handler);
    Cli run =
        Cli.run(
            "import",
            "--jdbc",
            "jdbc:postgresql://db?password=secret",
            "--edges",
            "sql:x",
            "--out",
            out);
    Logger.getLogger("").removeHandler(handler);
    handler.close();

    assertThat(run.refusal() + logged.toString(StandardCharsets.UTF_8))
        .contains("HOST:PORT/DATABASE")
        .doesNotContain("secret");
  }

  @Test
  void aBuiltInNameIsAskedOfTheMirror() throws IOException {
    HttpServer server = emptyServer();
    try {
      String mirror = addressOf(server);
      assertThat(Cli.run("info", "ogbn-arxiv", "--mirror", mirror, "--data-dir", folder).refusal())
          .contains(mirror + "/arxiv.zip", "404");
    } finally {
      server.stop(0);
    }
    assertThat(Cli.run("info", "no-such-name").refusal())
        .contains("does not exist", "ogbn-products");
  }

  @Test
  void variablesNameTheFolderAndTheMirrorOfBuiltInNames() throws IOException {
    CommunityGraph.of(123).writeTo(folder.resolve("kept/v1/flickr"));
    Desk desk = new Desk(folder);
    // Each run has a flag that keeps it from the real host, should its variable be ignored.
    HttpServer empty = emptyServer();
    ProcessBuilder kept = desk.process("info flickr --json --mirror " + addressOf(empty));
    kept.environment().put("GRAPHFLUX_DATA_DIR", folder.resolve("kept").toString());
    kept.environment().put("XDG_CACHE_HOME", folder.toString());
    ProcessBuilder mirrored = desk.process("info flickr --data-dir ~/kept");
    mirrored.environment().put("GRAPHFLUX_MIRROR", "file:/archives");

    try {
      assertThat(kept.redirectErrorStream(true).start().inputReader().readAllAsString())
          .contains("\"nodes\":123");
    } finally {
      empty.stop(0);
    }
    assertThat(mirrored.redirectErrorStream(true).start().inputReader().readAllAsString())
        .contains("the mirror is \"file:/archives\"");
  }

  private static HttpServer emptyServer() throws IOException {
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.start();
    return server;
  }

  private static String addressOf(HttpServer server) {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }
}
