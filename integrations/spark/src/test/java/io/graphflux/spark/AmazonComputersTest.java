package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.SharedData;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Sampler;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Spark's figures in the manual, which it prints. */
@EnabledIfSystemProperty(named = "graphflux.spark.full", matches = "true")
@Timeout(value = 1, unit = TimeUnit.HOURS)
class AmazonComputersTest extends OnCluster {
  private static final int BATCH = 128;
  private static final int EPOCHS = 30;

  private Twin twin;
  private SparkDataset data;

  @BeforeAll
  void write() {
    try (var stored = io.graphflux.dataset.Dataset.open(SharedData.unpack("amazon-computers"))) {
      twin = Twin.of(stored);
    }
    data =
        SparkDataset.writer(spark)
            .nodes(twin.nodes(spark))
            .edges(twin.edges(spark))
            .shards(4)
            .writeTo(path("data"));
  }

  @Test
  void trainsAsOneMachineDoesAndSurvivesAKill() throws IOException {
    TrainedModel first =
        schedule(SparkTrainer.of(data, AmazonComputersTest::settings, shard -> loader(shard)))
            .fit(path("first"));
    System.out.println("two executors: " + first.result() + " " + first.weightsSha256());
    double gap;
    try (Model single = settings(twin.model()).build();
        Model parallel = settings(twin.model()).build()) {
      Shard all = twin.shard(0, 1);
      Trainer.Result result =
          Trainer.of(single, all.items("train").shuffle(0).batches(2 * BATCH), loader(all))
              .validation(
                  () ->
                      single
                          .evaluate(
                              all.items("validation")
                                  .shuffle(0)
                                  .batches(2 * BATCH)
                                  .epoch(0)
                                  .transform(loader(all)))
                          .accuracy())
              .epochs(EPOCHS)
              .fit();
      parallel.loadBest(folder.resolve("first"));
      double one = testAccuracy(single);
      double two = testAccuracy(parallel);
      double distance = twin.distance(parallel, first.embeddings(path("layers")));
      System.out.printf(
          "one machine: %s%ntest accuracy: one machine %.4f, two executors %.4f; embeddings differ"
              + " by %s%n",
          result, one, two, distance);
      assertThat(distance).isLessThan(1e-5);
      gap = Math.abs(one - two);
    }

    Tripwire tripwire =
        new Tripwire(Files.createDirectory(folder.resolve("tripwire")).toString(), 2, 5);
    TrainedModel killed =
        tripwire.killDuring(
            cluster,
            () ->
                schedule(
                        SparkTrainer.of(
                            data,
                            AmazonComputersTest::settings,
                            shard -> tripwire.stage().then(loader(shard))))
                    .fit(path("killed")));
    System.out.println(
        "killed, and resumed at " + tripwire.resumedAt() + ": " + killed.weightsSha256());
    TrainedModel second =
        schedule(SparkTrainer.of(data, AmazonComputersTest::settings, shard -> loader(shard)))
            .fit(path("second"));
    System.out.println("second run: " + second.weightsSha256());
    assertThat(tripwire.resumedAt()).isEqualTo("2/4");
    assertThat(List.of(killed.weightsSha256(), second.weightsSha256()))
        .containsOnly(first.weightsSha256());
    assertThat(gap).isLessThan(0.01);
  }

  @Test
  void trafficPerBatchHardlyDependsOnTheShards() {
    Shard all = twin.shard(0, 1);
    List<Long> expected = batches(all, BATCH, loader(all, Sampler.uniform(), 10, 10, 10));
    for (int servers : List.of(1, 2, 4)) {
      List<String> uris = valkeys.first(servers);
      long empty = valkeys.memory();
      SparkDataset edges = data.edgesInValkey(uris, 0);
      System.out.printf(
          "%d servers hold the edges in %d bytes%n", servers, valkeys.memory() - empty);
      assertThat(measure("edges", servers, edges, expected).roundTrips())
          .isEqualTo(3L * servers * expected.size());
      measure("edges, 1 MiB cache", servers, data.edgesInValkey(uris, 1 << 20), expected);
      assertThat(
              measure("features", servers, data.featuresInValkey(uris, 0), expected).roundTrips())
          .isEqualTo((long) servers * expected.size());
      data.removeFromValkey(uris);
    }
  }

  private Valkeys.Traffic measure(
      String what, int servers, SparkDataset placed, List<Long> expected) {
    Valkeys.Traffic traffic =
        valkeys.during(
            () ->
                assertThat(
                        batches(
                            placed,
                            1,
                            BATCH,
                            shard -> loader(shard, Sampler.uniform(), 10, 10, 10)))
                    .isEqualTo(expected));
    double batches = expected.size();
    System.out.printf(
        "%s on %d servers, per batch: %.1f round trips, %.0f rows, %.0f bytes%n",
        what,
        servers,
        traffic.roundTrips() / batches,
        traffic.rows() / batches,
        traffic.bytes() / batches);
    return traffic;
  }

  private double testAccuracy(Model model) {
    try (Lease lease = Lease.open()) {
      FeatureStore logits = model.infer(twin.graph(), twin.features(), Device.cpu(), lease);
      return Scores.of(new Objective.Classes(twin.classCount()), logits, twin.splits().get("test"))
          .accuracy();
    }
  }

  private SparkTrainer schedule(SparkTrainer trainer) {
    return trainer.workers(2, valkeys.first(2)).batches(BATCH).epochs(EPOCHS).checkpointEvery(4);
  }

  private static Model.Builder settings(Model.Builder builder) {
    return builder
        .architecture(Architecture.GCN)
        .layers(2)
        .hidden(64)
        .learningRate(0.01)
        .threads(1);
  }

  private static Stage<SeedBatch, MiniBatch> loader(Shard shard) {
    return loader(shard, Sampler.uniform(), 10, 10);
  }
}
