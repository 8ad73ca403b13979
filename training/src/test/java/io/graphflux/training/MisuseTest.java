package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HandMade;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Uses of a model or a checkpoint that would give a wrong number, and are refused. */
class MisuseTest {
  private final Exercise exercise = Exercise.classes();

  @TempDir Path folder;

  private Trainer.Result fit(
      Model.Builder builder, Items items, Stage<SeedBatch, MiniBatch> loader) {
    try (Model model = builder.build()) {
      return Trainer.of(model, items, loader).epochs(1).checkpoints(folder, 100).fit();
    }
  }

  private Stage<SeedBatch, MiniBatch> loader(Graph graph, int fanout, Sampler sampler) {
    return Stages.sampleNeighbors(graph, Fanouts.fromSeeds(fanout, fanout), sampler)
        .then(Stages.fetchFeatures(exercise.features(), "feat"));
  }

  @ParameterizedTest
  @CsvSource({
    "labels, training items",
    "shuffle, batches",
    "fanouts, stages",
    "sampler, stages",
    "graph, edges",
    "own stage, contents of the first batch"
  })
  void aSweepCannotGetTheFirstRunsResultAgain(String changed, String named) {
    Stage<SeedBatch, MiniBatch> same = loader(exercise.graph(), 50, Sampler.uniform());
    Trainer.Result first = fit(exercise.builder(), exercise.shuffled(), same);
    Graph graph = changed.equals("graph") ? TinyGraphs.random(60, 200, 2) : exercise.graph();
    Items items =
        switch (changed) {
          case "labels" ->
              Items.of(exercise.items().withColumn("labels", Tensor.of(new int[24])))
                  .shuffle(7)
                  .batches(5);
          case "shuffle" -> exercise.shuffled().shuffle(8);
          default -> exercise.shuffled();
        };
    Stage<SeedBatch, MiniBatch> loader =
        loader(
                graph,
                changed.equals("fanouts") ? 60 : 50,
                changed.equals("sampler") ? Sampler.labor() : Sampler.uniform())
            .then(
                Stage.of(
                    "noise",
                    batch -> {
                      if (changed.equals("own stage")) {
                        batch.nodeFeature("feat").setFloat(0, 0, 9);
                      }
                      return batch;
                    }));
    Model.Builder builder =
        new Exercise(graph, exercise.features(), exercise.objective(), exercise.items()).builder();

    assertThatThrownBy(() -> fit(builder, items, loader)).hasMessageContaining("other " + named);
    assertThat(fit(exercise.builder(), exercise.shuffled(), same.then(Stages.prefetch(2))))
        .isEqualTo(first);
  }

  private Trainer.Result fit(int epochs, DoubleSupplier validation) {
    try (Model model = exercise.builder().build()) {
      return exercise
          .trainer(model)
          .epochs(epochs)
          .validation(validation)
          .checkpoints(folder, 100)
          .fit();
    }
  }

