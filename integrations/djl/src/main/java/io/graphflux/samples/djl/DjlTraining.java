package io.graphflux.samples.djl;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.training.Trainer;
import java.io.PrintStream;

/** Node classification with a {@link DjlModel} under GraphFlux's trainer. */
final class DjlTraining {
  /** The accuracies at the epoch that was best on the validation set. */
  record Result(int epoch, double validation, double test) {}

  private static final Fanouts SAMPLED = Fanouts.fromSeeds(10, 10, 10);
  private static final Fanouts EXACT = Fanouts.fromSeeds(Fanouts.ALL, Fanouts.ALL, Fanouts.ALL);
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  private final Graph graph;
  private final Task task;
  private final FeatureStore features;

  DjlTraining(Dataset data) {
    graph = data.graph();
    task = data.task();
    if (task.isLink()
        || task.isMultilabel()
        || task.classCount() == 0
        || task.validation().size() == 0
        || task.test().size() == 0) {
      throw new IllegalArgumentException(
          "this sample classifies nodes, but the first task of \"%s\" is not such a task with validation and test sets; use another data set"
              .formatted(data.name()));
    }
    features = FeatureStore.empty().with(FEAT, Float32Feature.of(data.features().get(FEAT)));
  }

  Result run(int epochs, int seed, PrintStream log) {
    try (DjlModel model = model(seed)) {
      Trainer.Result best =
          Trainer.of(model, Items.of(task.train()).shuffle(seed), loader(SAMPLED))
              .validation(() -> accuracy(model, task.validation()))
              .epochs(epochs)
              .patience(epochs)
              .progress(log)
              .fit();
      return new Result(best.bestEpoch(), best.validationMetric(), accuracy(model, task.test()));
    }
  }

  DjlModel model(int seed) {
    return new DjlModel(features.get(FEAT).columns(), task.classCount(), SAMPLED.layers(), seed);
  }

  Stage<SeedBatch, MiniBatch> loader(Fanouts fanouts) {
    return Stages.sampleNeighbors(graph, fanouts, Sampler.uniform().frontierOnly())
        .then(Stages.fetchFeatures(features, "feat"))
        .then(Stages.prefetch(2));
  }

  private double accuracy(DjlModel model, ItemSet nodes) {
    return model.accuracy(Items.of(nodes).epoch(0).transform(loader(EXACT)));
  }
}
