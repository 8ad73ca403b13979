package io.graphflux.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Downloads small archives in the publishers' layouts from a server of its own. */
class BuiltinDatasetsTest {
  @TempDir Path cache;

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<Long> progress = new ArrayList<>();
  private HttpServer server;
  private volatile byte[] archive;
  private volatile int bytesPerAnswer = Integer.MAX_VALUE;
  private final AtomicInteger answersLeft = new AtomicInteger(Integer.MAX_VALUE);

  @BeforeEach
  void start() throws IOException {
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    String range = exchange.getRequestHeaders().getFirst("Range");
    requests.add(exchange.getRequestURI() + (range == null ? "" : " " + range));
    String tag = "\"" + Arrays.hashCode(archive) + "\"";
    int from =
        tag.equals(exchange.getRequestHeaders().getFirst("If-Range"))
            ? Integer.parseInt(range.replaceAll("\\D", ""))
            : 0;
    exchange.getResponseHeaders().set("ETag", tag);
    exchange
        .getResponseHeaders()
        .set("Content-Range", "bytes " + from + "-" + (archive.length - 1) + "/" + archive.length);
    exchange.sendResponseHeaders(
        answersLeft.decrementAndGet() < 0 ? 503 : from == 0 ? 200 : 206, archive.length - from);
    exchange
        .getResponseBody()
        .write(archive, from, Math.min(bytesPerAnswer, archive.length - from));
    exchange.getResponseBody().flush();
    exchange.getResponseBody().close();
  }

  private Imported fetch(String name) {
    URI mirror = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/files");
    Path folder =
        BuiltinDatasets.defaults()
            .cacheFolder(cache)
            .mirror(mirror)
            .folder(
                name,
                new BuiltinDatasets.Listener() {
                  @Override
                  public void downloaded(long bytes, long total) {
                    progress.add(total - bytes);
                  }
                });
    return new Imported(folder, null);
  }

  private static byte[] ogb(String top, Map<String, byte[]> raw) throws IOException {
    Map<String, byte[]> files =
        new HashMap<>(
            Map.of(
                top + "/split/time/train.csv.gz",
                Bytes.gzip("0\n"),
                top + "/split/time/valid.csv.gz",
                Bytes.gzip("1\n"),
                top + "/split/time/test.csv.gz",
                Bytes.gzip("2\n")));
    raw.forEach((name, bytes) -> files.put(top + "/raw/" + name, bytes));
    return Bytes.zip(files);
  }

