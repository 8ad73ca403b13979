package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.math.Matrices;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Batches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Edge features, weights, quantities and pooling. */
class JobsTest {
  static double crossEntropy(Tensor logits, Tensor labels, int row) {
    double sum =
        IntStream.range(0, logits.columns())
            .mapToDouble(column -> Math.exp(logits.getFloat(row, column)))
            .sum();
    return Math.log(sum) - logits.getFloat(row, (int) labels.getLong(row, 0));
  }

  private static float[] outputs(FeatureStore rows, String type) {
    return rows.get(FeatureKey.node(type, Model.OUTPUT)).asTensor().orElseThrow().toFloatArray();
  }

  @Test
  void classWeightsAndAColumnOfWeightsGiveAWeightedMean() {
    Exercise plain = Exercise.classes();
    float[] own = new float[24];
    IntStream.range(0, 24).forEach(row -> own[row] = row % 4);
    double[] ofClass = {1, 5, 0.5};
    Exercise weighted =
        new Exercise(
            plain.graph(),
            plain.features(),
            plain.objective(),
            plain.items().withColumn("loss_weight", Tensor.ofFloats(own)));
    try (Model model = weighted.builder().classWeights(ofClass).build();
        Batches<MiniBatch> batches = Batches.of(weighted.whole(model))) {
      MiniBatch batch = batches.iterator().next();
      Trainable.Step step = model.step(batch);
      double sum = 0;
      double all = 0;
      for (int row = 0; row < 24; row++) {
        double weight = own[row] * ofClass[(int) batch.labels().getLong(row, 0)];
        sum += weight * crossEntropy(step.outputs().get(""), batch.labels(), row);
        all += weight;
      }
      assertThat(step.lossValue()).isCloseTo(sum / all, within(1e-5));
    }
  }

  @Test
  void balancedWeightsAreScikitLearns() {
    ItemSet classes = ItemSet.range(7).withColumn("labels", Tensor.of(0, 0, 0, 0, 2, 2, -1));
    ItemSet labels =
        ItemSet.range(4).withColumn("labels", Tensor.of(1, 0, 0, 0, 0, 0, 0, 0).reshape(4, 2));

    assertThat(ClassWeights.balanced(new Objective.Classes(3), classes))
        .containsExactly(0.75, 1, 1.5);
    assertThat(ClassWeights.balanced(new Objective.Labels(2), labels)).containsExactly(3, 1);
  }

  @Test
  void settingsThatWouldBeIgnoredAreRefused() {
    Exercise classes = Exercise.classes();
    assertThatThrownBy(() -> classes.builder().classWeights(1, 2))
        .hasMessageContaining("give 3 finite numbers");
    assertThatThrownBy(() -> Exercise.quantities().builder().classWeights(1, 2))
        .hasMessageContaining("no classes");
    assertThatThrownBy(() -> classes.builder().decoder(Decoder.DOT))
        .hasMessageContaining("scores links");
    assertThatThrownBy(classes.builder().edgeFeature("amount")::build)
        .hasMessageContaining("no edge type has the feature \"amount\"");
    assertThatThrownBy(
            Exercise.graphs().builder().architecture(Architecture.GCN).edgeFeature("feat")::build)
        .hasMessageContaining("gcn reads no edge features");
    assertThatThrownBy(
            Model.builder(classes.graph(), FeatureStore.empty(), Exercise.graphs().objective())
                    .embeddingWidth(4)
                ::build)
        .hasMessageContaining("use an embedding width of 0");
  }

  @Test
  void inferenceReadsEdgeFeaturesAsABatchOfAllNeighboursDoes() {
    Exercise prices = Exercise.quantities();
    try (Model model = prices.builder().build();
        Lease lease = Lease.open();
        Batches<MiniBatch> batches = Batches.of(prices.whole(model))) {
      prices.trainer(model).epochs(2).fit();
      float[] batch = model.predict(batches.iterator().next()).get("item").toFloatArray();
      FeatureStore other =
          prices
              .features()
              .with(
                  FeatureKey.edge("user:likes:item", "feat"),
                  Feature.of(Matrices.random(20, 3, 99)));

      assertThat(
              outputs(
                  model.infer(
                      prices.graph(), prices.features(), prices.items(), Device.cpu(), lease),
                  "item"))
          .isEqualTo(batch);
      assertThat(
              outputs(
                  model.infer(prices.graph(), other, prices.items(), Device.cpu(), lease), "item"))
          .isNotEqualTo(batch);
    }
  }

  @Test
  void theUnitsOfQuantitiesAndOfEdgeFeaturesDoNotMatter() {
    Exercise small = Exercise.quantities();
    FeatureKey key = FeatureKey.edge("user:likes:item", "feat");
    Exercise large =
        new Exercise(
            small.graph(),
            small
                .features()
                .with(key, Feature.of(inCents(small.features().get(key).asTensor().orElseThrow()))),
            small.objective(),
            small.items().withColumn("labels", inCents(small.items().column("labels"))));

    assertThat(rmse(large)).isCloseTo(10_000 * rmse(small), within(20.0));
  }

