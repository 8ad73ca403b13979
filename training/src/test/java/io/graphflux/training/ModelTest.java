package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.items.ItemSet;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ModelTest {
  private static float[] inferred(Exercise exercise, Model model) {
    String type = exercise.items().types().getFirst();
    try (Lease lease = Lease.open()) {
      return model
          .infer(exercise.graph(), exercise.features(), Device.cpu(), lease)
          .read(
              FeatureKey.node(type, Model.OUTPUT),
              exercise.items().column(type, "seeds").toIntArray())
          .toFloatArray();
    }
  }

  private static float[] predicted(Exercise exercise, Model model) {
    return Pipelines.first(
        exercise.whole(model),
        batch -> model.predict(batch).values().iterator().next().toFloatArray());
  }

  @ParameterizedTest
  @EnumSource(Architecture.class)
  void layerwiseInferenceEqualsAFullNeighbourBatchAndLeavesTheFeatures(Architecture architecture) {
    Exercise exercise = Exercise.classes();
    int[] nodes = IntStream.range(0, 60).toArray();
    float[] features = exercise.features().read(FeatureKey.node("feat"), nodes).toFloatArray();
    try (LeakCheck _ = LeakCheck.start();
        Model model = exercise.builder().architecture(architecture).hidden(16).build()) {
      exercise.trainer(model).epochs(1).fit();
      assertThat(inferred(exercise, model))
          .containsExactly(predicted(exercise, model), within(1e-5f));
    }
    assertThat(exercise.features().read(FeatureKey.node("feat"), nodes).toFloatArray())
        .isEqualTo(features);
  }

  @ParameterizedTest
  @EnumSource(Architecture.class)
  void theEmbeddingsOfABatchAreThoseOfTheWholeGraph(Architecture architecture) {
    Exercise exercise = Exercise.classes();
    try (Model model = exercise.builder().architecture(architecture).hidden(16).build();
        Lease lease = Lease.open()) {
      Tensor whole =
          model
              .embed(exercise.graph(), exercise.features(), Device.cpu(), lease)
              .read(FeatureKey.node(Model.OUTPUT), exercise.items().column("seeds").toIntArray());
      float[] sampled =
          Pipelines.first(
              exercise.whole(model), batch -> model.embed(batch).get("").toFloatArray());
      assertThat(sampled).containsExactly(whole.toFloatArray(), within(1e-5f));
    }
  }

  @Test
  void layerwiseInferenceHandlesTypesEmbeddingsAndManyBatches() {
    Exercise large =
        new Exercise(
            TinyGraphs.random(9000, 20_000, 1),
            FeatureStore.empty(),
            new Objective.Classes(3),
            ItemSet.of(0, 4095, 4096, 8999));
    for (Exercise exercise : List.of(Exercise.labels(), large)) {
      try (Model model = exercise.builder().build()) {
        assertThat(inferred(exercise, model)).isEqualTo(predicted(exercise, model));
      }
    }
  }

  @Test
  void aLayerIsTheStatedFormula() {
    FeatureStore features = FeatureStore.of("feat", new float[][] {{0}, {1}, {-3}, {2}, {0}});
    Exercise exercise =
        new Exercise(TinyGraphs.star(), features, new Objective.Classes(1), ItemSet.of(3));
    try (Model model = exercise.builder().layers(1).hidden(1).build()) {
      model.parameters().all().forEach(parameter -> parameter.values().setFloat(0, 0, 1));
      // gelu(mean(gelu(1), gelu(2), gelu(-2)) + 2 + 1) + 1
      assertThat(inferred(exercise, model)[0]).isCloseTo(4.916605f, within(1e-5f));
    }
  }

  @Test
  void aStepChangesOnlyTheEmbeddingsOfItsInputNodes() {
    ItemSet items =
        ItemSet.builder()
            .add("", Map.of("seeds", Tensor.of(3, 3), "labels", Tensor.of(1, 1)))
            .build();
    Exercise exercise =
        new Exercise(TinyGraphs.star(), FeatureStore.empty(), new Objective.Classes(2), items);
    FeatureKey key = FeatureKey.node(Model.EMBEDDING);
    try (Model model = exercise.builder().dropout(0).build()) {
      float[] before = model.learnedInputs().read(key, 3, 4).toFloatArray();
      exercise.trainer(model).epochs(1).fit();
      float[] after = model.learnedInputs().read(key, 3, 4).toFloatArray();
      for (int i = 0; i < 10; i++) {
        // Adam's first step is the learning rate, also for a node that is listed twice.
        assertThat(Math.abs(after[i] - before[i]))
            .isCloseTo(i < 5 ? 0.01f : 0, within(i < 5 ? 1e-4f : 0));
      }
    }
  }

  @Test
  void earlyStoppingPutsTheBestWeightsBack() {
    Exercise exercise = Exercise.links();
    Iterator<Double> metrics = List.of(0.0, 0.0, 0.0, 0.5, 0.7, 0.7, 0.6, 0.9).iterator();
    List<String> hashes = new ArrayList<>();
    try (Model model = exercise.builder().build()) {
      Trainer.Result result =
          exercise
              .trainer(model)
              .validation(metrics::next)
              .patience(2)
              .onEpoch(_ -> hashes.add(model.weightsSha256()))
              .fit();
      assertThat(result).isEqualTo(new Trainer.Result(7, 5, 0.7));
      assertThat(hashes).doesNotHaveDuplicates();
      assertThat(model.weightsSha256()).isEqualTo(hashes.get(4));
    }
  }

  @Test
  void aBatchThatDoesNotSuitTheModelIsRefusedAndNothingLeaks() {
    Exercise exercise = Exercise.classes();
    Exercise narrow =
        new Exercise(
            exercise.graph(),
            TinyGraphs.features(exercise.graph()),
            exercise.objective(),
            exercise.items());
    Exercise bare =
        new Exercise(exercise.graph(), exercise.features(), exercise.objective(), ItemSet.of(1));
    try (LeakCheck _ = LeakCheck.start();
        Model deeper = exercise.builder().layers(3).build();
        Model linking =
            Model.builder(exercise.graph(), exercise.features(), new Objective.Links())
                .layers(2)
                .build();
        Model model = exercise.builder().build()) {
      String before = model.weightsSha256();
      assertThatThrownBy(exercise.trainer(deeper)::fit)
          .hasMessageContaining("2 blocks but the model has 3 layers");
      assertThatThrownBy(exercise.trainer(linking)::fit)
          .hasMessageContaining("the seeds are nodes");
      assertThatThrownBy(narrow.trainer(model)::fit)
          .hasMessageContaining("rows of 131 numbers, not 2");
      assertThatThrownBy(bare.trainer(model)::fit).hasMessageContaining("no column \"labels\"");
      assertThat(model.weightsSha256()).isEqualTo(before);
    }
  }

  @Test
  void aClosedModelThrows() {
    Model model = Exercise.classes().builder().build();
    model.close();
    assertThatThrownBy(model::weightsSha256).hasMessageContaining("this model is closed");
  }
}
