package io.graphflux.samples;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureStore;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import reactor.core.publisher.Flux;

/** Trains GraphSAGE on a generated graph, first in a loop of your own and then under a trainer. */
public final class TrainingLoop {
  private TrainingLoop() {}

  public static void main(String[] args) {
    try (Dataset data = CommunityGraph.of(5_000).generate()) {
      System.out.println("own loop: " + ownLoop(data));
      System.out.println("trainer: " + withTrainer(data));
    }
  }

  /** The test accuracy after five epochs. */
  static double ownLoop(Dataset data) {
    Objective objective = Objective.of(data.task());
    Items train = Items.of(data.task().train()).shuffle(42).batches(128);
    try (Model model =
            Model.builder(data.graph(), data.features(), objective)
                .layers(2)
                .hidden(64)
                .learningRate(0.01)
                .build();
        Lease lease = Lease.open()) {
      for (int epoch = 0; epoch < 5; epoch++) {
        Flux<MiniBatch> pipeline =
            train
                .epoch(epoch)
                .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10)))
                .transform(Stages.fetchFeatures(data.features(), model.inputs()))
                .transform(Stages.prefetch(2));
        try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
          for (MiniBatch batch : batches) {
            model.step(batch);
          }
        }
        System.out.printf("epoch %d: loss %.3f%n", epoch + 1, model.takeLoss());
      }
      FeatureStore logits = model.infer(data.graph(), data.features(), Device.cpu(), lease);
      return Scores.of(objective, logits, data.task().test()).accuracy();
    }
  }

  /** The test accuracy of the best epoch's weights. */
  static double withTrainer(Dataset data) {
    Task task = data.task();
    try (Model model =
        Model.builder(data.graph(), data.features(), Objective.of(task))
            .layers(2)
            .hidden(64)
            .learningRate(0.01)
            .build()) {
      Stage<SeedBatch, MiniBatch> loader =
          Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10))
              .then(Stages.fetchFeatures(data.features(), model.inputs()));
      Flux<MiniBatch> validation = Items.of(task.validation()).epoch(0).transform(loader);
      Trainer.of(model, Items.of(task.train()).shuffle(42).batches(128), loader)
          .validation(() -> model.evaluate(validation).accuracy())
          .epochs(10)
          .patience(3)
          .fit();
      return model.evaluate(Items.of(task.test()).epoch(0).transform(loader)).accuracy();
    }
  }
}
