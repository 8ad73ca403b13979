package io.graphflux.spark;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.internal.Hash;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** One cluster, driver and set of servers for all tests of a class. A failure keeps their logs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnCluster {
  Path folder;
  Valkeys valkeys;
  Cluster cluster;
  SparkSession spark;

  @BeforeAll
  void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path temporary) throws IOException {
    folder = temporary;
    valkeys = new Valkeys(folder, 4);
    cluster = new Cluster(folder.resolve("cluster"));
    spark = cluster.session();
  }

  @AfterAll
  void stop() throws IOException {
    try (Valkeys _ = valkeys;
        Cluster _ = cluster) {
      if (spark != null) {
        spark.stop();
      }
    }
  }

  String path(String name) {
    return folder.resolve(name).toString();
  }

  /** A fingerprint of each training batch of an epoch, over all ranks in order. */
  static List<Long> batches(
      SparkDataset data, int ranks, int size, Function<Shard, Stage<SeedBatch, MiniBatch>> loader) {
    return data.mapShards(ranks, shard -> batches(shard, size, loader.call(shard)).iterator())
        .collect();
  }

  static List<Long> batches(Shard shard, int size, Stage<SeedBatch, MiniBatch> loader) {
    return Pipelines.collect(
        shard.items("train").shuffle(5).batches(size).epoch(1).transform(loader),
        batch ->
            Hash.of(Pipelines.fingerprint(batch), Arrays.hashCode(batch.labels().toIntArray())));
  }

  static Stage<SeedBatch, MiniBatch> loader(Shard shard, Sampler sampler, int... fanouts) {
    return Stages.sampleNeighbors(shard.graph(), Fanouts.fromSeeds(fanouts), sampler)
        .then(Stages.fetchFeatures(shard.features(), "feat"));
  }
}
