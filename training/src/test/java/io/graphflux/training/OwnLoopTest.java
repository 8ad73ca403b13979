package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.pipeline.Batches;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a loop of the user's own, or a listener, can see and do. */
class OwnLoopTest {
  private final Exercise exercise = Exercise.classes();

  @Test
  void aStepGivesThePredictionsFromBeforeItAndTheirLoss() {
    try (Model model = exercise.builder().dropout(0).build();
        Batches<MiniBatch> batches = Batches.of(exercise.whole(model))) {
      MiniBatch batch = batches.iterator().next();
      Tensor before = model.predict(batch).get("");
      Trainable.Step step = model.step(batch);

      assertThat(step.outputs().get("").toFloatArray()).isEqualTo(before.toFloatArray());
      assertThat(step.lossValue())
          .isCloseTo(
              IntStream.range(0, 24)
                  .mapToDouble(row -> JobsTest.crossEntropy(before, batch.labels(), row))
                  .average()
                  .orElseThrow(),
              within(1e-5));
    }
  }

  @Test
  void aScheduleScalesTheRateAndCountsOnAfterAResume(@TempDir Path run) {
    List<Long> asked = new ArrayList<>();
    LongToDoubleFunction halvedThenOff =
        steps -> {
          asked.add(steps);
          return steps < 5 ? 0.5 : 0;
        };
    try (Model plain = exercise.builder().learningRate(0.005).build();
        Model first = exercise.builder().schedule(halvedThenOff).build();
        Model resumed = exercise.builder().schedule(halvedThenOff).build()) {
      exercise.trainer(plain).epochs(1).fit();
      exercise.trainer(first).epochs(1).checkpoints(run, 100).fit();
      List<String> after = new ArrayList<>();
      exercise
          .trainer(resumed)
          .epochs(2)
          .checkpoints(run, 100)
          .onEpoch(_ -> after.add(resumed.weightsSha256()))
          .fit();

      assertThat(asked).containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
      assertThat(after).containsExactly(plain.weightsSha256());
      assertThatThrownBy(exercise.trainer(plain).checkpoints(run, 100)::fit)
          .hasMessageContaining("was trained with");
    }
  }

  @Test
  void aFactorThatIsNoNumberIsRefusedBeforeTheWeightsChange() {
    try (Model model = exercise.builder().schedule(_ -> Double.NaN).build()) {
      String before = model.weightsSha256();
      assertThatThrownBy(exercise.trainer(model)::fit)
          .hasMessageContaining("the schedule's factor is NaN");
      assertThat(model.weightsSha256()).isEqualTo(before);
    }
  }

  @Test
  void copiedWeightsOutliveLaterStepsAndTheirModel() {
    Map<String, Tensor> copy;
    String hash;
    try (Model model = Exercise.links().builder().build()) {
      copy = model.copyWeights();
      hash = model.weightsSha256();
      Exercise.links().trainer(model).epochs(1).fit();
      assertThat(model.weightsSha256()).isNotEqualTo(hash);
    }
    try (Model other = Exercise.links().builder().seed(1).build()) {
      other.load(copy);
      assertThat(other.weightsSha256()).isEqualTo(hash);
    }
  }

  @Test
  void theListenerSeesEachStepAndMayTakeTheLoss() {
    List<Double> losses = new ArrayList<>();
    List<Trainer.Epoch> epochs = new ArrayList<>();
    try (Model model = exercise.builder().build()) {
      exercise
          .trainer(model)
          .epochs(1)
          .onBatch(
              (batch, step) -> {
                assertThat(step.outputs().get("").rows()).isEqualTo(batch.seedCount());
                assertThat(model.takeLoss()).isEqualTo(step.lossValue());
                losses.add(step.lossValue());
              })
          .onEpoch(epochs::add)
          .fit();
    }
    assertThat(losses).hasSize(5);
    assertThat(epochs.getFirst().loss())
        .isCloseTo(losses.stream().mapToDouble(x -> x).average().orElseThrow(), within(1e-6));
  }

  @Test
  void aSecondFitGoesOnWithTheNextEpochs() {
    double[] rising = {0};
    try (Model once = exercise.builder().build();
        Model twice = exercise.builder().build()) {
      exercise.trainer(once).validation(() -> ++rising[0]).epochs(4).fit();
      Trainer trainer = exercise.trainer(twice).validation(() -> ++rising[0]).epochs(2);
      trainer.fit();

      assertThat(trainer.fit().epochs()).isEqualTo(4);
      assertThat(twice.weightsSha256()).isEqualTo(once.weightsSha256());
    }
  }

  @Test
  void aSecondFitThatFindsNothingBetterKeepsTheFirstOnesWeights() {
    double[] falling = {0};
    try (Model model = exercise.builder().build()) {
      Trainer trainer = exercise.trainer(model).validation(() -> --falling[0]).epochs(2);
      trainer.fit();
      String first = model.weightsSha256();

      assertThat(trainer.fit().bestEpoch()).isEqualTo(1);
      assertThat(model.weightsSha256()).isEqualTo(first);
    }
  }

  @Test
  void theSmallestErrorIsTheBestAndAnErrorIsNotTakenForAScore() {
    Exercise prices = Exercise.quantities();
    PrimitiveIterator.OfDouble errors = DoubleStream.of(30, 10, 20).iterator();
    try (Model model = prices.builder().build()) {
      assertThat(prices.trainer(model).validationError(errors::nextDouble).epochs(3).fit())
          .isEqualTo(new Trainer.Result(3, 2, 10));
      assertThatThrownBy(() -> prices.trainer(model).validation(() -> 1))
          .hasMessageContaining("use validationError");
    }
  }
}
