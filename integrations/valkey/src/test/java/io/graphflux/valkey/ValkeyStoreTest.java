package io.graphflux.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.LocalValkey;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValkeyStoreTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  @TempDir Path folder;

  @Test
  void rowsComeBackInOrderAndUpdatesReachOtherClients() throws IOException {
    FeatureKey odd = FeatureKey.edge("a:b c:d", "wé\r\n*");
    FeatureStore local = table(20_000, 0).with(odd, Feature.of(Tensor.ofLongs(5, 1L << 40)));
    try (LocalValkey valkey = new LocalValkey(folder)) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      assertThat(server.load("g", local)).isEqualTo(20_002);
      FeatureStore closed;
      try (ValkeyStore store = server.open("g");
          ValkeyStore other = server.open("g")) {
        closed = store.features();
        int[] ids = new SplittableRandom(1).ints(30_000, 0, 20_000).toArray();
        assertThat(store.features().read(FEAT, ids).toFloatArray())
            .isEqualTo(local.read(FEAT, ids).toFloatArray());
        assertThat(store.features().read(odd, 1, 0).toLongArray()).containsExactly(1L << 40, 5);
        store
            .features()
            .update(FEAT, new int[] {1, 1}, Tensor.ofRows(new float[] {6, 6}, new float[] {7, 7}));
        assertThat(other.features().read(FEAT, 1).toFloatArray()).containsExactly(7, 7);
      }
      assertThatThrownBy(() -> closed.read(FEAT, 0)).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(() -> server.open("h")).hasMessageContainingAll("\"h\"", "valkey-load");
    }
  }

  @Test
  void readsTakeTurnsOnASocketForEachCore() throws IOException {
    int cores = Runtime.getRuntime().availableProcessors();
    try (LocalValkey valkey = new LocalValkey(folder);
        RedisClient client = RedisClient.create("redis://" + valkey.address())) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      server.load("g", table(5, 0));
      try (ValkeyStore store = server.open("g")) {
        for (int read = 0; read < cores; read++) {
          assertThat(store.features().read(FEAT, 2).toFloatArray()).containsExactly(2, 20);
        }
        assertThat(client.connect().sync().clientList().lines())
            .filteredOn(line -> line.contains("cmd=mget"))
            .hasSize(cores);
      }
    }
  }

  @Test
  void aMissingOrShortRowIsAnErrorAndSoIsAnotherFormat() throws IOException {
    try (LocalValkey valkey = new LocalValkey(folder);
        RedisClient client = RedisClient.create("redis://" + valkey.address())) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      server.load("g", table(5, 0));
      RedisCommands<String, String> redis = client.connect().sync();
      assertThat(redis.del("graphflux:g:r:1:0:3")).isOne();
      redis.set("graphflux:g:r:1:0:4", "abc");
      try (ValkeyStore store = server.open("g")) {
        assertThatThrownBy(() -> store.features().read(FEAT, 0, 3))
            .hasMessageContainingAll("row 3", "\"feat\"", "is missing");
        assertThatThrownBy(() -> store.features().read(FEAT, 4))
            .hasMessageContainingAll("row 4", "3 bytes, not 8");
      }
      redis.set("graphflux:g:manifest", "graphflux-features 2");
      assertThatThrownBy(() -> server.open("g"))
          .hasMessageContainingAll("\"g\" has version 2", "reads version 1");
    }
  }

  @Test
  void aLoadReplacesOnlyItsOwnNameAndAFailedOneReplacesNothing() throws IOException {
    try (LocalValkey valkey = new LocalValkey(folder);
        RedisClient client = RedisClient.create("redis://" + valkey.address())) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      RedisCommands<String, String> redis = client.connect().sync();
      server.load("g", table(5, 0));
      server.load("*", table(5, 100));
      server.load("*", table(3, 200));
      redis.configSet("maxmemory", "6mb");
      assertThatThrownBy(() -> server.load("*", table(200_000, 0)))
          .hasMessageContainingAll("refused", "OOM");
      assertThat(redis.dbsize()).isEqualTo(5 + 3 + 2 * 2);
      try (ValkeyStore kept = server.open("g");
          ValkeyStore replaced = server.open("*")) {
        assertThat(kept.features().read(FEAT, 4).toFloatArray()).containsExactly(4, 40);
        assertThat(replaced.features().read(FEAT, 2).toFloatArray()).containsExactly(202, 20);
      }
    }
  }

  @Test
  void aPasswordIsSentAndNeverShown() throws IOException {
    try (LocalValkey valkey = new LocalValkey(folder, "--requirepass", "s3/cret")) {
      assertThat(
              ValkeyServer.at("valkey://:s3%2Fcret@" + valkey.address() + "/2")
                  .load("g", table(5, 0)))
          .isEqualTo(5);
      for (String password : List.of("wrong-cret", "s3/cret", "s3 cret", "s3@cret")) {
        assertThatThrownBy(
                () -> ValkeyServer.at("redis://:" + password + "@" + valkey.address()).open("g"))
            .hasMessageContaining("password")
            .hasMessageNotContaining("cret");
      }
    }
  }

  private static FeatureStore table(int rows, int offset) {
    return FeatureStore.of(
        "feat",
        IntStream.range(0, rows)
            .mapToObj(i -> new float[] {offset + i, 10 * i})
            .toArray(float[][]::new));
  }
}
