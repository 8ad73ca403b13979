package io.graphflux.internal.csc;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The graph cache that release 0.1.0 built for the data set beside it. */
class StoredCacheTest {
  private static final Path KEPT = Path.of("src/test/resources/formats/csc-v1.bin");
  private static final Path ARRAY = KEPT.resolveSibling("dataset-v1/edges-8.npy");
  private static final EdgeFile EDGES = new EdgeFile("user:buys:item", ARRAY, ARRAY, 3, 2);

  /** It covers the times of the edge file, so no checkout has it. */
  private static final long FINGERPRINT = -8349105059866497226L;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itOpensWhole(boolean mapped) {
    try (TensorLease lease = new TensorLease()) {
      Adjacency edges = CscFile.read(KEPT, EDGES, FINGERPRINT, mapped, lease).orElseThrow();
      assertThat(edges.indptr().toLongArray()).containsExactly(0, 2, 3);
      assertThat(edges.indices().toIntArray()).containsExactly(0, 2, 1);
      assertThat(edges.edgeIds().toIntArray()).containsExactly(1, 0, 2);
    }
  }

  @Test
  void aNewerOneIsNeitherReadNorTouched(@TempDir Path folder) throws IOException {
    byte[] bytes = Files.readAllBytes(KEPT);
    LongBuffer header =
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(1, 2);
    header.put(8, IntStream.range(0, 8).mapToLong(header::get).reduce(0, Hash::of));
    Path newer = Files.write(folder.resolve("csc-v2-13b1a4b7787f49c4.bin"), bytes);
    try (TensorLease lease = new TensorLease()) {
      assertThat(CscFile.read(newer, EDGES, FINGERPRINT, false, lease)).isEmpty();
      CscCache cache = new CscCache(List.of(folder), CscWriter.LEAST_BUDGET);
      assertThat(cache.open(EDGES, false, lease).edgeCount()).isEqualTo(3);
    }
    assertThat(newer).hasBinaryContent(bytes);
    assertThat(folder.resolve("csc-v1-13b1a4b7787f49c4.bin")).exists();
  }
}
