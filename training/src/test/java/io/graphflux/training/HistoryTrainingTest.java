package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.History;
import io.graphflux.internal.autograd.Init;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HistoryTrainingTest {
  private static final int NODES = 120;
  private static final int LAYERS = 4;
  private static final Graph GRAPH =
      Graph.of(
          NODES,
          new SplittableRandom(1).ints(400, 0, NODES).toArray(),
          new SplittableRandom(2).ints(400, 0, NODES).toArray());
  private static final ItemSet ALL =
      ItemSet.builder()
          .add(
              "",
              Map.of(
                  "seeds",
                  Tensor.of(IntStream.range(0, NODES).toArray()),
                  "labels",
                  Tensor.of(new SplittableRandom(3).ints(NODES, 0, 3).toArray())))
          .build();
  private static final Partition SIX = Partitioner.into(6).partition(GRAPH);
  private static final FeatureStore DENSE = features(32);
  private static final FeatureStore SPARSE = features(3);

  private static FeatureStore features(int entries) {
    SplittableRandom random = new SplittableRandom(4);
    float[][] rows = new float[NODES][32];
    for (int i = 0; i < NODES * entries; i++) {
      rows[i % NODES][random.nextInt(32)] = random.nextFloat(-1, 1);
    }
    return FeatureStore.of("feat", rows);
  }

  private static Model.Builder model(Architecture architecture, FeatureStore features) {
    return Model.builder(GRAPH, features, new Objective.Classes(3))
        .architecture(architecture)
        .layers(LAYERS)
        .hidden(16)
        .learningRate(0.01)
        .weightDecay(0.001)
        .clipNorm(0.1)
        .threads(1);
  }

  private static HistoryTraining trainer(Model model, FeatureStore features, Partition partition) {
    return HistoryTraining.builder(model, GRAPH, features, partition).build();
  }

  /** An epoch on the histories as they are, and its mean loss. */
  private static double trainEpoch(HistoryTraining training, int epoch) {

    double loss = 0;
    try (Batches<MiniBatch> batches =
        Batches.of(training.parts.epoch(epoch).transform(training.loader(ALL)))) {
      for (MiniBatch batch : batches) {
        loss += training.step(batch, 1f / NODES).loss().getFloat(0, 0);
      }
    }
    return loss;
  }

  private static List<float[]> contents(List<History> histories) {
    return histories.stream().map(history -> history.table().toFloatArray()).toList();
  }

  @ParameterizedTest
  @EnumSource(names = "SAGE", mode = EnumSource.Mode.EXCLUDE)
  void onePartEqualsFullBatchTrainingBitForBit(Architecture architecture) {
    try (Model full = model(architecture, DENSE).dropout(0).build();
        Model parts = model(architecture, DENSE).dropout(0).build();
        HistoryTraining trainer = trainer(parts, DENSE, Partition.whole(NODES))) {
      String start = full.weightsSha256();
      for (int epoch = 0; epoch < 5; epoch++) {
        try (MiniBatch batch =
            Items.of(ALL)
                .epoch(epoch)
                .transform(Stages.sampleNeighbors(GRAPH, Fanouts.fromSeeds(-1, -1, -1, -1)))
                .transform(Stages.fetchFeatures(DENSE, "feat"))
                .blockLast()) {
          full.step(batch);
        }
        assertThat(trainEpoch(trainer, epoch)).isCloseTo(full.takeLoss(), within(1e-6));
      }
      assertThat(parts.weightsSha256()).isEqualTo(full.weightsSha256()).isNotEqualTo(start);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "SAGE", mode = EnumSource.Mode.EXCLUDE)
  void withFrozenWeightsEachPassMakesOneMoreLayerExact(Architecture architecture) {
    try (Model model = model(architecture, SPARSE).dropout(0).learningRate(0).build();
        HistoryTraining exact = trainer(model, SPARSE, SIX);
        HistoryTraining fromZero = trainer(model, SPARSE, SIX)) {
      exact.refresh();
      List<float[]> expected = contents(exact.histories());
      for (int pass = 0; pass < LAYERS - 1; pass++) {
        double _ = trainEpoch(fromZero, pass);
        List<float[]> found = contents(fromZero.histories());
        assertThat(found.get(pass)).isEqualTo(expected.get(pass));
        if (pass == 0) {
          assertThat(found.get(1)).isNotEqualTo(expected.get(1));
        }
      }
      assertThat(trainEpoch(fromZero, LAYERS)).isEqualTo(trainEpoch(exact, LAYERS));
      assertThat(fromZero.histories().getFirst().staleness().maxAge()).isEqualTo(5);
    }
  }

  @ParameterizedTest
  @EnumSource(names = "SAGE", mode = EnumSource.Mode.EXCLUDE)
  void inferenceThroughStaleHistoriesIsExact(Architecture architecture) {
    for (FeatureStore features : List.of(DENSE, SPARSE, FeatureStore.empty())) {
      try (Model model = model(architecture, features).build();
          HistoryTraining trainer = trainer(model, features, SIX);
          Lease lease = Lease.open()) {
        double _ = trainEpoch(trainer, 0);
        FeatureStore expected = model.infer(GRAPH, features, Device.cpu(), lease);
        List<Integer> seen = new ArrayList<>();
        trainer.predict(
            ALL.column("seeds"),
            (chunk, rows) -> {
              Tensor nodes = chunk.nodes();
              IntStream.of(nodes.toIntArray()).forEach(seen::add);
              assertThat(rows.toFloatArray())
                  .containsExactly(
                      expected
                          .read(FeatureKey.node(Model.OUTPUT), nodes.toIntArray())
                          .toFloatArray(),
                      within(1e-6f));
            });
        assertThat(seen).hasSize(NODES).doesNotHaveDuplicates();
      }
    }
  }

  private static String fit(
      int threads,
      UnaryOperator<HistoryTraining.Builder> settings,
      UnaryOperator<Trainer> schedule) {
    try (LeakCheck _ = LeakCheck.start();
        Model model = model(Architecture.GCNII, SPARSE).threads(threads).build();
        HistoryTraining training =
            settings
                .apply(HistoryTraining.builder(model, GRAPH, SPARSE, SIX).partsPerBatch(2))
                .build()) {
      AtomicInteger rising = new AtomicInteger();
      Trainer trainer =
          training
              .trainer(ALL)
              .onEpoch(epoch -> rising.set(epoch.number()))
              .validation(() -> rising.get() == 3 ? 2 : 1);
      Trainer.Result _ = schedule.apply(trainer.epochs(4)).fit();
      return model.weightsSha256();
    }
  }

  @Test
  void threadsPrefetchStorageAndResumingChangeNoBit(@TempDir Path folder) {
    String plain = fit(1, builder -> builder, trainer -> trainer);
    assertThat(fit(4, builder -> builder.prefetch(Prefetch.of(4)), trainer -> trainer))
        .isEqualTo(plain);
    assertThat(fit(2, builder -> builder.mappedIn(folder), trainer -> trainer)).isEqualTo(plain);
    assertThat(fit(1, builder -> builder, trainer -> trainer.checkpoints(folder, 1).epochs(2)))
        .isNotEqualTo(plain);
    assertThat(fit(1, builder -> builder, trainer -> trainer.checkpoints(folder, 1)))
        .isEqualTo(plain);
  }

  @Test
  void anEpochsLossIsTheMeanOverItsTargets() {
    ItemSet few = ItemSet.of(0, 1, 2, 77).withColumn("labels", Tensor.of(0, 1, 2, 0));
    List<Double> losses = new ArrayList<>();
    for (Partition partition : List.of(SIX, Partition.whole(NODES))) {
      try (Model model = model(Architecture.GCN, DENSE).dropout(0).learningRate(0).build();
          HistoryTraining training = trainer(model, DENSE, partition)) {
        training.trainer(few).epochs(1).onEpoch(epoch -> losses.add(epoch.loss())).fit();
      }
    }
    assertThat(losses.getFirst()).isCloseTo(losses.getLast(), within(1e-6));
  }

  @Test
  void workingMemoryFollowsTheBatchAndNotTheGraph() {
    assertThat(workingBytes(20_000)).isLessThan(workingBytes(2_000) * 5 / 4);
  }

  /** What the pool grew to for an epoch and an evaluation on a ring, in parts of 500 nodes. */
  private static long workingBytes(int nodes) {
    Graph ring =
        Graph.of(
            nodes,
            IntStream.range(0, nodes).toArray(),
            IntStream.range(0, nodes).map(node -> (node + 9) % nodes).toArray());
    Tensor rows = Tensor.zeros(DataType.FLOAT32, nodes, 64);
    new Init(0, 1).fill(rows, 1);
    FeatureStore features = FeatureStore.empty().with(FeatureKey.node("feat"), Feature.of(rows));
    Partition arcs = Partition.of(IntStream.range(0, nodes).map(node -> node / 500).toArray());
    try (Model model =
            Model.builder(ring, features, new Objective.Classes(3))
                .architecture(Architecture.GCN)
                .hidden(64)
                .build();
        HistoryTraining training = HistoryTraining.builder(model, ring, features, arcs).build()) {
      Device.cpu().trim();
      Trainer.Result _ = training.trainer(ALL).epochs(1).fit();
      return Device.cpu().memory().idle();
    }
  }

  @Test
  void whatCannotWorkIsRefused() {
    try (Model sage = model(Architecture.SAGE, DENSE).build();
        Model gcn = model(Architecture.GCN, DENSE).build();
        HistoryTraining trainer = trainer(gcn, DENSE, SIX)) {
      assertThatThrownBy(() -> trainer(sage, DENSE, SIX))
          .hasMessageContaining("gcn, gat, appnp and gcnii");
      assertThatThrownBy(() -> trainer(gcn, DENSE, Partition.whole(3)))
          .hasMessageContaining("does not fit");
      ItemSet outside =
          ItemSet.builder()
              .add("", Map.of("seeds", Tensor.of(NODES), "labels", Tensor.of(0)))
              .build();
      assertThatThrownBy(() -> trainer.evaluate(outside))
          .hasMessageContaining("120 is outside the range 0..119");
    }
  }

  @Test
  void partsWithoutItemsChangeNeitherTheFirstRefreshNorTheMeanLoss() {
    for (int part = 0; part < SIX.partCount(); part++) {
      ItemSet few =
          ItemSet.of(SIX.nodes(part)).withColumn("labels", Tensor.of(new int[SIX.size(part)]));
      List<Double> losses = new ArrayList<>();
      for (Partition partition : List.of(SIX, Partition.whole(NODES))) {
        try (Model model = model(Architecture.GCN, DENSE).dropout(0).build();
            HistoryTraining training =
                HistoryTraining.builder(model, GRAPH, DENSE, partition).build()) {
          training.trainer(few).onEpoch(epoch -> losses.add(epoch.loss())).epochs(1).fit();
        }
      }
      assertThat(losses.getFirst()).isCloseTo(losses.getLast(), within(1e-5));
    }
  }
}
