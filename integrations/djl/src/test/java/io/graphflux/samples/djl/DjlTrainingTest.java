package io.graphflux.samples.djl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.training.GradientCollector;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.djl.Natives;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.training.Trainable;
import io.graphflux.training.Trainer;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DjlTrainingTest {
  private final NDManager manager = Natives.newManager();

  @AfterEach
  void closeManager() {
    manager.close();
  }

  @Test
  void theMeanAndItsGradientFollowTheEdges() {
    NDArray rows = manager.create(new float[][] {{1}, {2}, {6}});
    rows.setRequiresGradient(true);
    try (GradientCollector gradients = manager.getEngine().newGradientCollector()) {
      NDArray mean =
          DjlSage.mean(
              rows, manager.create(new long[] {1, 2, 2}), manager.create(new long[] {0, 2, 2, 3}));
      assertThat(mean.toFloatArray()).containsExactly(4, 0, 6);
      gradients.backward(mean.sum());
    }
    assertThat(rows.getGradient().toFloatArray()).containsExactly(0, 0.5f, 1.5f);
  }

  /** The sample's model, which notes what it steps on and dies after some steps. */
  private record Watched(DjlModel model, List<String> batches, List<float[]> weights, int steps)
      implements Trainable {
    @Override
    public Step step(MiniBatch batch) {
      weights.add(save().values().iterator().next().toFloatArray());
      if (batches.size() == steps) {
        throw new IllegalStateException("killed");
      }
      batches.add(
          batch.position()
              + Arrays.toString(batch.inputNodes().toIntArray())
              + Arrays.toString(batch.blocks().getFirst().edges().indices().toIntArray()));
      return model.step(batch);
    }

    @Override
    public Map<String, Tensor> save() {
      return model.save();
    }

    @Override
    public void load(Map<String, Tensor> saved) {
      model.load(saved);
    }
  }

  private static Watched train(Dataset data, Path folder, int steps) {
    DjlTraining sample = new DjlTraining(data);
    try (DjlModel model = sample.model(0)) {
      Watched watched = new Watched(model, new ArrayList<>(), new ArrayList<>(), steps);
      Items items =
          Items.of(data.task().train())
              .shuffle(3)
              .batches((int) Math.ceilDiv(data.task().train().size(), 4));
      Trainer trainer =
          Trainer.of(watched, items, sample.loader(Fanouts.fromSeeds(2, 2, 2)))
              .epochs(3)
              .checkpoints(folder, 1);
      if (steps < 0) {
        trainer.fit();
      } else {
        assertThatThrownBy(trainer::fit).hasMessage("killed");
      }
      return watched;
    }
  }

  @Test
  void aRunKilledInMidEpochGoesOnWithItsWeightsAndTheSameBatches(
      @TempDir Path whole, @TempDir Path broken) {
    try (Dataset data = CommunityGraph.of(500).seed(1).generate()) {
      List<String> expected = train(data, whole, -1).batches();
      Watched killed = train(data, broken, 6);
      Watched resumed = train(data, broken, -1);

      assertThat(expected).hasSize(12).doesNotHaveDuplicates();
      assertThat(killed.batches()).isEqualTo(expected.subList(0, 6));
      assertThat(resumed.batches()).isEqualTo(expected.subList(6, 12));
      assertThat(resumed.weights().getFirst())
          .isEqualTo(killed.weights().getLast())
          .isNotEqualTo(killed.weights().getFirst());
    }
  }

  @Test
  void theSampleLearnsPlantedCommunities() {
    try (Dataset data = CommunityGraph.of(500).seed(1).generate()) {
      DjlTraining.Result best =
          new DjlTraining(data).run(15, 0, new PrintStream(OutputStream.nullOutputStream()));
      assertThat(best.test()).isGreaterThan(0.7);
    }
  }
}
