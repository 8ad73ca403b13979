package io.graphflux.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutageTest {
  private static final int BROKEN_AT = 5;

  @TempDir Path folder;

  @Test
  void aRestartInTheMiddleOfAnEpochChangesNoBatch() throws IOException {
    try (Dataset data = CommunityGraph.of(2000).generate();
        LocalValkey valkey =
            new LocalValkey(folder, "--appendonly", "yes", "--appendfsync", "always");
        ValkeyStore store = loaded(valkey, data, Duration.ofSeconds(20))) {
      Runnable restart =
          () -> {
            valkey.kill();
            Thread _ = Thread.ofPlatform().start(() -> startLater(valkey));
          };
      assertThat(epoch(data, store.features(), restart))
          .hasSize(38)
          .isEqualTo(epoch(data, data.features(), () -> {}));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"KILL", "STOP"})
  void aDeadOrFrozenServerFailsTheEpochAndLeaksNothing(String signal) throws IOException {
    try (Dataset data = CommunityGraph.of(2000).generate();
        LocalValkey valkey = new LocalValkey(folder);
        ValkeyStore store = loaded(valkey, data, Duration.ofSeconds(2));
        LeakCheck _ = LeakCheck.start()) {
      assertTimeout(
          Duration.ofSeconds(15),
          () ->
              assertThatThrownBy(() -> epoch(data, store.features(), () -> send(signal, valkey)))
                  .isInstanceOf(StageException.class)
                  .hasMessageContainingAll(
                      "fetchFeatures", "Valkey at " + valkey.address(), "check that it runs"));
    }
  }

  @Test
  void aServerThatRestartsEmptyGivesAnErrorAndNoZeros() throws IOException {
    try (Dataset data = CommunityGraph.of(100).generate();
        LocalValkey valkey = new LocalValkey(folder);
        ValkeyStore store = loaded(valkey, data, Duration.ofSeconds(10))) {
      valkey.kill();
      valkey.start();
      assertThatThrownBy(() -> store.features().read(FeatureKey.node("feat"), 7))
          .hasMessageContainingAll("row 7", "missing");
    }
  }

  @Test
  void aReplyThatIsCutOffHalfWayMovesNoRow() throws IOException {
    FeatureKey key = FeatureKey.node("feat");
    int[] ids = IntStream.range(0, 2000).toArray();
    try (Dataset data = CommunityGraph.of(2000).generate();
        LocalValkey valkey = new LocalValkey(folder);
        ServerSocket relay = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"))) {
      ValkeyServer.at(valkey.uri()).load("g", data.features());
      AtomicLong untilCut = new AtomicLong(20_000);
      Thread _ = Thread.startVirtualThread(() -> relay(relay, URI.create(valkey.uri()), untilCut));
      try (ValkeyStore store =
          ValkeyServer.at("valkey://127.0.0.1:" + relay.getLocalPort()).open("g")) {
        assertThat(store.features().read(key, ids).toFloatArray())
            .isEqualTo(data.features().read(key, ids).toFloatArray());
      }
      assertThat(untilCut.get()).isNegative();
    }
  }

  private static void relay(ServerSocket relay, URI server, AtomicLong untilCut) {
    try {
      while (!relay.isClosed()) {
        Socket near = relay.accept();
        Socket far = new Socket(server.getHost(), server.getPort());
        Thread _ = Thread.startVirtualThread(() -> pass(near, far, new AtomicLong()));
        Thread _ = Thread.startVirtualThread(() -> pass(far, near, untilCut));
      }
    } catch (IOException _) {
      // The test has closed it.
    }
  }

  /** Closes both sockets at the byte that brings the count to zero. */
  private static void pass(Socket from, Socket to, AtomicLong untilCut) {
    try (from;
        to) {
      byte[] bytes = new byte[1000];
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        long before = untilCut.getAndAdd(-count);
        if (before > 0 && before <= count) {
          return;
        }
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException _) {
      // The other direction has closed them.
    }
  }

  private static ValkeyStore loaded(LocalValkey valkey, Dataset data, Duration timeout) {
    ValkeyServer server = ValkeyServer.at(valkey.uri());
    server.load(data.name(), data.features());
    return server.timeout(timeout).open(data.name());
  }

  private static List<Integer> epoch(Dataset data, FeatureStore features, Runnable fault) {
    List<Integer> hashes = new ArrayList<>();
    try (Batches<MiniBatch> batches =
        Batches.of(
            Items.of(data.task().train())
                .shuffle(1)
                .batches(32)
                .epoch(0)
                .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(5, 5)))
                .transform(Stages.fetchFeatures(features, "feat"))
                .transform(Stages.prefetch(4)))) {
      for (MiniBatch batch : batches) {
        hashes.add(Arrays.hashCode(batch.nodeFeature("feat").toFloatArray()));
        if (hashes.size() == BROKEN_AT) {
          fault.run();
        }
      }
    }
    return hashes;
  }

  private static void send(String signal, LocalValkey valkey) {
    try {
      assertThat(
              new ProcessBuilder("sh", "-c", "kill -" + signal + " " + valkey.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue())
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void startLater(LocalValkey valkey) {
    LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    try {
      valkey.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
