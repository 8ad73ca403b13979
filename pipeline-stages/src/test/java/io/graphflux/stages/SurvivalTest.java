package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetOptions;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Datasets;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

/** What would be a segmentation fault in a native loader is an exception here. */
class SurvivalTest {
  private static final Graph GRAPH = TinyGraphs.random(20_000, 400_000, 1);
  private static final DatasetOptions MAPPED =
      DatasetOptions.defaults().features(DatasetOptions.Storage.MAPPED).mapGraph();

  @TempDir Path folder;

  private static Flux<MiniBatch> endless(Dataset data, Sampler sampler) {
    return Items.of(ItemSet.range(20_000))
        .shuffle(1)
        .batches(256)
        .epochs(0, 1000)
        .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(5, 5), sampler))
        .transform(Stages.fetchFeatures(data.features(), "feat"))
        .transform(Stages.prefetch(4));
  }

  /** Runs {@code damage} at one batch. Every batch that still arrives must be right. */
  private static void run(Flux<MiniBatch> pipeline, int damageAt, Runnable damage) {
    try (LeakCheck _ = LeakCheck.start();
        Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (MiniBatch batch : batches) {
        int[] nodes = batch.inputNodes().toIntArray();
        float[] rows = batch.nodeFeature("feat").toFloatArray();
        assertThat(IntStream.range(0, nodes.length).allMatch(row -> rows[2 * row] == nodes[row]))
            .isTrue();
        if (batch.position().step() == damageAt) {
          damage.run();
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"feat, 0", "feat, 300", ".graphflux, 0", ".graphflux, 300"})
  void aMappedFileCutShortMidEpochIsAnError(String victim, int damageAt) {
    Path root = Datasets.write(folder.resolve("data"), GRAPH, TinyGraphs.features(GRAPH));
    try (Dataset data = Dataset.open(root, MAPPED)) {
      assertThatThrownBy(
              () -> run(endless(data, Sampler.labor()), damageAt, () -> cutShort(root, victim, 0)))
          .isInstanceOf(StageException.class)
          .hasMessageContaining("cut short");
    }
  }

  @Test
  void aCutWithinTheLastPageIsNotReadAsZeros() {
    Graph star = TinyGraphs.star();
    Path root = Datasets.write(folder.resolve("data"), star, TinyGraphs.features(star));
    FeatureKey key = FeatureKey.node("feat");
    try (Dataset data = Dataset.open(root, MAPPED)) {
      assertThat(data.features().read(key, 4).toFloatArray()).containsExactly(4, 40);
      cutShort(root, "node-feature", 0.9);
      assertThatThrownBy(() -> data.features().read(key, 4))
          .hasMessageContainingAll("node-feature", "cut short");
    }
  }

  @Test
  void edgeIdsAskedForAfterTheCacheIsCutAreAnError() {
    Path root = Datasets.write(folder.resolve("data"), TinyGraphs.star(), FeatureStore.empty());
    try (Dataset data = Dataset.open(root);
        SampledBatch batch =
            Pipelines.seeds(3).transform(Stages.inSubgraph(data.graph())).blockLast()) {
      cutShort(root, ".graphflux", 0);
      assertThatThrownBy(() -> batch.blocks().getFirst().edges("").edgeIds())
          .hasMessageContaining("cut short");
    }
  }

  @Test
  void aDataSetClosedWithBatchesInFlightIsAnError() {
    Path root = Datasets.write(folder.resolve("data"), GRAPH, TinyGraphs.features(GRAPH));
    DatasetOptions.Storage[] storages = DatasetOptions.Storage.values();
    for (int round = 0; round < 24; round++) {
      DatasetOptions graph = round < 12 ? MAPPED : DatasetOptions.defaults();
      Sampler sampler = round % 3 == 0 ? Sampler.labor() : Sampler.uniform();
      try (Dataset data = Dataset.open(root, graph.features(storages[round % storages.length]))) {
        assertThatThrownBy(() -> run(endless(data, sampler), 2, data::close))
            .isInstanceOf(StageException.class)
            .hasMessageContaining("closed");
      }
    }
  }

  /** The victim is cut to half its size, once the JIT compiler has had the kernels. */
  @ParameterizedTest
  @CsvSource({
    "node-feature, MAPPED, 1",
    "node-feature, MAPPED, 100",
    "node-feature, DISK, 100",
    "train_set, MAPPED, 1"
  })
  void everyKindOfTableCutShortIsAnError(String victim, DatasetOptions.Storage storage, int width)
      throws IOException {
    Path root = folder.resolve("data");
    try (Dataset generated = CommunityGraph.of(20_000).featureWidth(width).generate()) {
      generated.writeTo(root);
    }
    Path metadata = root.resolve("metadata.yaml");
    Files.writeString(
        metadata,
        Files.readString(metadata).replaceAll("( +)path: train_set", "$1in_memory: false\n$0"));
    try (Dataset data = Dataset.open(root, MAPPED.features(storage))) {
      Flux<MiniBatch> pipeline =
          Items.of(data.task().train())
              .shuffle(1)
              .batches(32)
              .epochs(0, 1000)
              .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3)))
              .transform(Stages.fetchFeatures(data.features(), "feat"))
              .transform(Stages.prefetch(4));
      assertThatThrownBy(
              () ->
                  Pipelines.collect(
                      pipeline,
                      batch -> {
                        if (batch.position().step() == 300) {
                          cutShort(root, victim, 0.5);
                        }
                        return batch.seedCount();
                      }))
          .isInstanceOf(StageException.class)
          .hasMessageContaining("was cut");
    }
  }

  private static void cutShort(Path root, String victim, double kept) {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file :
          files
              .filter(
                  path ->
                      Files.isRegularFile(path)
                          && root.relativize(path).toString().contains(victim))
              .toList()) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
          channel.truncate((long) (kept * channel.size()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
