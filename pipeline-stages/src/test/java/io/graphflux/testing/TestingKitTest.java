package io.graphflux.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HostLimit;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class TestingKitTest {
  private final Graph graph = TinyGraphs.random(40, 400, 1);
  private final Feature feature = TinyGraphs.features(graph).get(FeatureKey.node("feat"));

  private Flux<MiniBatch> pipeline(long seed, Feature rows) {
    return Items.of(ItemSet.range(40))
        .seed(seed)
        .batches(4)
        .epoch(0)
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2)))
        .transform(
            Stages.fetchFeatures(FeatureStore.empty().with(FeatureKey.node("feat"), rows), "feat"));
  }

  @Test
  void aScopedPipelineNeedsNoClosing() {
    try (LeakCheck _ = LeakCheck.start()) {
      StepVerifier.create(Batches.scoped(pipeline(0, feature).transform(Stages.prefetch(3))))
          .assertNext(batch -> assertThat(batch.seeds().toIntArray()).containsExactly(0, 1, 2, 3))
          .expectNextCount(9)
          .verifyComplete();
    }
  }

  @Test
  void aLeakNamesItsBatch() {
    LeakCheck leaks = LeakCheck.start();
    try (MiniBatch _ =
        pipeline(0, feature).skip(2).doOnDiscard(Batch.class, Batch::close).blockFirst()) {
      assertThatThrownBy(leaks::close).hasMessageContaining("held by epoch 0, batch 2;");
    }
    assertThat(pipeline(0, feature).blockFirst().seedCount()).isEqualTo(4);
    HostLimit.collectDropped();
    assertThatThrownBy(leaks::close).hasMessageContaining("the last being epoch 0, batch 0");
  }

  @Test
  void batchesCompareBitForBit() {
    Flux<MiniBatch> plain = pipeline(0, feature);
    List<Snapshot> expected = Batches.scoped(plain).map(Snapshot::of).collectList().block();

    StepVerifier.create(Batches.scoped(plain.transform(Stages.prefetch(4))).map(Snapshot::of))
        .expectNextSequence(expected)
        .verifyComplete();
    assertThat(Batches.scoped(pipeline(1, feature)).map(Snapshot::of).blockFirst())
        .isNotEqualTo(expected.getFirst());
    assertThat(expected.getFirst().toString())
        .contains("seeds: int32[4 x 1] on cpu [0, 1, 2, 3]", "block 0, edge ids: ", "node feature");
  }

  @Test
  void snapshotsTellWhatPrintsAlike() {
    float[] values = new float[100];
    Snapshot zeros = Snapshot.of(Tensor.ofFloats(values));
    assertThat(Snapshot.of(Tensor.ofFloats(values))).isEqualTo(zeros);
    assertThat(Snapshot.of(Tensor.of(new int[100]))).isNotEqualTo(zeros);
    values[99] = -0f;
    assertThat(Snapshot.of(Tensor.ofFloats(values))).isNotEqualTo(zeros);
  }

  @Test
  void aBatchPrintsItsFirstValuesAndStillPrintsWhenClosed() {
    MiniBatch batch = pipeline(0, feature).blockFirst();
    try (batch) {
      assertThat(batch.toString())
          .contains(
              "epoch 0, index 0", "[0, 1, 2, 3]", "[[0.0, 0.0], [1.0, 10.0], [2.0, 20.0], ...]");
    }
    assertThat(batch.toString()).contains("int32[4 x 1] on cpu, closed");
  }

  @Test
  void fetchesGoOnWhileTheConsumerIsHeld() {
    try (Gate fetch = new Gate();
        Gate consumer = new Gate()) {
      Flux<MiniBatch> ahead = pipeline(0, fetch.before(feature)).transform(Stages.prefetch(2));
      StepVerifier.create(Batches.consume(ahead, _ -> consumer.pass()))
          .then(() -> fetch.admit(3))
          .then(() -> fetch.awaitArrivals(3))
          .then(() -> consumer.awaitArrivals(1))
          .then(() -> assertThat(consumer.arrivals()).isOne())
          .then(fetch::close)
          .then(consumer::close)
          .verifyComplete();
    }
  }

  @Test
  void aStageOfYourOwnReplacesTheSeedsAndAddsAFeature() {
    Graph star = TinyGraphs.star();
    Stage<SeedBatch, SeedBatch> hub =
        Stage.of("hub", batch -> batch.withItems("", Map.of("seeds", Tensor.of(3))));
    Stage<MiniBatch, MiniBatch> marks =
        Stage.of("marks", batch -> batch.withNodeFeature("mark", Tensor.ofFloats(5, 6, 7, 8)));
    Flux<MiniBatch> batches =
        Pipelines.seeds(4, 1)
            .transform(hub)
            .transform(Stages.inSubgraph(star))
            .transform(Stages.fetchFeatures(TinyGraphs.features(star), "feat"))
            .transform(marks);

    StepVerifier.create(Batches.scoped(batches))
        .assertNext(
            batch -> {
              assertThat(batch.inputNodes().toIntArray()).containsExactly(3, 0, 1, 2);
              assertThat(batch.nodeFeature("mark").toFloatArray()).containsExactly(5, 6, 7, 8);
              assertThat(batch.nodeFeature("feat").getFloat(0, 1)).isEqualTo(30);
            })
        .verifyComplete();
  }

  @Test
  void aStagesRandomSeedRepeatsAndDiffersByBatchEpochSeedAndPurpose() {
    Items items = Items.of(ItemSet.range(2)).batches(1);
    Function<Flux<SeedBatch>, List<Long>> noise =
        batches -> Pipelines.collect(batches, batch -> batch.position().randomSeed("noise"));
    List<Long> seeds = new ArrayList<>(noise.apply(items.epochs(0, 2)));

    assertThat(noise.apply(items.epoch(1, 1))).containsExactly(seeds.getLast());
    seeds.addAll(noise.apply(items.seed(1).epoch(0)));
    seeds.addAll(Pipelines.collect(items.epoch(0), batch -> batch.position().randomSeed("mask")));
    assertThat(seeds).hasSize(8).doesNotHaveDuplicates();
  }
}
