package io.graphflux.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.LocalValkey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The keys that release 0.1.0 stored, as the commands that store them again. */
class StoredKeysTest {
  private static final Path KEPT = Path.of("src/test/resources/formats/features-v1.txt");

  @Test
  void theyOpenWholeAndANewerVersionIsRefusedByName(@TempDir Path folder) throws IOException {
    FeatureKey feat = FeatureKey.node("feat");
    FeatureKey time = FeatureKey.edge("a:b c:d", "time");
    try (LocalValkey valkey = new LocalValkey(folder)) {
      ValkeyServer server = ValkeyServer.at(valkey.uri());
      valkey.ask(Files.readString(KEPT));
      try (ValkeyStore store = server.open("my shop")) {
        assertThat(store.features().keys()).containsExactly(feat, time);
        assertThat(store.features().read(feat, 0, 1).toFloatArray()).containsExactly(1, 2, 3, 4.5f);
        assertThat(store.features().read(time, 0).toLongArray()).containsExactly(1L << 40);
      }
      valkey.ask(Files.readString(KEPT).replace("graphflux-features 1", "graphflux-features 2"));
      assertThatThrownBy(() -> server.open("my shop"))
          .hasMessageContaining("\"my shop\" has version 2, and this release reads version 1");
    }
  }
}
