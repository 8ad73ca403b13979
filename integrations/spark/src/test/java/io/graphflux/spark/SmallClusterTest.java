package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.Certificates;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.samples.spark.SparkSample;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Model;
import io.graphflux.training.Trainer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Everything on a generated graph and two executor processes, against one machine. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SmallClusterTest extends OnCluster {
  private Twin twin;
  private SparkDataset data;
  private TrainedModel trained;

  @BeforeAll
  void writeAndTrain() {
    try (var generated = CommunityGraph.of(600).seed(1).generate()) {
      twin = Twin.of(generated);
    }
    twin.nodes(spark).write().parquet(path("input/nodes"));
    twin.edges(spark).write().parquet(path("input/edges"));
    SparkDataset.writer(spark)
        .nodes(spark.read().parquet(path("input/nodes")))
        .edges(spark.read().parquet(path("input/edges")))
        .shards(3)
        .writeTo(path("data"));
    data = SparkDataset.open(spark, path("data"));
    trained = trainer(data, 2).fit(path("first"));
  }

  @Test
  void tasksRunInTwoOtherProcesses() {
    List<Long> pids =
        data.mapShards(2, _ -> List.of(ProcessHandle.current().pid()).iterator()).collect();
    assertThat(pids).doesNotHaveDuplicates().doesNotContain(ProcessHandle.current().pid());
  }

  @Test
  void batchesAreThoseOfOneMachineWhereverTheDataIs() {
    SparkDataset features = data.featuresInValkey(valkeys.first(2), 20_000);
    for (boolean labor : List.of(false, true)) {
      List<Long> expected =
          IntStream.range(0, 2)
              .mapToObj(rank -> twin.shard(rank, 2))
              .flatMap(shard -> batches(shard, 16, prefetching(shard, labor)).stream())
              .toList();
      assertThat(expected).hasSizeGreaterThan(3);
      for (SparkDataset placed :
          List.of(data, features, features.edgesInValkey(valkeys.first(3), 30_000))) {
        assertThat(batches(placed, 2, 16, shard -> prefetching(shard, labor))).isEqualTo(expected);
      }
    }
  }

  @Test
  void whatTheFirstReleaseStoredOpensAndANewerVersionIsRefused() throws IOException {
    Path scratch = Files.createDirectory(folder.resolve("stored"));
    StoredDataset.opensWhole(spark, scratch);
    StoredDataset.aNewerOneIsRefusedByName(spark, scratch);
  }

  @Test
  void aLayerCostsOneRoundTripPerServerAndNoneOnceCached() {
    SparkDataset uncached = data.edgesInValkey(valkeys.first(2), 0);
    assertThat(
            valkeys
                .during(
                    () ->
                        batches(
                            uncached, 1, 1000, shard -> loader(shard, Sampler.uniform(), 3, 3, 3)))
                .roundTrips())
        .isEqualTo(3 * 2);
    SparkDataset cached = data.edgesInValkey(valkeys.first(2), 1 << 24);
    Runnable twice =
        () ->
            cached
                .mapShards(
                    1,
                    shard ->
                        Stream.of(1, 2)
                            .map(
                                _ ->
                                    batches(shard, 1000, loader(shard, Sampler.uniform(), 3))
                                        .size())
                            .iterator())
                .collect();
    assertThat(valkeys.during(twice).roundTrips()).isEqualTo(2);
  }

  @Test
  void anotherRunOnAShardedGraphGivesTheSameWeights() {
    SparkDataset sharded =
        data.edgesInValkey(valkeys.first(2), 30_000).featuresInValkey(valkeys.first(2), 0);
    TrainedModel again = trainer(sharded, 2).fit(path("second"));
    assertThat(again.weightsSha256()).isEqualTo(trained.weightsSha256());
    long keys = valkeys.lastingKeys();
    assertSameEmbeddings(again, "sharded-layers");
    assertThat(valkeys.lastingKeys()).isEqualTo(keys);
  }

  @Test
  void embeddingsAreThoseOfOneMachine() {
    assertSameEmbeddings(trained, "layers");
    assertThat(folder.resolve("layers").toFile().list((_, name) -> name.endsWith(".bin")))
        .hasSize(3);
  }

  /**
   * With all neighbours, no dropout and one step an epoch, the mean over ranks is one machine's.
   */
  @Test
  void workersAverageTheirGradients() {
    TrainedModel parallel =
        SparkTrainer.of(
                data,
                builder -> settings(builder).dropout(0),
                shard -> loader(shard, Sampler.uniform(), -1, -1))
            .workers(2, valkeys.first(1))
            .epochs(3)
            .fit(path("whole"));
    try (Model single = settings(twin.model()).dropout(0).build()) {
      Shard all = twin.shard(0, 1);
      Stage<SeedBatch, MiniBatch> loader = loader(all, Sampler.uniform(), -1, -1);
      Trainer.Result result =
          Trainer.of(single, all.items("train"), loader)
              .validation(
                  () ->
                      single
                          .evaluate(all.items("validation").epoch(0).transform(loader))
                          .accuracy())
              .epochs(3)
              .fit();
      assertThat(parallel.result()).isEqualTo(result);
      assertThat(parallel.testAccuracy())
          .isEqualTo(single.evaluate(all.items("test").epoch(0).transform(loader)).accuracy());
      assertThat(twin.distance(single, parallel.embeddings(path("whole-layers")))).isLessThan(1e-3);
    }
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void killingAnExecutorMidEpochChangesNothing() throws IOException {
    Tripwire tripwire =
        new Tripwire(Files.createDirectory(folder.resolve("tripwire")).toString(), 1, 3);
    SparkTrainer trainer = tripping(tripwire);
    TrainedModel survivor = tripwire.killDuring(cluster, () -> trainer.fit(path("killed")));
    assertThat(tripwire.resumedAt()).isEqualTo("1/2");
    assertThat(survivor.weightsSha256()).isEqualTo(trained.weightsSha256());
    assertThat(survivor.result()).isEqualTo(trained.result());
    assertThat(folder.resolve("killed").resolve(newest("first")))
        .hasSameBinaryContentAs(folder.resolve("first").resolve(newest("first")));
  }

  @Test
  void aServerThatRestartsEmptyMidStepChangesNothing() throws IOException {
    Path home = Files.createDirectory(folder.resolve("restart"));
    Tripwire tripwire = new Tripwire(home.toString(), 1, 3);
    try (LocalValkey server = new LocalValkey(home)) {
      SparkTrainer trainer = tripping(tripwire).workers(2, List.of(server.uri()));

      assertThat(
              tripwire
                  .killDuring(server, true, () -> trainer.fit(path("restarted")))
                  .weightsSha256())
          .isEqualTo(trained.weightsSha256());
      assertThat(tripwire.resumedAt()).isEqualTo("1/2");
    }
  }

  @Test
  @EnabledIfSystemProperty(
      named = "graphflux.spark.full",
      matches = "true",
      disabledReason = "it waits for four attempts; run it with -Dgraphflux.spark.full=true")
  void aServerThatStaysDeadIsNamedAndTheRunResumes() throws IOException {
    Path home = Files.createDirectory(folder.resolve("dead"));
    Tripwire tripwire = new Tripwire(home.toString(), 1, 3);
    try (LocalValkey server = new LocalValkey(home)) {
      SparkTrainer trainer = tripping(tripwire).workers(2, List.of(server.uri()));

      assertThatThrownBy(
              () -> tripwire.killDuring(server, false, () -> trainer.fit(path("orphan"))))
          .hasMessageContaining("Valkey at " + server.address() + " cannot be reached");
    }
    assertThat(trainer(data, 2).fit(path("orphan")).weightsSha256())
        .isEqualTo(trained.weightsSha256());
  }

  @Test
  void executorsUseTheSessionsStorageSettingsAndTheCertificatesInAUri() throws Exception {
    Certificates own = Certificates.forLoopback(folder);
    Path home = Files.createDirectory(folder.resolve("secure"));
    spark.conf().set("fs.vault.impl", Vault.class.getName());
    try (LocalValkey server = new LocalValkey(home, own.valkeyOptions(own))) {
      SparkDataset guarded =
          SparkDataset.open(spark, "vault://" + path("data"))
              .featuresInValkey(List.of("valkeys://" + server.address() + own.query(own)), 0);

      assertThat(batches(guarded, 2, 64, shard -> loader(shard, Sampler.uniform(), 2)))
          .isEqualTo(batches(data, 2, 64, shard -> loader(shard, Sampler.uniform(), 2)));
    }
  }

  /** A file system that only a setting of the session makes known. */
  public static final class Vault extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("vault:///");
    }
  }

  @Test
  void typesWeightsParallelEdgesAndEmptyShardsSurvive() {
    SparkDataset typed =
        SparkDataset.writer(spark)
            .nodes("user", spark.sql("select * from values (30L), (-5L), (9000000000L) as t(id)"))
            .nodes(
                "item",
                spark.sql(
                    "select * from values ('b', array(2d)), ('a', array(1d)) as t(id, `odd.name`)"))
            .edges(
                "user:likes:item",
                spark.sql(
                    "select * from values (30, 'b', 1), (-5, 'b', 0), (30, 'b', 2), (9000000000,"
                        + " 'b', 1) as t(src, dst, weight)"))
            .shards(3)
            .writeTo(path("typed"));
    assertThat(typedEdges(typed, false)).containsExactly("0>1", "1>1", "1>1", "2>1", "2.0");
    assertThat(typedEdges(typed, true)).containsExactly("1>1", "1>1", "2>1", "2.0");
    long keys = valkeys.lastingKeys();
    assertThat(typedEdges(typed.edgesInValkey(valkeys.first(2), 0), false))
        .containsExactly("0>1", "1>1", "1>1", "2>1", "2.0");
    typed.removeFromValkey(valkeys.first(2));
    assertThat(valkeys.lastingKeys()).isEqualTo(keys);
    assertThat(typed.nodeIds("user").sort("node").collectAsList())
        .containsExactly(
            RowFactory.create(-5L, 0),
            RowFactory.create(30L, 1),
            RowFactory.create(9000000000L, 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "(1), (1) as t(id) | (1, 1) as t(src, dst) | 2 rows have the id 1",
        "(1), (2) as t(id) | (1, 7) as t(src, dst) | no node has the id in dst 7",
        "(1, array(1f)), (2, array(1f, 2f)) as t(id, feat) | (1, 2) as t(src, dst) | values in"
            + " \"feat\"",
        "(1, 'dev', 0) as t(id, split, label) | (1, 1) as t(src, dst) | the id 1 has the split"
            + " \"dev\"",
        "(1, array(float('NaN'))) as t(id, feat) | (1, 1) as t(src, dst) | the id 1 has a NaN",
        "(1) as t(key) | (1, 1) as t(src, dst) | have no column \"id\"",
        "(1) as t(id) | ('1', 1) as t(src, dst) | the column \"src\" is string"
      })
  void aBadFrameIsRefusedAndLeavesNothing(String nodes, String edges, String message) {
    DatasetWriter writer =
        SparkDataset.writer(spark)
            .nodes(spark.sql("select * from values " + nodes))
            .edges(spark.sql("select * from values " + edges))
            .shards(1);
    assertThatThrownBy(() -> writer.writeTo(path("bad")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
    assertThat(folder.resolve("bad").toFile().list()).isNullOrEmpty();
  }

  @Test
  void foldersAndSettingsAreChecked() {
    Dataset<Row> edges = twin.edges(spark);
    assertThatThrownBy(
            () ->
                SparkDataset.writer(spark)
                    .nodes(twin.nodes(spark))
                    .edges(edges)
                    .writeTo(path("data")))
        .hasMessageContaining("is not an empty folder");
    assertThat(folder.resolve("data/manifest.json")).exists();
    assertThatThrownBy(() -> SparkDataset.open(spark, path("input")))
        .hasMessageContaining("has no manifest.json");
    assertThatThrownBy(() -> trainer(data, 1000).fit(path("none")))
        .hasMessageContaining("for 1000 workers");
    assertThatThrownBy(() -> trainer(data, 1).fit(path("first")))
        .hasMessageContaining("trained with workers 2, not 1");

    assertThatThrownBy(
            () -> {
              for (int fanout : new int[] {2, 3}) {
                SparkTrainer.of(
                        data,
                        builder -> settings(builder),
                        shard -> loader(shard, Sampler.uniform(), fanout, 2))
                    .workers(1, valkeys.first(1))
                    .epochs(1)
                    .fit(path("sweep"));
              }
            })
        .hasMessageContaining("other stages");
  }

  @Test
  void aModelThatReadsDegreesTrainsAlikeOnAShardedGraph() {
    BiFunction<SparkDataset, String, String> weights =
        (on, name) ->
            SparkTrainer.of(
                    on,
                    builder -> settings(builder).architecture(Architecture.GCN),
                    shard -> loader(shard, Sampler.uniform(), 2, 2))
                .workers(1, valkeys.first(1))
                .epochs(1)
                .fit(path(name))
                .weightsSha256();
    assertThat(weights.apply(data.edgesInValkey(valkeys.first(1), 0), "gcn-sharded"))
        .isEqualTo(weights.apply(data, "gcn"));
  }

  /** Last, because the sample needs the cores of this JVM's session. */
  @Test
  @Order(Order.DEFAULT + 2)
  void theSampleRunsUnderSparkSubmit() throws IOException {
    spark.stop();
    String printed =
        cluster.submit(
            SparkSample.class, path("input"), path("output"), "2", valkeys.first(1).getFirst());
    assertThat(printed).containsPattern("test accuracy (0\\.\\d|1\\.0)");
    assertThat(folder.resolve("output/embeddings/_SUCCESS")).exists();
  }

  private static List<String> typedEdges(SparkDataset typed, boolean weighted) {
    return typed
        .mapShards(
            1,
            shard -> {
              ItemSet items =
                  ItemSet.builder().add("item", Map.of("seeds", Tensor.of(0, 1))).build();
              Sampler sampler =
                  weighted ? Sampler.uniform().weightedBy("weight") : Sampler.uniform();
              List<String> edges =
                  Pipelines.firstList(
                      Items.of(items)
                          .epoch(0)
                          .transform(
                              Stages.sampleNeighbors(
                                  shard.graph(), Fanouts.fromSeeds(-1), sampler)),
                      batch -> Pipelines.edges(batch.blocks().getFirst(), "user:likes:item"));
              float feature =
                  shard.features().read(FeatureKey.node("item", "odd.name"), 1).getFloat(0, 0);
              return Stream.concat(edges.stream(), Stream.of("" + feature)).iterator();
            })
        .collect();
  }

  private Path newest(String checkpoints) {
    return Checkpoint.files(folder.resolve(checkpoints)).getLast().getFileName();
  }

  private void assertSameEmbeddings(TrainedModel model, String layers) {
    try (Model single = settings(twin.model()).build()) {
      single.loadBest(folder.resolve("first"));
      assertThat(twin.distance(single, model.embeddings(path(layers)))).isLessThan(1e-5);
    }
  }

  private SparkTrainer trainer(SparkDataset placed, int workers) {
    return schedule(
        SparkTrainer.of(
            placed,
            SmallClusterTest::settings,
            shard -> loader(shard, Sampler.uniform(), 4, 4).then(Stages.prefetch(2))),
        workers);
  }

  private SparkTrainer tripping(Tripwire tripwire) {
    return schedule(
        SparkTrainer.of(
            data,
            SmallClusterTest::settings,
            shard -> tripwire.stage().then(loader(shard, Sampler.uniform(), 4, 4))),
        2);
  }

  private SparkTrainer schedule(SparkTrainer trainer, int workers) {
    int size = (int) twin.splits().get("train").size() / 11;
    return trainer
        .workers(workers, valkeys.first(2))
        .batches(size)
        .shuffle(9)
        .epochs(3)
        .checkpointEvery(2);
  }

  private static Model.Builder settings(Model.Builder builder) {
    return builder.layers(2).hidden(8).learningRate(0.01);
  }

  private static Stage<SeedBatch, MiniBatch> prefetching(Shard shard, boolean labor) {
    return loader(shard, labor ? Sampler.labor().frontierOnly() : Sampler.uniform(), 5, 3)
        .then(Stages.prefetch(2));
  }
}
