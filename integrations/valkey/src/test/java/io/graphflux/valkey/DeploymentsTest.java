package io.graphflux.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Certificates;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.internal.valkey.Endpoint;
import io.graphflux.internal.valkey.ValkeyShards;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real servers, set up as they are in production. */
class DeploymentsTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  @TempDir Path folder;

  private final Dataset data = CommunityGraph.of(20_000).degree(4).featureWidth(3).generate();
  private final List<LocalValkey> nodes = new ArrayList<>();

  @AfterEach
  void stop() {
    nodes.forEach(LocalValkey::close);
    data.close();
  }

  @Test
  void mutualTlsGivesTheBatchesOfLocalFeatures() throws Exception {
    Certificates own = Certificates.forLoopback(folder);
    Certificates client = Certificates.forLoopback(folder);
    nodes.add(new LocalValkey(folder, own.valkeyOptions(client)));
    String uri = "valkeys://" + nodes.getFirst().address();

    assertSameBatches(ValkeyServer.at(uri + own.query(client)));
    assertSameBatches(
        ValkeyServer.at(uri + "?cert=" + client.certificate() + "&key=" + client.key())
            .trusting(own.certificate()));
    for (String lacking : List.of("", "?cacert=" + own.certificate(), client.query(client))) {
      assertThatThrownBy(() -> ValkeyServer.at(uri + lacking).open(data))
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContaining("cert=FILE");
    }
    String keyless = "?cert=" + client.certificate() + "&key=" + client.certificate();
    assertThatThrownBy(() -> ValkeyServer.at(uri + keyless).open(data))
        .hasMessageContainingAll("cert.pem", "pkcs8");
  }

  @ParameterizedTest
  @CsvSource({
    "valkey://127.0.0.1?cacert=pom.xml, valkeys://",
    "valkeys://127.0.0.1?cert=pom.xml, give both",
    "valkeys://127.0.0.1?cacert=gone.pem, does not exist",
    "valkeys://127.0.0.1?cacert=pom.xml&cacert=pom.xml, give one",
    "valkeys://:pass?hush@127.0.0.1, not understood"
  })
  void aWrongQueryIsRefused(String uri, String message) {
    assertThatThrownBy(() -> ValkeyServer.at(uri))
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
  }

  @Test
  void aClusterGivesTheBatchesOfLocalFeatures() throws IOException {
    formCluster();
    ValkeyServer server = ValkeyServer.at(nodes.getLast().uri());
    server.load(data);

    assertSameBatches(server);
    List<Integer> keys =
        nodes.stream()
            .map(node -> Integer.valueOf(node.ask("DBSIZE").split("[:\r]", -1)[1]))
            .toList();
    // The first load is gone, and the manifest, the counter and the owner are left.
    assertThat(keys).allMatch(count -> count > 0);
    assertThat(keys.stream().mapToInt(count -> count).sum()).isEqualTo(20_003);
    try (ValkeyStore store = server.open(data)) {
      store
          .features()
          .get(FEAT)
          .update(Tensor.of(19_000, 3), Tensor.ofFloats(1, 2, 3, 4, 5, 6).reshape(2, 3));
      assertThat(store.features().read(FEAT, 3, 19_000).toFloatArray())
          .containsExactly(4, 5, 6, 1, 2, 3);
    }
    try (ValkeyShards shards = ValkeyShards.connect(List.of(Endpoint.parse(nodes.get(1).uri())))) {
      List<RowKey> rows = IntStream.range(0, 50).mapToObj(row -> new RowKey("t", row)).toList();
      shards.write(rows, rows.stream().map(row -> new byte[] {(byte) row.row()}).toList());
      assertThat(shards.read(rows).stream().map(row -> (int) row.orElseThrow()[0]))
          .isEqualTo(IntStream.range(0, 50).boxed().toList());
    }
    nodes.getFirst().kill();
    assertThatThrownBy(() -> assertSameBatches(server.timeout(Duration.ofSeconds(1))))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContainingAll("another node of its cluster", "check that it runs");
  }

  @Test
  void aServerThatDiesUnderARequestIsNotTakenForABusyOne() throws IOException {
    nodes.add(new LocalValkey(folder));
    Endpoint patient =
        Endpoint.parse(nodes.getFirst().uri())
            .timeout(Duration.ofSeconds(1))
            .whenBusy(Duration.ofHours(1));
    try (ValkeyShards shards = ValkeyShards.connect(List.of(patient))) {
      nodes.getFirst().ask("CLIENT PAUSE 3600000 WRITE");
      Thread.ofPlatform()
          .start(
              () -> {
                while (!nodes.getFirst().ask("INFO clients").contains("blocked_clients:1")) {
                  LockSupport.parkNanos(10_000_000);
                }
                nodes.getFirst().kill();
              });

      assertThatThrownBy(() -> shards.write(List.of(new RowKey("t", 0)), List.of(new byte[1])))
          .hasMessageContaining("cannot be reached");
    }
  }

  private void formCluster() throws IOException {
    String meet = "";
    for (int i = 0; i < 3; i++) {
      String bus = "" + LocalValkey.freePort();
      Path home = Files.createDirectory(folder.resolve("node" + i));
      LocalValkey node = new LocalValkey(home, "--cluster-enabled", "yes", "--cluster-port", bus);
      nodes.add(node);
      node.ask(meet + "CLUSTER ADDSLOTSRANGE " + i * 16384 / 3 + " " + ((i + 1) * 16384 / 3 - 1));
      meet += "CLUSTER MEET " + node.address().replace(':', ' ') + " " + bus + "\r\n";
    }
    while (!nodes.stream().allMatch(node -> node.ask("CLUSTER INFO").contains("state:ok"))) {
      LockSupport.parkNanos(50_000_000);
    }
  }

  private void assertSameBatches(ValkeyServer server) {
    server.load(data);
    try (ValkeyStore store = server.open(data)) {
      assertThat(epoch(store.features())).hasSizeGreaterThan(10).isEqualTo(epoch(data.features()));
    }
  }

  private List<Integer> epoch(FeatureStore features) {
    return Pipelines.collect(
        Items.of(data.task().train())
            .shuffle(1)
            .epoch(0)
            .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(2)))
            .transform(Stages.fetchFeatures(features, "feat"))
            .transform(Stages.prefetch(4)),
        batch -> Arrays.hashCode(batch.nodeFeature("feat").toFloatArray()));
  }
}
