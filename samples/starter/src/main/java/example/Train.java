package example;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.nio.file.Path;
import java.util.Locale;
import reactor.core.publisher.Flux;

/** Trains GraphSAGE on noisy features, of the data set in the named folder or a generated one. */
public final class Train {
  private Train() {}

  public static void main(String[] args) {
    try (Dataset data =
            args.length > 0 ? Dataset.open(Path.of(args[0])) : CommunityGraph.of(3000).generate();
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .layers(2)
                .hidden(64)
                .learningRate(0.01)
                .build()) {
      Task task = data.task();
      Stage<SeedBatch, MiniBatch> loader =
          Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10))
              .then(Stages.fetchFeatures(data.features(), "feat"));
      Items train = Items.of(task.train()).shuffle(42).batches(128);
      for (int epoch = 0; epoch < 5; epoch++) {
        Flux<MiniBatch> pipeline =
            train
                .epoch(epoch)
                .transform(loader)
                .transform(Noise.on("feat", 0.1f))
                .transform(Stages.prefetch(2));
        try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
          for (MiniBatch batch : batches) {
            model.step(batch);
          }
        }
        System.out.printf(Locale.ROOT, "epoch %d: loss %.3f%n", epoch + 1, model.takeLoss());
      }
      double accuracy = model.evaluate(Items.of(task.test()).epoch(0).transform(loader)).accuracy();
      System.out.printf(Locale.ROOT, "test accuracy %.3f%n", accuracy);
    }
  }
}