  private static byte[] archiveOf(String name) throws IOException {
    byte[] features = Bytes.npy(DataType.FLOAT64, 3, 0.5, 1.5, 2.5);
    return switch (name) {
      case "ogbn-arxiv", "ogbn-products" ->
          ogb(
              name.substring(5),
              Map.of(
                  "edge.csv.gz",
                  Bytes.gzip("0,1\n2,1\n"),
                  "num-node-list.csv.gz",
                  Bytes.gzip("3\n"),
                  "num-edge-list.csv.gz",
                  Bytes.gzip("2\n"),
                  "node-feat.csv.gz",
                  Bytes.gzip("0.5\n1.5\n2.5\n"),
                  "node-label.csv.gz",
                  Bytes.gzip("1\n0\n1\n"),
                  "node_year.csv.gz",
                  Bytes.gzip("2017\n2018\n2019\n")));
      case "ogbn-papers100M" ->
          ogb(
              "papers100M-bin",
              Map.of(
                  "data.npz",
                      Bytes.zip(
                          Map.of(
                              "edge_index.npy",
                              Bytes.npy(DataType.INT64, 2, 0, 2, 1, 1),
                              "num_nodes_list.npy",
                              Bytes.ints(3),
                              "num_edges_list.npy",
                              Bytes.ints(2),
                              "node_feat.npy",
                              features)),
                  "node-label.npz",
                      Bytes.zip(
                          Map.of(
                              "node_label.npy",
                              Bytes.npy(DataType.FLOAT64, 3, 1, 0, Double.NaN)))));
      case "reddit" ->
          Bytes.zip(
              Map.of(
                  "reddit_graph.npz",
                  Bytes.sparse("coo"),
                  "reddit_data.npz",
                  Bytes.zip(
                      Map.of(
                          "feature.npy",
                          features,
                          "label.npy",
                          Bytes.ints(1, 0, 1),
                          "node_types.npy",
                          Bytes.ints(1, 2, 3)))));
      default ->
          Bytes.zip(
              Map.of(
                  "adj_full.npz",
                  Bytes.sparse("csr"),
                  "feats.npy",
                  features,
                  "role.json",
                  Bytes.of("{\"tr\": [0], \"va\": [1], \"te\": [2]}"),
                  "class_map.json",
                  Bytes.of(
                      name.equals("yelp")
                          ? "{\"2\": [0, 0], \"0\": [1, 1], \"1\": [0, 1]}"
                          : "{\"2\": 1, \"0\": 1, \"1\": 0}")));
    };
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ogbn-arxiv|arxiv.zip|0>1 2>1 1>0 1>2|0=1|1",
        "ogbn-products|products.zip|0>1 2>1 1>0 1>2|0=1|1",
        "ogbn-papers100M|papers100M-bin.zip|0>1 2>1 1>0 1>2|0=1|0",
        "reddit|reddit.zip|0>1 1>0 2>1|0=1|1",
        "flickr|flickr.zip|0>1 1>0 2>1|0=1|1",
        "yelp|yelp.zip|0>1 1>0 2>1|0=[1.0, 1.0]|1"
      })
  void eachNameIsDownloadedOnce(String name, String file, String edges, String train, long testSize)
      throws IOException {
    archive = archiveOf(name);
    Imported result = fetch(name);
    assertThat(String.join(" ", result.edges())).isEqualTo(edges);
    assertThat(result.features()).containsExactly(0.5f, 1.5f, 2.5f);
    assertThat(result.items(Task::train)).containsExactly(train);
    assertThat(result.setSizes()).containsExactly(1L, 1L, testSize);
    assertThat(progress).endsWith(0L);
    assertThat(fetch(name).folder()).isEqualTo(result.folder());
    assertThat(requests).containsExactly("/files/" + file);
    assertThat(result.folder().getParent().toFile().list())
        .containsExactlyInAnyOrder(name, name + ".lock");
  }

  @Test
  void aBrokenDownloadGoesOnWhereItStopped() throws IOException {
    archive = archiveOf("flickr");
    bytesPerAnswer = 300;
    answersLeft.set(2);
    assertThatThrownBy(() -> fetch("flickr"))
        .hasMessageContainingAll("flickr.zip", "503", "again to continue");
    assertThat(requests).startsWith("/files/flickr.zip", "/files/flickr.zip bytes=300-");
    requests.clear();
    answersLeft.set(Integer.MAX_VALUE);
    assertThat(fetch("flickr").edges()).hasSize(3);
    assertThat(requests).startsWith("/files/flickr.zip bytes=600-");
  }

  @Test
  void aFileThatChangedMeanwhileIsFetchedFromItsStart() throws IOException {
    archive = new byte[1000];
    bytesPerAnswer = 300;
    answersLeft.set(1);
    assertThatThrownBy(() -> fetch("flickr")).hasMessageContaining("503");
    archive = archiveOf("flickr");
    bytesPerAnswer = Integer.MAX_VALUE;
    answersLeft.set(1);
    assertThat(fetch("flickr").edges()).hasSize(3);
  }

  @Test
  void anArchiveCannotWriteOutsideItsFolder() throws IOException {
    for (String name : List.of("../../../escaped", cache.resolve("escaped").toString())) {
      archive = Bytes.zip(Map.of(name, Bytes.of("x")));
      assertThatThrownBy(() -> fetch("reddit")).hasMessageContaining("outside its folder");
      try (Stream<Path> files = Files.walk(cache)) {
        assertThat(files.filter(Files::isRegularFile))
            .containsExactly(cache.resolve("v1/reddit.lock"));
      }
    }
  }

  @Test
  void aDamagedArchiveIsNotKept() throws IOException {
    archive = archiveOf("flickr");
    archive[60] = (byte) ~archive[60];
    assertThatThrownBy(() -> fetch("flickr")).hasMessageContaining("not a sound archive");
    archive = archiveOf("flickr");
    assertThat(fetch("flickr").edges()).hasSize(3);
  }
}
