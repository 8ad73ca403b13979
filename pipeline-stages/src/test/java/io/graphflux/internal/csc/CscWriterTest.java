package io.graphflux.internal.csc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.files.NpyStream;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CscWriterTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "0, 0, 0",
    "1, 1, 3",
    "7, 300, 0",
    "50, 3, 4000",
    "2000000000, 1000, 20000",
    "5000, 3000000, 600000"
  })
  void theSmallestBudgetGivesWhatTheBuilderInMemoryDoes(
      int sourceCount, int destinationCount, int edges) throws IOException {
    SplittableRandom random = new SplittableRandom(edges);
    int[] sources = IntStream.range(0, edges).map(_ -> random.nextInt(sourceCount)).toArray();
    int[] destinations =
        IntStream.range(0, edges)
            .map(_ -> (int) (Math.pow(random.nextDouble(), 4) * destinationCount))
            .toArray();
    try (TensorLease lease = new TensorLease()) {
      Adjacency expected =
          CscBuilder.build(
              "",
              Tensor.of(sources),
              Tensor.of(destinations),
              sourceCount,
              destinationCount,
              lease);
      Adjacency built =
          open(
              write(sources, destinations, sourceCount, destinationCount),
              CscWriter.LEAST_BUDGET,
              lease);
      for (Function<Adjacency, Tensor> part :
          List.<Function<Adjacency, Tensor>>of(
              Adjacency::indptr, Adjacency::indices, Adjacency::edgeIds)) {
        assertThat(part.apply(built).segment().mismatch(part.apply(expected).segment()))
            .isEqualTo(-1);
      }
    }
  }

  @Test
  void aHubBeyondTheBudgetIsRefusedWithABudgetThatWorks() throws IOException {
    EdgeFile hub = write(new int[200_000], new int[200_000], 1, 1);
    try (TensorLease lease = new TensorLease()) {
      assertThatThrownBy(() -> open(hub, CscWriter.LEAST_BUDGET, lease))
          .hasMessageContainingAll("200000 in-edges", "21 MiB");
      assertThat(open(hub, 21 << 20, lease).edgeCount()).isEqualTo(200_000);
    }
  }

  @Test
  void edgeIdsWidenPastTwoToThe31() {
    CscLayout layout = new CscLayout(10, 3L << 30);
    assertThat(layout.idType()).isEqualTo(DataType.INT64);
    assertThat(layout.fileBytes()).isEqualTo(2 * 4096 + (36L << 30));
  }

  private Adjacency open(EdgeFile edges, long budget, TensorLease lease) {
    return new CscCache(List.of(folder.resolve("cache")), budget).open(edges, false, lease);
  }

  private EdgeFile write(int[] sources, int[] destinations, int sourceCount, int destinationCount)
      throws IOException {
    byte[] header = NpyStream.header(DataType.INT32, 2, sources.length);
    ByteBuffer bytes =
        ByteBuffer.allocate(header.length + 8 * sources.length).order(ByteOrder.nativeOrder());
    bytes.put(header).asIntBuffer().put(sources).put(destinations);
    Path file = Files.write(folder.resolve("edges.npy"), bytes.array());
    return new EdgeFile("", file, file, sourceCount, destinationCount);
  }
}