  @Test
  void anotherValidationIsRefusedButANoisyOneGoesOn() {
    Trainer.Result first = fit(1, () -> 0.5);

    assertThat(fit(1, () -> 0.5)).isEqualTo(first);
    assertThatThrownBy(() -> fit(1, () -> 0.7)).hasMessageContaining("another validation");
    assertThat(fit(2, new SplittableRandom(1)::nextDouble).epochs()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource(Architecture.class)
  void bestWeightsLoadOnlyIntoTheSameNetwork(Architecture architecture) {
    Stage<SeedBatch, MiniBatch> loader =
        Stages.sampleNeighbors(exercise.graph(), Fanouts.fromSeeds(2, 2, 2))
            .then(Stages.fetchFeatures(exercise.features(), "feat"));
    fit(
        exercise.builder().architecture(architecture).hidden(8).layers(3),
        exercise.shuffled(),
        loader);

    try (Model shallow = exercise.builder().architecture(architecture).hidden(8).build();
        Model multilabel =
            Model.builder(exercise.graph(), exercise.features(), new Objective.Labels(3))
                .architecture(architecture)
                .hidden(8)
                .build()) {
      assertThatThrownBy(() -> shallow.loadBest(folder))
          .hasMessageContaining("other layers (3 of " + architecture + ", not 2");
      assertThatThrownBy(() -> multilabel.loadBest(folder))
          .hasMessageContaining("3 classes, not 3 labels");
    }
  }

  @Test
  void aCheckpointOfTheFirstReleaseHasItsLayersCheckedToo() throws IOException {
    Files.copy(
        Path.of("src/test/resources/formats/trainer-v1.gfx"),
        folder.resolve("checkpoint-0000000001.gfx"));
    try (Model model = Exercise.links().builder().layers(1).build()) {
      assertThatThrownBy(() -> model.loadBest(folder))
          .hasMessageContaining("trained with layers 2, not 1");
    }
  }

  @Test
  void replicasCannotLearnEmbeddings() {
    assertThatThrownBy(Exercise.links().builder().replicated(_ -> {})::build)
        .hasMessageContaining("not shared between workers");
  }

  @Test
  void quantitiesAreNoLabels() {
    ItemSet prices = ItemSet.of(0, 1).withColumn("labels", Tensor.ofFloats(99.5f, 101));
    Exercise regression =
        new Exercise(exercise.graph(), exercise.features(), new Objective.Labels(1), prices);
    try (Model model = regression.builder().build()) {
      assertThatThrownBy(regression.trainer(model).epochs(2)::fit)
          .hasMessageContaining("give 1 for yes and 0 for no");
    }
  }

  @Test
  void divergenceInMidEpochLeavesTheGoodCheckpoints() {
    Stage<SeedBatch, MiniBatch> loader =
        loader(exercise.graph(), 2, Sampler.uniform())
            .then(
                Stage.of(
                    "spoil",
                    batch -> {
                      if (batch.position().step() == 6) {
                        batch.nodeFeature("feat").setFloat(0, 0, Float.NaN);
                      }
                      return batch;
                    }));
    try (Model model = exercise.builder().build()) {
      assertThatThrownBy(Trainer.of(model, exercise.shuffled(), loader).checkpoints(folder, 1)::fit)
          .hasMessageContaining("epoch 2");
    }
    try (Model model = exercise.builder().build()) {
      assertThat(
              Trainer.of(model, exercise.shuffled(), loader(exercise.graph(), 2, Sampler.uniform()))
                  .epochs(2)
                  .checkpoints(folder, 1)
                  .fit()
                  .epochs())
          .isEqualTo(2);
    }
  }

  @Test
  void aModelOfThePastIsNotRunOverAllTimes() {
    Graph graph =
        Graph.builder()
            .nodes("", 60)
            .edges("", new int[] {1}, new int[] {0})
            .edgeAttribute("", "timestamp", Tensor.of(5))
            .build();
    Exercise timed =
        new Exercise(
            graph,
            exercise.features(),
            exercise.objective(),
            exercise.items().withColumn("timestamp", Tensor.of(new int[24])));
    fit(timed.builder(), timed.shuffled(), loader(graph, 2, Sampler.uniform()));

    try (Model model = timed.builder().build();
        Lease lease = Lease.open()) {
      model.loadBest(folder);
      assertThatThrownBy(() -> model.infer(graph, timed.features(), Device.cpu(), lease))
          .hasMessageContaining("would see later edges");
      assertThatThrownBy(() -> model.evaluate(exercise.whole(model)))
          .hasMessageContaining("these seeds see all times");
      assertThat(model.evaluate(timed.whole(model)).accuracy()).isBetween(0.0, 1.0);
    }
  }

  @Test
  void inferenceDoesNotSeeHeldOutLinks() {
    List<float[]> rows = new ArrayList<>();
    for (boolean inGraph : new boolean[] {false, true}) {
      HandMade links =
          new HandMade()
              .nodes("", 3)
              .edge("", 0, 1)
              .item(HandMade.TRAIN, "", 0, 1)
              .item(HandMade.TEST, "", 1, 2);
      try (Dataset data =
              Dataset.open(
                  (inGraph ? links.edge("", 1, 2).edge("", 2, 1) : links)
                      .writeTo(folder.resolve("d" + inGraph)));
          Model model =
              Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                  .hidden(4)
                  .build();
          Lease lease = Lease.open()) {
        rows.add(
            model
                .embed(data.graph(), data.features(), Device.cpu(), lease)
                .read(FeatureKey.node(Model.OUTPUT), 0, 1, 2)
                .toFloatArray());
      }
    }
    assertThat(rows.getLast()).isEqualTo(rows.getFirst());
  }

  @Test
  void aModelThatIsTooBigNamesTheCause() {
    Graph.Builder many = Graph.builder().nodes("n", 1);
    IntStream.range(0, 1000).forEach(i -> many.edges("n:r" + i + ":n", new int[0], new int[0]));
    FeatureStore wide = FeatureStore.of("feat", new float[5][2_000_000]);

    assertThatThrownBy(
            Model.builder(many.build(), FeatureStore.empty(), new Objective.Links()).hidden(1 << 14)
                ::build)
        .isInstanceOf(OutOfDeviceMemoryException.class)
        .hasMessageContaining("1000 edge types")
        .hasMessageNotContaining("batch size");
    assertThatThrownBy(Model.builder(TinyGraphs.star(), wide, new Objective.Links())::build)
        .hasMessageContaining("2000000 input columns");
  }
}
