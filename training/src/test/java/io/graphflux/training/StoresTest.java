package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/** Our models on a user's graph store, and on subgraph batches. */
class StoresTest {
  private static final int NODES = 120;
  private static final Graph LOADED = TinyGraphs.random(NODES, 900, 1);
  private static final FeatureStore FEATURES = TinyGraphs.features(LOADED);
  private static final FeatureKey OUTPUT = FeatureKey.node(Model.OUTPUT);
  private static final ItemSet TRAIN =
      ItemSet.range(40)
          .withColumn("labels", Tensor.of(new SplittableRandom(1).ints(40, 0, 3).toArray()));

  private static Model.Builder model(Graph graph, Objective objective) {
    return Model.builder(graph, FEATURES, objective).layers(2).hidden(8);
  }

  private static Stage<SeedBatch, MiniBatch> loader(Graph graph) {
    return Stages.<SeedBatch>sampleNeighbors(graph, Fanouts.fromSeeds(3, 3))
        .then(Stages.fetchFeatures(FEATURES, "feat"));
  }

  private static float[] inferred(Model model, Graph graph) {
    try (Lease lease = Lease.open()) {
      return model
          .infer(graph, FEATURES, Device.cpu(), lease)
          .read(OUTPUT, IntStream.range(0, NODES).toArray())
          .toFloatArray();
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyModelTrainsAndInfersAsOnTheLoadedGraph(Architecture architecture) {
    List<float[]> outputs = new ArrayList<>();
    for (Graph graph : List.of(LOADED, Graph.of(new CopiedStore(LOADED)))) {
      try (Model model =
          model(graph, new Objective.Classes(3)).architecture(architecture).build()) {
        Trainer.of(model, Items.of(TRAIN).shuffle(1).batches(16), loader(graph)).epochs(2).fit();
        outputs.add(inferred(model, graph));
      }
    }
    assertThat(outputs.getLast()).isEqualTo(outputs.getFirst());
  }

  @Test
  void inferenceReadsOneVersion() {
    AtomicInteger snapshots = new AtomicInteger();
    Graph graph =
        Graph.of(
            new CopiedStore(LOADED) {
              @Override
              public GraphStore snapshot(Lease lease) {
                snapshots.incrementAndGet();
                return new CopiedStore(LOADED);
              }
            });
    try (Model model = model(graph, new Objective.Classes(3)).build()) {
      assertThat(inferred(model, graph)).isEqualTo(inferred(model, LOADED));
      assertThat(snapshots).hasValue(1);
    }
  }

  @Test
  void restoredLinkWeightsDoNotSeeHeldOutLinksOnAGraphOfNoDataSet(@TempDir Path folder) {
    IntFunction<ItemSet> links =
        first ->
            Pipelines.links(
                "",
                IntStream.range(first, first + 20)
                    .filter(node -> LOADED.inEdges(node).count() > 0)
                    .flatMap(node -> IntStream.of(LOADED.inEdges(node).source(0), node))
                    .toArray());
    Graph graph = Graph.of(new CopiedStore(LOADED));
    try (Dataset data =
            Dataset.builder("x", graph)
                .task(TaskSpec.of("links"), links.apply(0), links.apply(20), links.apply(40))
                .build();
        Model trained = model(graph, new Objective.Links()).build();
        Model restored = model(graph, new Objective.Links()).build()) {
      ItemSet train = data.task().train();
      Trainer.of(
              trained,
              Items.of(train),
              Stages.sampleNegatives(graph, Negatives.uniform(1)).then(loader(graph)))
          .epochs(1)
          .checkpoints(folder, 100)
          .fit();
      restored.loadBest(folder);
      assertThatThrownBy(() -> inferred(restored, graph))
          .hasMessageContaining("held-out links of the task \"links\"");
      restored.checkItems(train);
      assertThat(inferred(restored, graph)).isEqualTo(inferred(trained, data.graph()));
      restored.checkItems(train.with(Visibility.all()));
      assertThat(inferred(restored, graph)).isNotEqualTo(inferred(trained, data.graph()));
    }
  }

  @Test
  void nodesThatHaveNoEmbeddingGetOutputsButAreNotTrained() {
    Graph small = TinyGraphs.random(30, 90, 1);
    try (Model model =
        Model.builder(small, FeatureStore.empty(), new Objective.Classes(3)).layers(2).build()) {
      assertThat(model.unknownNodeCount(LOADED)).isEqualTo(90);
      assertThat(inferred(model, LOADED)).hasSize(120 * 3);
      assertThatThrownBy(() -> Trainer.of(model, Items.of(TRAIN), loader(LOADED)).fit())
          .hasMessageContaining("embeddings for 30 nodes");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDeepModelOnTheSubgraphOfAllNodesGivesTheRowsOfInference(Architecture architecture) {
    Flux<MiniBatch> all = Items.of(ItemSet.range(NODES)).epoch(0).transform(subgraph());
    try (Model model =
        model(LOADED, new Objective.Classes(3)).architecture(architecture).layers(3).build()) {
      float[] rows = Pipelines.first(all, batch -> model.predict(batch).get("").toFloatArray());
      assertThat(Arrays.copyOf(inferred(model, LOADED), rows.length))
          .hasSize(40 * 3)
          .containsExactly(rows, within(1e-3f));
    }
  }

  @Test
  void batchesWithoutSeedsAreNoSteps() {
    Function<Integer, String> run =
        nodes -> {
          try (Model model = model(LOADED, new Objective.Classes(3)).build()) {
            StringBuilder losses = new StringBuilder();
            Trainer.of(model, Items.of(ItemSet.range(nodes)).batches(40), subgraph())
                .onEpoch(epoch -> losses.append(epoch.loss()))
                .epochs(1)
                .fit();
            Batches.consume(Pipelines.seeds(50, 51).transform(subgraph()), model::step).block();
            return losses + " " + model.takeLoss() + " " + model.weightsSha256();
          }
        };
    assertThat(run.apply(NODES)).isEqualTo(run.apply(40));
  }

  private static Stage<SeedBatch, MiniBatch> subgraph() {
    return Stages.<SeedBatch>inducedSubgraph(LOADED, Sampler.uniform())
        .then(Stages.findItems(LOADED, TRAIN))
        .then(Stages.fetchFeatures(FEATURES, "feat"));
  }
}
