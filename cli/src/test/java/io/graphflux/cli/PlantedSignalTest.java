package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** No model gains from a signal that it may not see, and each learns one that it may. */
class PlantedSignalTest {
  private static final int EPOCHS = 6;
  private static final int BATCH = 20;

  @TempDir Path folder;

  static Stream<Arguments> everyModelTaskAndSplit() {
    List<Arguments> cases = new ArrayList<>();
    for (PlantedSignal.Kind kind : PlantedSignal.Kind.values()) {
      for (PlantedSignal.Split split : PlantedSignal.Split.values()) {
        for (PlantedSignal.Place place : PlantedSignal.Place.values()) {
          for (Architecture model : Architecture.values()) {
            PlantedSignal data = new PlantedSignal(kind, split, place, cases.size());
            if (data.isPossible()
                && (model == Architecture.SAGE || kind != PlantedSignal.Kind.TYPED_LINKS)) {
              cases.add(Arguments.of(data, model));
            }
          }
        }
      }
    }
    return cases.stream();
  }

  @ParameterizedTest
  @MethodSource("everyModelTaskAndSplit")
  void theScoreIsChanceUnlessTheSignalIsInSight(PlantedSignal data, Architecture model) {
    data.writeTo(folder);
    double[] scores = {fromJava(model), fromTheCommand(model)};

    // Chance has a standard deviation of at most 0.034 on these 300 items.
    assertThat(DoubleStream.of(scores))
        .as("%s with %s, from Java and from the command", data, model)
        .allMatch(
            auc ->
                data.place() == PlantedSignal.Place.VISIBLE
                    ? auc > 0.9
                    : Math.abs(auc - 0.5) < 0.12);
  }

  private double fromTheCommand(Architecture model) {
    String flags =
        "--fanout 3,3 --batch-size %d --epochs %d --lr 0.02 --threads 1 --num-workers 0 --model %s"
            .formatted(BATCH, EPOCHS, model);
    return TrainCommandTest.train(folder, flags).lines().getLast().get("test_auc").getAsDouble();
  }

  /** The manual's pipeline, which says nothing of times or of held-out links. */
  private double fromJava(Architecture architecture) {
    try (Dataset data = Dataset.open(folder);
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .architecture(architecture)
                .layers(2)
                .hidden(16)
                .dropout(0.1)
                .learningRate(0.02)
                .threads(1)
                .build()) {
      Task task = data.task();
      Stage<SeedBatch, SeedBatch> links =
          task.isLink()
              ? Stages.excludeSeedEdges(data.graph(), ReverseEdges.sameType())
              : seeds -> seeds;
      Stage<SeedBatch, MiniBatch> loader =
          links
              .then(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3)))
              .then(Stages.fetchFeatures(data.features(), model.inputs()));
      Trainer.of(model, Items.of(task.train()).shuffle(1).batches(BATCH), loader)
          .epochs(EPOCHS)
          .fit();
      // Shuffled, so that a batch's own exclusion does not hide the other held-out links.
      return model
          .evaluate(Items.of(task.test()).shuffle(2).batches(BATCH).epoch(0).transform(loader))
          .rocAuc();
    }
  }
}
