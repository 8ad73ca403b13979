package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.report.Report;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's model under a trainer. */
class OwnModelTest {
  private final Exercise exercise = Exercise.classes();
  private final Stage<SeedBatch, MiniBatch> loader =
      Stages.sampleNeighbors(exercise.graph(), Fanouts.fromSeeds(2))
          .then(Stages.fetchFeatures(exercise.features(), "feat"));

  @TempDir Path folder;

  /** Its weight is a hash of the batches so far, and it counts its steps as an optimiser would. */
  private static class Tally implements Trainable {
    long weight;
    long steps;
    long failsAt = -1;

    @Override
    public Step step(MiniBatch batch) {
      if (steps++ == failsAt) {
        throw new IllegalStateException("killed");
      }
      weight = 31 * weight + Arrays.hashCode(batch.inputNodes().toIntArray());
      return new Step(Tensor.ofFloats((float) steps));
    }

    @Override
    public Map<String, Tensor> save() {
      return new TreeMap<>(
          Map.of("weight", Tensor.ofLongs(weight), "steps", Tensor.ofLongs(steps)));
    }

    @Override
    public void load(Map<String, Tensor> saved) {
      weight = saved.get("weight").getLong(0, 0);
      steps = saved.get("steps").getLong(0, 0);
    }

    @Override
    public boolean isWeight(String name) {
      return name.equals("weight");
    }
  }

  private Trainer trainer(Trainable model) {
    return Trainer.of(model, exercise.shuffled(), loader);
  }

  @Test
  void itStopsEarlyAndGetsItsBestWeightsBack() {
    Tally model = new Tally();
    List<Long> weights = new ArrayList<>();
    Trainer.Result result =
        trainer(model)
            .validation(() -> model.steps == 10 ? 0.9 : 0.1)
            .onEpoch(_ -> weights.add(model.weight))
            .patience(2)
            .fit();

    assertThat(result).isEqualTo(new Trainer.Result(4, 2, 0.9));
    assertThat(model.weight).isEqualTo(weights.get(1));
    assertThat(model.steps).isEqualTo(20);
  }

  @Test
  void itResumesInMidEpochWithThatEpochsLoss() {
    Tally whole = new Tally();
    List<Long> expected = new ArrayList<>();
    trainer(whole).epochs(2).onEpoch(_ -> expected.add(whole.weight)).fit();
    Tally killed = new Tally();
    killed.failsAt = 8;
    assertThatThrownBy(trainer(killed).checkpoints(folder, 2)::fit).hasMessage("killed");

    Tally resumed = new Tally();
    List<Object> seen = new ArrayList<>();
    trainer(resumed)
        .epochs(2)
        .checkpoints(folder, 2)
        .onEpoch(epoch -> seen.addAll(List.of(epoch.number(), epoch.loss(), resumed.weight)))
        .fit();
    assertThat(seen).containsExactly(2, 8.0, expected.getLast());
  }

  @Test
  void anotherSettingOrOtherBatchesAreRefused() {
    trainer(new Tally()).epochs(1).setting("rate", 0.1).checkpoints(folder, 9).fit();

    assertThatThrownBy(trainer(new Tally()).setting("rate", 0.2).checkpoints(folder, 9)::fit)
        .hasMessageContaining("rate 0.1, not 0.2");
    assertThatThrownBy(
            Trainer.of(new Tally(), exercise.shuffled().shuffle(1), loader).checkpoints(folder, 9)
                ::fit)
        .hasMessageContaining("other batches");
    assertThatThrownBy(
            trainer(new Tally()).setting("batches per epoch", 5).checkpoints(folder, 9)::fit)
        .hasMessageContaining("recorded already");
  }

  @Test
  void aLossOrANameThatCannotServeIsRefused() {
    Tally twoLosses =
        new Tally() {
          @Override
          public Step step(MiniBatch batch) {
            return new Step(Tensor.ofFloats(1, 2));
          }
        };
    Tally clashing =
        new Tally() {
          @Override
          public Map<String, Tensor> save() {
            return Map.of("loss/sum", Tensor.ofFloats(0));
          }
        };

    assertThatThrownBy(trainer(twoLosses)::fit).hasMessageContaining("give one float32");
    assertThatThrownBy(trainer(clashing).checkpoints(folder, 1)::fit)
        .hasMessageContaining("\"loss/sum\"");
  }

  @Test
  void itGetsProgressAndAReport() throws IOException {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Items many = Items.of(ItemSet.of(new int[105])).batches(1);
    Trainer trainer =
        Trainer.of(new Tally(), many, loader)
            .epochs(1)
            .progress(new PrintStream(printed, true, StandardCharsets.UTF_8));
    Path page = folder.resolve("run.html");

    Report report = new Report(Device.cpu());
    report.follow(trainer).fit();
    report.writeTo(page, "my graph", "accuracy", Map.of("test accuracy", 0.9));

    List<String> lines = printed.toString(StandardCharsets.UTF_8).lines().toList();
    assertThat(lines).hasSize(11).startsWith("epoch 1: 11 of 105 batches");
    assertThat(lines.getLast()).startsWith("epoch 1: loss 53.0000, validation NaN");
    assertThat(Files.readString(page))
        .contains("my graph", "sampleNeighbors", "Training loss", "cpu tables");
  }

  @Test
  void theBuiltInModelCopiesItselfTheSameWay() {
    try (Model trained = exercise.builder().build();
        Model copy = exercise.builder().build();
        Model wider = exercise.builder().hidden(10).build()) {
      exercise.trainer(trained).epochs(1).fit();
      copy.load(trained.save());

      assertThat(copy.weightsSha256()).isEqualTo(trained.weightsSha256());
      assertThatThrownBy(() -> wider.load(trained.save())).hasMessageContaining("an equal model");
    }
  }
}
