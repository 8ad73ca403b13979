package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.math.Matrices;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** A small graph, features and labelled items for each kind of model. */
record Exercise(Graph graph, FeatureStore features, Objective objective, ItemSet items) {
  private static final int ITEMS = 24;

  /** Classes of nodes with sparse features, wide enough for every vector loop. */
  static Exercise classes() {
    Tensor seeds = Tensor.of(ids(ITEMS, 60, 1));
    return new Exercise(
        TinyGraphs.random(60, 200, 1),
        FeatureStore.empty()
            .with(FeatureKey.node("feat"), Feature.of(Matrices.random(60, 131, 0.3, 2))),
        new Objective.Classes(3),
        ItemSet.builder()
            .add("", Map.of("seeds", seeds, "labels", Tensor.of(ids(ITEMS, 3, 2))))
            .build());
  }

  /** Classes of nodes, with so many neighbours that the first layer is fused. */
  static Exercise crowded() {
    Exercise small = classes();
    return new Exercise(
        Graph.builder().nodes("", 6000).edges("", ids(9000, 6000, 1), ids(9000, 60, 2)).build(),
        FeatureStore.empty()
            .with(FeatureKey.node("feat"), Feature.of(Matrices.random(6000, 37, 2))),
        small.objective(),
        small.items());
  }

  /** Labels of items, in a typed graph where users have no features and there are no tags. */
  static Exercise labels() {
    Tensor labels = Tensor.of(ids(ITEMS * 4, 2, 3)).reshape(ITEMS, 4);
    return typed(
        new Objective.Labels(4),
        "item",
        Map.of("seeds", Tensor.of(ids(ITEMS, 9, 4)), "labels", labels));
  }

  /** Links in the same typed graph. */
  static Exercise links() {
    Tensor pairs = Tensor.of(ids(ITEMS * 2, 9, 5)).reshape(ITEMS, 2);
    return typed(
        new Objective.Links(),
        "user:likes:item",
        Map.of("seeds", pairs, "labels", Tensor.of(ids(ITEMS, 2, 6))));
  }

  static Stream<Exercise> all() {
    return Stream.of(classes(), labels(), links());
  }

  Model.Builder builder() {
    return Model.builder(graph, features, objective)
        .layers(2)
        .hidden(9)
        .embeddingWidth(5)
        .learningRate(0.01);
  }

  Stage<SeedBatch, MiniBatch> loader(Model model, int fanout) {
    return Stages.sampleNeighbors(graph, Fanouts.fromSeeds(fanout, fanout))
        .then(Stages.fetchFeatures(features, model.inputs()));
  }

  /** All items in one batch, with all their neighbours. */
  Flux<MiniBatch> whole(Model model) {
    return Items.of(items).epoch(0).transform(loader(model, Fanouts.ALL));
  }

  Items shuffled() {
    return Items.of(items).shuffle(7).batches(5);
  }

  Trainer trainer(Model model) {
    return Trainer.of(model, shuffled(), loader(model, 2));
  }

  @Override
  public String toString() {
    return objective.toString();
  }

  private static Exercise typed(Objective objective, String itemType, Map<String, Tensor> columns) {
    Graph graph =
        Graph.builder()
            .nodes("user", 12)
            .nodes("item", 9)
            .nodes("tag", 0)
            .edges("user:likes:item", ids(20, 12, 7), ids(20, 9, 8))
            .edges("item:liked_by:user", ids(20, 9, 8), ids(20, 12, 7))
            .edges("item:like:item", ids(10, 9, 9), ids(10, 9, 10))
            .edges("tag:marks:item", new int[0], new int[0])
            .build();
    FeatureStore features =
        FeatureStore.empty()
            .with(FeatureKey.node("item", "feat"), Feature.of(Matrices.random(9, 6, 3)));
    return new Exercise(
        graph, features, objective, ItemSet.builder().add(itemType, columns).build());
  }

  private static int[] ids(int count, int bound, long seed) {
    return new SplittableRandom(seed).ints(count, 0, bound).toArray();
  }
}