  @Test
  void largeColumnsOfNodesAreStandardizedInBatchesInferenceAndFiles(@TempDir Path folder) {
    Exercise small = Exercise.classes();
    FeatureKey key = FeatureKey.node("feat");
    Tensor cents = inCents(small.features().get(key).asTensor().orElseThrow());
    List<float[]> logits = new ArrayList<>();
    for (Tensor rows : List.of(cents, inCents(cents))) {
      Exercise large =
          new Exercise(
              small.graph(),
              small.features().with(key, Feature.of(rows)),
              small.objective(),
              small.items());
      try (Model model = large.builder().build();
          Batches<MiniBatch> batches = Batches.of(large.whole(model))) {
        logits.add(model.predict(batches.iterator().next()).get("").toFloatArray());
        model.saveTo(folder.resolve("model"));
      }
      try (Model model = Model.open(folder.resolve("model"));
          Lease lease = Lease.open()) {
        assertThat(
                outputs(
                    model.infer(
                        large.graph(), large.features(), large.items(), Device.cpu(), lease),
                    ""))
            .isEqualTo(logits.getLast());
      }
    }
    assertThat(logits.getLast()).containsExactly(logits.getFirst(), within(1e-3f));
  }

  @Test
  void agesAreLargeAndAtomicNumbersAreNot() {
    assertThat(Standardizing.hasLargeColumns(Feature.of(Tensor.ofFloats(18, 25, 40)))).isTrue();
    assertThat(Standardizing.hasLargeColumns(Feature.of(Tensor.ofFloats(6, 6, 7, 8, 17))))
        .isFalse();
  }

  private static Tensor inCents(Tensor rows) {
    float[] values = rows.toFloatArray();
    IntStream.range(0, values.length).forEach(i -> values[i] = 10_000 * values[i] + 50_000);
    return Tensor.ofFloats(values).reshape(rows.rows(), rows.columns());
  }

  private static double rmse(Exercise exercise) {
    try (Model model = exercise.builder().build()) {
      exercise.trainer(model).epochs(3).fit();
      return model.evaluate(exercise.whole(model)).rmse();
    }
  }

  @Test
  void aGraphsRowDependsOnItsOwnNodesAloneAndAnEmptyOneHasZeros() {
    Exercise rings = Exercise.graphs();
    ItemSet some =
        ItemSet.builder()
            .add(
                "",
                Map.of(
                    "seeds",
                    Tensor.of(2, 9, 0),
                    "nodes",
                    Tensor.of(20, 30, 5, 5, 0, 10).reshape(3, 2)))
            .build();
    try (Model model = rings.builder().build();
        Lease lease = Lease.open()) {
      float[] all =
          outputs(
              model.infer(rings.graph(), rings.features(), rings.items(), Device.cpu(), lease), "");
      float[] own =
          outputs(model.infer(rings.graph(), rings.features(), some, Device.cpu(), lease), "");
      float[] rows =
          outputs(model.embed(rings.graph(), rings.features(), some, Device.cpu(), lease), "");

      assertThat(Arrays.copyOfRange(own, 0, 3)).isEqualTo(Arrays.copyOfRange(all, 6, 9));
      assertThat(Arrays.copyOfRange(own, 6, 9)).isEqualTo(Arrays.copyOfRange(all, 0, 3));
      assertThat(Arrays.copyOfRange(rows, 9, 18)).containsOnly(0);
      assertThatThrownBy(() -> model.infer(rings.graph(), rings.features(), Device.cpu(), lease))
          .hasMessageContaining("give the item set");
    }
  }

  @Test
  void aGraphsMissingLabelCountsForNothing() {
    Exercise rings = Exercise.graphs();
    float[] labels = new float[12];
    Arrays.fill(labels, Float.NaN);
    labels[3] = 1;
    Exercise sparse =
        new Exercise(
            rings.graph(),
            rings.features(),
            new Objective.Graphs(new Objective.Labels(2)),
            rings.items().withColumn("labels", Tensor.ofFloats(labels).reshape(6, 2)));
    try (Model model = sparse.builder().build();
        Batches<MiniBatch> batches = Batches.of(sparse.whole(model))) {
      Trainable.Step step = model.step(batches.iterator().next());
      assertThat(step.lossValue())
          .isCloseTo(Math.log1p(Math.exp(-step.outputs().get("").getFloat(1, 1))), within(1e-6));
    }
  }

  @Test
  void errorsAndAveragePrecisionAreScikitLearns() {
    Scores errors = Scores.of(new Objective.Quantities(1));
    errors.add("", Tensor.ofFloats(1, 5, 9), Tensor.ofFloats(2, 2, Float.NaN));
    assertThat(errors.rmse()).isEqualTo(Math.sqrt(5));
    assertThat(errors.mae()).isEqualTo(2);
    assertThatThrownBy(errors::accuracy).hasMessageContaining("use rmse or mae");

    // Precision is 1 at the first positive, and 2 in 4 at the second, which ties with a negative.
    Scores links = Scores.of(new Objective.Links());
    links.add("", Tensor.ofFloats(4, 3, 2, 2, 1), Tensor.ofFloats(1, 0, 1, 0, 0));
    assertThat(links.prAuc()).isEqualTo(0.75);

    for (int rare = 0; rare < 2; rare++) {
      Scores classes = Scores.of(new Objective.Classes(2));
      Tensor logits = Tensor.zeros(DataType.FLOAT32, 5, 2);
      for (int row = 0; row < 5; row++) {
        logits.setFloat(row, rare, new float[] {4, 3, 2, 2, 1}[row]);
      }
      classes.add("", logits, Tensor.of(rare, 1 - rare, rare, 1 - rare, 1 - rare));
      assertThat(classes.prAuc()).isEqualTo(0.75);
    }
  }
}
