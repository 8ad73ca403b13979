package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.stages.Stages;
import io.graphflux.training.Decoder;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** The manual's programs for regression, saved models and recommending. */
class UsualJobsTest {
  private static final int NODES = 200;

  @Test
  void aRegressionIsTrainedSavedAndOpened(@TempDir Path folder) {
    Path file = folder.resolve("model.gfx");
    try (Dataset data = CommunityGraph.of(NODES).generate()) {
      Tensor rows =
          data.features().read(FeatureKey.node("feat"), IntStream.range(0, NODES).toArray());
      float[] prices = new float[NODES];
      for (int node = 0; node < NODES; node++) {
        prices[node] = 5000 + 70 * (rows.getFloat(node, 0) + rows.getFloat(node, 1));
      }
      ItemSet nodes = ItemSet.range(NODES).withColumn("labels", Tensor.ofFloats(prices));
      try (Model model =
          Model.builder(data.graph(), data.features(), new Objective.Quantities(1))
              .layers(1)
              .dropout(0)
              .learningRate(0.01)
              .build()) {
        Items train = Items.of(nodes).shuffle(0).batches(32);
        Stage<SeedBatch, MiniBatch> loader = model.loader(data.graph(), data.features());
        Flux<MiniBatch> validation = Items.of(nodes).epoch(0).transform(loader);
        Trainer.of(model, train, loader)
            .validationError(() -> model.evaluate(validation).rmse())
            .epochs(20)
            .fit();
        model.saveTo(file);
      }
      assertThat(firstPrediction(file, data, nodes).getFloat(0, 0))
          .isBetween(prices[0] - 30, prices[0] + 30);
    }
  }

  private static Tensor firstPrediction(Path file, Dataset data, ItemSet nodes) {
    try (Model model = Model.open(file);
        Lease lease = Lease.open()) {
      FeatureStore rows = model.infer(data.graph(), data.features(), nodes, Device.cpu(), lease);
      return rows.read(FeatureKey.node(Model.OUTPUT), 0);
    }
  }

  @Test
  void aRecommenderFindsTheHeldOutLinksOfCliques() {
    // Each node is linked to the other nine of its ten.
    int[] sources = IntStream.range(0, 9 * NODES).map(edge -> edge / 9).toArray();
    int[] targets =
        IntStream.range(0, 9 * NODES)
            .map(edge -> edge / 90 * 10 + (edge / 9 + edge % 9 + 1) % 10)
            .toArray();
    Graph graph = Graph.builder().nodes("", NODES).edges("", sources, targets).build();
    ItemSet train = links(sources, targets, edge -> edge % 9 > 0 && edge % 9 < 4);
    ItemSet test = links(sources, targets, edge -> edge % 9 == 0);
    try (Dataset data =
        Dataset.builder("cliques", graph)
            .task(TaskSpec.of("links"), train, links(sources, targets, _ -> false), test)
            .build()) {
      // Chance is 0.05.
      assertThat(recall(data.graph(), data.features(), data.task())).isGreaterThan(0.5);
    }
  }

  private static ItemSet links(int[] sources, int[] targets, IntPredicate wanted) {
    int[] ends =
        IntStream.range(0, sources.length)
            .filter(wanted)
            .flatMap(edge -> IntStream.of(sources[edge], targets[edge]))
            .toArray();
    return ItemSet.builder()
        .add("", Map.of("seeds", Tensor.of(ends).reshape(ends.length / 2, 2)))
        .build();
  }

  private static double recall(Graph graph, FeatureStore features, Task task) {
    try (Model model =
        Model.builder(graph, features, new Objective.Links()).decoder(Decoder.DOT).build()) {
      Stage<SeedBatch, MiniBatch> loader =
          Stages.sampleNegatives(graph, Negatives.uniform(1))
              .then(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
              .then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(5, 5, 5)))
              .then(Stages.fetchFeatures(features, model.inputs()));
      Trainer.of(model, Items.of(task.train()).shuffle(0).batches(256), loader).epochs(20).fit();
      return model.retrieve(graph, features, task.test(), 10).recall();
    }
  }
}
