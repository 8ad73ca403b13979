package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.fixtures.LocalValkey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeatureSourcesTest {
  @TempDir static Path scratch;
  private static Path folder;
  private static String expected;

  @BeforeAll
  static void trainFromMemory() {
    folder = scratch.resolve("graph");
    CommunityGraph.of(300).writeTo(folder);
    expected = weights("");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--feature-storage disk --map-graph --build-memory 16M",
        "--feature-storage disk --feature-cache 16K",
        "--feature-storage mapped --feature-cache 16K --cache-policy hot",
        "--feature-storage disk --feature-cache 16K --cache-policy lookahead --lookahead 3"
      })
  void whereTheFeaturesAreChangesNoWeight(String flags) {
    assertThat(weights(flags)).isEqualTo(expected);
  }

  @Test
  void featuresOnAServerChangeNoWeight() throws IOException {
    String uri;
    try (LocalValkey valkey = new LocalValkey(scratch)) {
      uri = valkey.uri();
      assertThat(Cli.run("train", folder, "--valkey", uri).refusal()).contains("valkey-load");
      assertThat(Cli.run("valkey-load", folder, "--valkey", uri).out()).contains("300 rows");
      assertThat(weights("--feature-cache 16K --valkey " + uri)).isEqualTo(expected);
    }
    assertThat(Cli.run("train", folder, "--valkey", uri).refusal()).contains("cannot be reached");
  }

  @Test
  void aGpuCacheStacksOnAMemoryCacheOnDiskOnTheEmulatedDriver() throws IOException {
    EmulatedJvm.run(OnGpu.class, scratch);
  }

  static final class OnGpu {
    static void main(String[] args) {
      folder = Path.of(args[0], "graph");
      String disk = "--mode pinned-pinned-cuda --feature-storage disk --feature-cache 16K";
      assertThat(weights(disk + " --num-gpu-cached-features 32"))
          .isEqualTo(weights("--mode pinned-pinned-cuda"));
      assertThat(train(disk).refusal()).contains("would copy all features", "cpu-cpu-cuda");
      assertThat(train("--feature-storage disk").lines().getLast().get("mode").getAsString())
          .isEqualTo("cpu-cpu-cuda");
    }
  }

  private static String weights(String flags) {
    return train("--mode cpu-cpu-cpu " + flags)
        .lines()
        .getLast()
        .get("weights_sha256")
        .getAsString();
  }

  private static Cli train(String flags) {
    String all = "--json --epochs 2 --batch-size 32 --fanout 3,3 --num-hidden 8 " + flags;
    Object[] arguments =
        Stream.concat(Stream.of("train", folder), Stream.of(all.split(" "))).toArray();
    return Cli.run(arguments);
  }
}
