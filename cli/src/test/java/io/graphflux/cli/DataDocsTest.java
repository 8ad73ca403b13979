package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.cache.CachePolicy;
import io.graphflux.cache.CachedFeature;
import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetOptions;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.valkey.ValkeyServer;
import io.graphflux.valkey.ValkeyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The manual's examples on data sets, disks and servers. */
class DataDocsTest {
  @TempDir Path folder;

  @BeforeEach
  void write() {
    CommunityGraph.of(1000).communities(4).seed(7).writeTo(folder);
  }

  @Test
  void opening() {
    try (Dataset data = Dataset.open(folder)) {
      ItemSet train = data.task().train();
      Tensor rows = data.features().read(FeatureKey.node("feat"), 0, 5, 7);
      assertThat(List.of(train.size(), rows.rows())).containsExactly(600L, 3L);
    }
  }

  @Test
  void cachingRowsFromDisk() {
    FeatureKey key = FeatureKey.node("feat");
    List<Integer> seeds = new ArrayList<>();
    Consumer<MiniBatch> step = batch -> seeds.add(batch.seedCount());
    DatasetOptions onDisk = DatasetOptions.defaults().features(DatasetOptions.Storage.DISK);
    try (Dataset data = Dataset.open(folder, onDisk);
        CachedFeature cache =
            CachedFeature.of(data.features().get(key), 512 << 20, CachePolicy.lookahead())) {
      FeatureStore store = data.features().with(key, Float32Feature.of(cache));
      Flux<MiniBatch> epoch =
          Items.of(data.task().train())
              .shuffle(42)
              .batches(256)
              .epoch(0)
              .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10)))
              .transform(cache.lookahead("", 16))
              .transform(Stages.fetchFeatures(store, "feat"));
      Batches.consume(epoch, step).block();
    }
    assertThat(seeds).containsExactly(256, 256, 88);
  }

  @Test
  void readingFromAServer() throws IOException {
    try (Dataset data = Dataset.open(folder);
        LocalValkey local = new LocalValkey(folder)) {
      assertThat(fromServer(local.uri(), data).toFloatArray())
          .isEqualTo(data.features().read(FeatureKey.node("feat"), 0, 5, 7).toFloatArray());
    }
  }

  private static Tensor fromServer(String uri, Dataset data) {
    ValkeyServer server = ValkeyServer.at(uri).timeout(Duration.ofSeconds(5));
    server.load(data);
    try (ValkeyStore remote = server.open(data)) {
      return remote.features().read(FeatureKey.node("feat"), 0, 5, 7);
    }
  }
}
