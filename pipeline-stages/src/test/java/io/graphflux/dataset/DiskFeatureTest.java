package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DiskFeatureTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");
  private static final DatasetOptions DISK =
      DatasetOptions.defaults().features(DatasetOptions.Storage.DISK);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"3000, 1", "3000, 100", "300, 1025", "5, 70000"})
  void anyRequestGivesTheRowsOfTheTableInMemory(int nodes, int width) {
    CommunityGraph.of(nodes).degree(1).featureWidth(width).writeTo(folder);
    SplittableRandom random = new SplittableRandom(width);
    try (Dataset memory = Dataset.open(folder);
        Dataset disk = Dataset.open(folder, DISK)) {
      for (int count : new int[] {0, 1, 7, 2 * nodes, width == 1 ? (1 << 20) + 5 : 2}) {
        int[] ids =
            IntStream.concat(random.ints(count, 0, nodes), IntStream.of(nodes - 1, 0))
                .limit(2L * count)
                .toArray();
        assertThat(
                disk.features()
                    .read(FEAT, ids)
                    .segment()
                    .mismatch(memory.features().read(FEAT, ids).segment()))
            .isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DISK", "MAPPED"})
  void rowsBeyondFourGibibytesAreRead(DatasetOptions.Storage storage) throws IOException {
    int nodes = 1_100_000;
    Path path = sparseTable(nodes);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(file.length() - Float.BYTES);
      file.writeInt(Integer.reverseBytes(Float.floatToIntBits(7)));
    }
    try (Dataset data =
        Dataset.open(folder, DatasetOptions.defaults().features(storage).mapGraph())) {
      Tensor rows = data.features().read(FEAT, nodes - 1, nodes - 1 - (1 << 20));
      assertThat(List.of(rows.getFloat(0, 1023), rows.getFloat(1, 1023))).containsExactly(7f, 0f);
    }
  }

  @Test
  void aFileCutWhileOpenIsNamedAndNeverReadAsZeros() throws IOException {
    Path path = sparseTable(100);
    try (Dataset data = Dataset.open(folder, DISK);
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      assertThat(data.features().read(FEAT, 99).rows()).isOne();
      file.setLength(file.length() - 1);
      assertThatThrownBy(() -> data.features().read(FEAT, 0, 99))
          .hasMessageContainingAll("feat.npy", "cut");
      assertThat(data.features().read(FEAT, 0).rows()).isOne();
    }
  }

  @Test
  void anInterruptedReaderDoesNotCloseTheFileForOthers() throws IOException {
    sparseTable(100);
    try (Dataset data = Dataset.open(folder, DISK)) {
      Thread.currentThread().interrupt();
      assertThat(data.features().read(FEAT, 5).rows()).isOne();
      assertThat(Thread.interrupted()).isTrue();
      assertThat(data.features().read(FEAT, 6).rows()).isOne();
    }
  }

  private Path sparseTable(int nodes) throws IOException {
    Folders.metadata(
        Folders.g(folder, ""), Folders.GRAPH.replace("5", "" + nodes) + Folders.feature(""));
    Path path = folder.resolve("feat.npy");
    Folders.npy(path, "<f4", nodes + ", 1024");
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.setLength(file.length() + 4096L * nodes);
    }
    return path;
  }

  @Test
  void aRowOfOverSixteenMebibytesIsRefused() throws IOException {
    int columns = (4 << 20) + 1;
    Path path = Folders.g(folder, Folders.feature("")).resolve("feat.npy");
    Folders.npy(path, "<f4", "5, " + columns);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.setLength(file.length() + 5L * Float.BYTES * columns);
    }

    assertThatThrownBy(
            () -> {
              try (Dataset data = Dataset.open(folder, DISK)) {
                Tensor _ = data.features().read(FEAT, 0);
              }
            })
        .hasMessageContainingAll("feat.npy", "more than 16777216 bytes");
  }
}
