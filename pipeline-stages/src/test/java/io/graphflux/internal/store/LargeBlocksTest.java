package io.graphflux.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.NpyFile;
import io.graphflux.internal.memory.TensorLease;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeBlocksTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  @Test
  void whereBlocksAreAMebibyteARowCostsItsPages(@TempDir Path folder) throws Exception {
    CommunityGraph.of(20_000).degree(1).featureWidth(64).writeTo(folder.resolve("data"));
    int[] ids = {19_999, 100, 10_000};
    try (Dataset data = Dataset.open(folder.resolve("data"));
        TensorLease lease = new TensorLease();
        Recording reads = new Recording()) {
      Path array =
          data.files().stream()
              .filter(file -> file.toFile().length() > 5_000_000)
              .findFirst()
              .orElseThrow();
      Feature remote = DiskFeature.open(NpyFile.open(array), 1 << 20, lease);
      reads.enable("jdk.FileRead").withoutThreshold();
      reads.start();
      float[] rows = FeatureRows.read(remote, ids).toFloatArray();
      reads.dump(folder.resolve("reads.jfr"));

      assertThat(rows).isEqualTo(data.features().read(FEAT, ids).toFloatArray());
      List<Long> sizes =
          RecordingFile.readAllEvents(folder.resolve("reads.jfr")).stream()
              .filter(event -> array.toString().equals(event.getString("path")))
              .map(event -> event.getLong("bytesRead"))
              .toList();
      assertThat(sizes).hasSize(3).allMatch(size -> size <= 8192);
    }
  }
}
