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
import org.junit.jupiter.api.Test;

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
  void aNodeThatMustHaveALabelGetsItsLikeliest() {
    for (boolean atLeastOne : new boolean[] {false, true}) {
      Scores scores = Scores.of(new Objective.Labels(2, atLeastOne));
      scores.add("", Tensor.ofFloats(-3, -1).reshape(1, 2), Tensor.of(0, 1).reshape(1, 2));
      assertThat(scores.microF1()).isEqualTo(atLeastOne ? 1 : 0);
    }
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

  @Test
  void sampledNegativesOfDifferentBatchesDoNotMix() {
    Exercise exercise = Exercise.links();
    Tensor pairs = exercise.items().column("user:likes:item", "seeds");
    Items links = Items.of(Pipelines.links("user:likes:item", pairs.toIntArray())).batches(2);
    try (Model model = exercise.builder().build()) {
      Scores scores =
          model.evaluate(
              links
                  .epoch(0)
                  .transform(Stages.sampleNegatives(exercise.graph(), Negatives.uniform(1)))
                  .transform(exercise.loader(model, 2)));
      assertThat(scores.hitsAt(2)).isEqualTo(1);
    }
  }

  @Test
  void nothingToMeasureIsNaN() {
    Scores scores = Scores.of(new Objective.Links());
    assertThat(List.of(scores.accuracy(), scores.microF1(), scores.rocAuc(), scores.mrr()))
        .allMatch(value -> value.isNaN());
  }
}
