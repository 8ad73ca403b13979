package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.items.Items;
import io.graphflux.sampling.Negatives;
import io.graphflux.stages.Stages;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScoresTest {
  @Test
  void accuracyLeavesOutUnknownLabels() {
    Scores scores = Scores.of(new Objective.Classes(3));
    scores.add("", Tensor.ofFloats(1, 2, 0, 5, 1, 1, 0, 0, 1).reshape(3, 3), Tensor.of(1, 2, -1));
    assertThat(scores.accuracy()).isEqualTo(0.5);
    assertThat(scores.microF1()).isEqualTo(0.5);
    assertThatThrownBy(scores::rocAuc).hasMessageContaining("two classes, not 3");
  }

  @Test
  void microF1CountsEveryDecision() {
    Scores scores = Scores.of(new Objective.Labels(3));
    scores.add(
        "",
        Tensor.ofFloats(1, -1, 1, 2, -2, -1).reshape(2, 3),
        Tensor.of(1, 1, 0, 1, 0, 0).reshape(2, 3));
    assertThat(scores.microF1()).isEqualTo(4.0 / 6);
    assertThat(scores.accuracy()).isEqualTo(0.5);
    assertThat(scores.rocAuc()).isEqualTo(1);
  }

  @Test
  void aucIsTheShareOfPairsInOrderWithTiesAsHalf() {
    SplittableRandom random = new SplittableRandom(3);
    int[] values = random.ints(200, -5, 5).toArray();
    int[] labels = random.ints(200, 0, 2).toArray();
    double pairs = 0;
    double inOrder = 0;
    for (int i = 0; i < 200; i++) {
      for (int j = 0; j < 200; j++) {
        pairs += labels[i] > labels[j] ? 1 : 0;
        inOrder += labels[i] > labels[j] ? (Integer.signum(values[i] - values[j]) + 1) / 2.0 : 0;
      }
    }
    Scores scores = Scores.of(new Objective.Links());
    scores.add("", Tensor.of(values), Tensor.of(labels));
    assertThat(scores.rocAuc()).isEqualTo(inOrder / pairs);
  }

  @Test
  void aLinkRanksAmongItsOwnNegativesAcrossBatches() {
    Scores scores = Scores.of(new Objective.Links());
    scores.addRanked("a", Tensor.ofFloats(1, 0, 0.5f), Tensor.of(1, 1, 0), Tensor.of(0, 1, 0));
    scores.addRanked("a", Tensor.ofFloats(-0f, 3, -1), Tensor.of(0, 0, 0), Tensor.of(1, 1, 0));
    scores.add("b", Tensor.ofFloats(-2, -1, -3), Tensor.of(1, 0, 0));
    // The ranks are 1, 2.5 and 2.
    assertThat(scores.mrr()).isCloseTo((1 + 0.4 + 0.5) / 3, within(1e-12));
    assertThat(scores.hitsAt(2)).isEqualTo(2.0 / 3);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void sampledNegativesOfDifferentBatchesDoNotMix(int negatives) {
    Exercise exercise = Exercise.links();
    Tensor pairs = exercise.items().column("user:likes:item", "seeds");
    Items links = Items.of(Pipelines.links("user:likes:item", pairs.toIntArray())).batches(2);
    try (Model model = exercise.builder().build()) {
      Scores scores =
          model.evaluate(
              links
                  .epoch(0)
                  .transform(Stages.sampleNegatives(exercise.graph(), Negatives.uniform(negatives)))
                  .transform(exercise.loader(model, 2)));
      // With one each, the 24 links share them all.
      assertThat(scores.negativesPerRank()).isEqualTo(negatives == 1 ? 24 : negatives);
      assertThat(scores.rankedCount()).isEqualTo(24);
    }
  }

  /** Small whole numbers with many ties, by a formula that is as easy in Python. */
  private static Tensor numbers(int rows, int columns, int factor, int bound, int shift) {
    return Tensor.of(
            IntStream.range(0, rows * columns)
                .map(i -> (i * i * factor + i * 31 + factor) % 1009 % bound + shift)
                .toArray())
        .reshape(rows, columns);
  }

  private static Scores scores(Objective objective, Tensor logits, Tensor labels) {
    Scores scores = Scores.of(objective);
    scores.add("", logits, labels);
    return scores;
  }

  /** The values are those of scikit-learn 1.9.1, and for the AUC of labels, of OGB 1.3.6. */
  @Test
  void nodeMetricsEqualScikitLearns() {
    Scores classes =
        scores(new Objective.Classes(3), numbers(200, 3, 7, 9, -4), numbers(200, 1, 11, 3, 0));
    Scores two =
        scores(new Objective.Classes(2), numbers(200, 2, 7, 9, -4), numbers(200, 1, 11, 2, 0));
    Tensor flags = numbers(200, 3, 11, 2, 0);
    IntStream.range(0, 200).forEach(row -> flags.setLong(row, 2, 0));
    Scores labels = scores(new Objective.Labels(3), numbers(200, 3, 7, 9, -4), flags);

    assertThat(
            new double[] {
              classes.accuracy(),
              classes.microF1(),
              two.rocAuc(),
              labels.accuracy(),
              labels.microF1(),
              labels.rocAuc()
            })
        .containsExactly(
            new double[] {0.295, 0.295, 0.50605, 0.135, 0.37636761487964987, 0.4772529837118327},
            within(1e-12));
  }

  /**
   * The values are those of OGB 1.3.6: ogbl-citation2's evaluator, and for shared negatives also
   * ogbl-ddi's.
   */
  @Test
  void rankingMetricsEqualOgbsTiesIncluded() {
    Tensor positives = numbers(40, 1, 5, 12, 2);
    Tensor negatives = numbers(2400, 1, 13, 12, 0);
    Tensor ones = numbers(40, 1, 0, 1, 1);
    Tensor zeros = numbers(2400, 1, 0, 1, 0);
    Scores own = Scores.of(new Objective.Links());
    own.addRanked("", positives, ones, Tensor.of(IntStream.range(0, 40).toArray()));
    own.addRanked(
        "", negatives, zeros, Tensor.of(IntStream.range(0, 2400).map(i -> i / 60).toArray()));
    Scores shared = scores(new Objective.Links(), positives, ones);
    shared.add("", negatives, zeros);

    assertThat(new double[] {own.hitsAt(1), own.hitsAt(3), own.hitsAt(10), own.mrr(), own.rocAuc()})
        .containsExactly(
            new double[] {0.225, 0.275, 0.375, 0.289603010378778, 0.7159739583333333},
            within(1e-7));
    assertThat(
            new double[] {shared.hitsAt(20), shared.hitsAt(300), shared.hitsAt(500), shared.mrr()})
        .containsExactly(new double[] {0.225, 0.325, 0.4, 0.22690331011108356}, within(1e-7));
  }

  @Test
  void aTieWithTheKthSharedNegativeIsAMiss() {
    Scores scores = scores(new Objective.Links(), Tensor.of(5, 5, 5, 0), Tensor.of(1, 0, 0, 0));
    assertThat(List.of(scores.hitsAt(2), scores.hitsAt(3), scores.mrr()))
        .containsExactly(0.0, 1.0, 0.5);
  }

  @Test
  void aRankThatCouldNotBeMissedIsNotCounted() {
    Scores alone = scores(new Objective.Links(), Tensor.of(1), Tensor.of(1));
    Scores few = scores(new Objective.Links(), Tensor.of(1, 2, 3), Tensor.of(1, 0, 0));
    assertThat(List.of(alone.hitsAt(10), alone.mrr(), few.hitsAt(3)))
        .allMatch(value -> value.isNaN());
  }

  @Test
  void whatIsNoPredictionOrNoLabelIsRefused() {
    assertThatThrownBy(
            () ->
                scores(
                    new Objective.Classes(2),
                    Tensor.ofRows(new float[] {Float.NaN, 0}),
                    Tensor.of(0)))
        .hasMessageContaining("row 0 is NaN");
    assertThatThrownBy(() -> scores(new Objective.Links(), Tensor.of(1), Tensor.of(5)))
        .hasMessageContaining("a label is 5.0");
  }

  @Test
  void nothingToMeasureIsNaN() {
    Scores scores = Scores.of(new Objective.Links());
    assertThat(List.of(scores.accuracy(), scores.microF1(), scores.rocAuc(), scores.mrr()))
        .allMatch(value -> value.isNaN());
  }
}
