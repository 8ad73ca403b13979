package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Device;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.partition.Partition;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input past each stated limit, in a JVM with 64 MiB of heap and as much for tensors. */
class LimitsTest {
  @Test
  void eachIsRefusedAndTheProcessGoesOn(@TempDir Path folder) throws Exception {
    Process process =
        AnotherJvm.running(
                Cases.class,
                folder,
                "-XX:+UseSerialGC",
                "-Xmx64m",
                "-Dgraphflux.maxHostBytes=" + (64 << 20))
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    assertThat(output).endsWith("4 edges");
  }

  /** The small process. */
  static final class Cases {
    private Cases() {}

    public static void main(String[] args) throws IOException {
      Path folder = Path.of(args[0]);
      yaml(folder);
      files(folder);
      batches();
      System.out.print(Folders.edges(Folders.g(folder, "")).size() + " edges");
    }

    private static void yaml(Path folder) throws IOException {
      lengthen(Folders.g(folder, "").resolve("metadata.yaml"));
      Folders.assertRefused(folder, "the limit is 2097152");
      Folders.assertRefused(Folders.g(folder, "x: " + "[".repeat(1_000_000)), "32 deep");
      Folders.assertRefused(
          Folders.g(folder, "x: [" + "1,".repeat(520_000) + "]"), "500000 values");
      Folders.assertRefused(
          Folders.g(folder, "x: [" + "{},".repeat(499_000) + "]\ntasks: 1"), "tasks is");
      Folders.assertRefused(
          Folders.g(folder, "a: &a [" + "1,".repeat(1000) + "]\nb: [" + "*a,".repeat(1000) + "]"),
          "500000 values");
    }

    private static void files(Path folder) throws IOException {
      Path array = Folders.g(folder, Folders.feature("")).resolve("feat.npy");
      lengthen(Files.writeString(array, "\u0093NUMPY\2\0\0\0\0\177", StandardCharsets.ISO_8859_1));
      Folders.assertRefused(folder, "a header of 2130706432 bytes", "the limit is 10000");
      Folders.npy(array, "<f4", "5, 1000000000000");
      Folders.assertRefused(folder, "feat.npy is cut");

      Path text = lengthen(Folders.g(folder, "").resolve("edges.csv"));
      Folders.assertRefused(folder, "line 5 is longer than 1024 characters");
      assertThatThrownBy(
              () -> Partition.read(lengthen(Files.writeString(text, "0\n")), TinyGraphs.star()))
          .hasMessageContaining("a line of over 65536 characters");
    }

    private static void batches() {
      assertThatThrownBy(() -> Fanouts.fromSeeds(new int[1025])).hasMessageContaining("1 to 1024");
      assertThatThrownBy(() -> draw(1, 100_000_000))
          .hasMessageContainingAll("out of memory on cpu", "lower the batch size");
      assertThatThrownBy(() -> draw(3, 1_000_000_000)).hasMessageContaining("3000000000");
      // Each of these layers fits, but not all.
      assertThatThrownBy(() -> draw(1, IntStream.generate(() -> 100_000).limit(100).toArray()))
          .hasMessageContaining("out of memory on cpu");
      assertThat(Device.cpu().memory().leased()).isZero();
      assertThat(draw(1, 100_000)).isEqualTo(4);
    }

    private static long draw(int seeds, int... fanouts) {
      Graph graph = TinyGraphs.star();
      Sampler sampler = Sampler.uniform().withReplacement();
      return Pipelines.first(
          Pipelines.seeds(IntStream.generate(() -> 3).limit(seeds).toArray())
              .transform(
                  Stages.sampleNeighbors(
                      graph, Fanouts.fromSeeds(fanouts), seeds > 1 ? sampler.disjoint() : sampler)),
          SampledBatch::inputNodeCount);
    }

    /** Adds zeros up to 3 GiB, which take no room on the disk. */
    private static Path lengthen(Path path) throws IOException {
      try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
        file.setLength(3L << 30);
      }
      return path;
    }
  }
}
