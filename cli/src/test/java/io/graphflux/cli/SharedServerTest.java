package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.valkey.ValkeyServer;
import io.graphflux.valkey.ValkeyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several data sets, and several loads, on one Valkey. */
class SharedServerTest {
  private Desk desk;

  @BeforeEach
  void sitDown(@TempDir Path folder) {
    desk = new Desk(folder);
    for (String name : List.of("a", "b")) {
      desk.put("e.csv", name.equals("a") ? "0,1" : "1,0");
      desk.put("n.csv", "id,f,label/0,1,0/1," + (int) name.charAt(0) + ",1");
      assertThat(
              desk.run(
                      "import --edges ~/e.csv --nodes ~/n.csv --split 0.5,0.5,0 --out ~/"
                          + name
                          + "/ds")
                  .status())
          .isZero();
    }
  }

  private Cli read(String flags) {
    return desk.run("train " + flags + " --epochs 1 --num-hidden 4 --mode cpu-cpu-cpu --json");
  }

  private String weights(String flags) {
    return read(flags).lines().getLast().get("weights_sha256").getAsString();
  }

  @Test
  void dataSetsOfOneNameNeitherReplaceNorReadEachOthersRows() throws IOException {
    try (LocalValkey valkey = new LocalValkey(desk.folder())) {
      String a = "~/a/ds --valkey " + valkey.uri();
      String b = "~/b/ds --valkey " + valkey.uri();
      assertThat(desk.run("valkey-load " + a).status()).isZero();
      assertThat(desk.run("valkey-load " + b).refusal())
          .contains("another data set's", "--valkey-name");
      assertThat(read(b).refusal()).contains("other features");
      assertThat(desk.run("valkey-load " + b + " --valkey-name b").status()).isZero();
      assertThat(weights(a)).isEqualTo(weights("~/a/ds")).isNotEqualTo(weights("~/b/ds"));
      assertThat(weights(b + " --valkey-name b")).isEqualTo(weights("~/b/ds"));

      // Imported anew, a data set does not read its old rows, and may replace them.
      assertThat(
              desk.run(
                      "import --edges ~/e.csv --nodes ~/n.csv --split 0.5,0.5,0 --out ~/a/ds --overwrite")
                  .status())
          .isZero();
      assertThat(read(a).refusal()).contains("valkey-load");
      assertThat(desk.run("valkey-load " + a).status()).isZero();
      assertThat(weights(a)).isEqualTo(weights("~/b/ds"));

      // Without features of its own, a folder is known by its graph.
      assertThat(
              desk.counts("--edges ~/e.csv --nodes ~/n.csv --split 0.5,0.5,0 --ignore-columns f"))
          .isEqualTo("2 1");
      assertThat(weights("~/ds --valkey " + valkey.uri())).isEqualTo(weights("~/b/ds"));
      desk.put("e.csv", "0,1");
      assertThat(
              desk.counts("--edges ~/e.csv --nodes ~/n.csv --split 0.5,0.5,0 --ignore-columns f"))
          .isEqualTo("2 1");
      assertThat(read("~/ds --valkey " + valkey.uri()).refusal()).contains("other features");
    }
  }

  @Test
  void aLoadThatIsOvertakenGivesUp() throws IOException {
    try (LocalValkey valkey = new LocalValkey(desk.folder())) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      Feature rows = Feature.of(Tensor.ofLongs(1));
      Feature slow =
          new FeatureView(rows) {
            @Override
            public void read(Tensor ids, Tensor out) {
              server.load(
                  "g",
                  FeatureStore.empty().with(FeatureKey.node("x"), Feature.of(Tensor.ofLongs(2))));
              rows.read(ids, out);
            }

            @Override
            public void update(Tensor ids, Tensor values) {}
          };
      FeatureStore first =
          FeatureStore.empty().with(FeatureKey.node("x"), rows).with(FeatureKey.node("y"), slow);
      assertThatThrownBy(() -> server.load("g", first)).hasMessageContaining("another load");
      try (ValkeyStore store = server.open("g")) {
        assertThat(store.features().read(FeatureKey.node("x"), 0).toLongArray()).containsExactly(2);
      }
      assertThat(valkey.dump()).hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "default@"})
  void thePasswordMayBeInAVariable(String user) throws Exception {
    String password = "s3/c r@t$1+";
    try (LocalValkey valkey = new LocalValkey(desk.folder(), "--requirepass", password)) {
      ProcessBuilder load =
          desk.process("valkey-load ~/a/ds --valkey valkey://" + user + valkey.address());
      load.environment().put("GRAPHFLUX_VALKEY_PASSWORD", password);
      Process run = load.redirectErrorStream(true).start();
      assertThat(run.inputReader().readAllAsString()).contains("Loaded 2 rows");
    }
  }

  @Test
  void theTimeOutAndTheCertificatesReachTheClient() throws IOException {
    desk.put("ca.pem", "");
    try (LocalValkey valkey = new LocalValkey(desk.folder())) {
      String load = "valkey-load ~/a/ds --valkey " + valkey.uri();

      assertThat(desk.run(load + " --valkey-timeout 0").refusal()).contains("time-out is PT0S");
      assertThat(desk.run(load + " --valkey-ca ~/ca.pem").refusal())
          .contains("does not ask for TLS");
    }
  }
}
