package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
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
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** A small graph, features and labelled items for each kind of model. */
record Exercise(
    Graph graph,
    FeatureStore features,
    Objective objective,
    ItemSet items,
    UnaryOperator<Model.Builder> settings) {
  private static final int ITEMS = 24;

  Exercise(Graph graph, FeatureStore features, Objective objective, ItemSet items) {
    this(graph, features, objective, items, builder -> builder);
  }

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

  /** Two quantities of items, one of them unknown, from users' likes with features. */
  static Exercise quantities() {
    Tensor labels = Matrices.random(ITEMS, 2, 4);
    labels.setFloat(3, 1, Float.NaN);
    Exercise plain =
        typed(
            new Objective.Quantities(2),
            "item",
            Map.of("seeds", Tensor.of(ids(ITEMS, 9, 4)), "labels", labels));
    FeatureStore features =
        plain.features.with(
            FeatureKey.edge("user:likes:item", "feat"), Feature.of(Matrices.random(20, 3, 5)));
    return new Exercise(plain.graph, features, plain.objective, plain.items);
  }

  /** Six graphs of ten nodes in a ring, with features on nodes and edges. */
  static Exercise graphs() {
    int[] sources = IntStream.range(0, 60).toArray();
    int[] next = IntStream.of(sources).map(node -> node / 10 * 10 + (node + 1) % 10).toArray();
    Tensor ranges = Tensor.of(0, 10, 10, 20, 20, 30, 30, 40, 40, 50, 50, 60).reshape(6, 2);
    Map<String, Tensor> columns =
        Map.of(
            "seeds",
            Tensor.of(0, 1, 2, 3, 4, 5),
            "nodes",
            ranges,
            "labels",
            Tensor.of(0, 1, 2, 0, 1, 2));
    return new Exercise(
        Graph.builder().nodes("", 60).edges("", sources, next).build(),
        FeatureStore.empty()
            .with(FeatureKey.node("feat"), Feature.of(Matrices.random(60, 4, 2)))
            .with(FeatureKey.edge("feat"), Feature.of(Matrices.random(60, 2, 3))),
        new Objective.Graphs(new Objective.Classes(3)),
        ItemSet.builder().add("", columns).build());
  }

  static Stream<Exercise> all() {
    Exercise links = links();
    Tensor stars = Matrices.random(ITEMS, 1, 6);
    return Stream.of(
        classes(),
        classes().with(builder -> builder.classWeights(1, 5, 0.5)),
        labels(),
        links,
        links.with(builder -> builder.decoder(Decoder.DOT)),
        new Exercise(
            links.graph,
            links.features,
            new Objective.LinkQuantity(),
            links.items.withColumn("labels", stars)),
        quantities(),
        graphs());
  }

  Exercise with(UnaryOperator<Model.Builder> more) {
    return new Exercise(graph, features, objective, items, more);
  }

  Model.Builder builder() {
    return settings
        .apply(Model.builder(graph, features, objective))
        .layers(2)
        .hidden(9)
        .embeddingWidth(objective instanceof Objective.Graphs ? 0 : 5)
        .learningRate(0.01);
  }

  Stage<SeedBatch, MiniBatch> loader(Model model, int fanout) {
    Stage<SeedBatch, SampledBatch> sample =
        objective instanceof Objective.Graphs
            ? Stages.wholeGraphs(graph)
            : Stages.sampleNeighbors(graph, Fanouts.fromSeeds(fanout, fanout));
    return sample.then(Stages.fetchFeatures(features, model.inputs()));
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
