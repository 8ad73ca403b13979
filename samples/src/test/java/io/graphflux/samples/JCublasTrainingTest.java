package io.graphflux.samples;

import static io.graphflux.samples.JCublasTraining.CLASSES;
import static io.graphflux.samples.JCublasTraining.RATE;
import static io.graphflux.samples.JCublasTraining.WIDTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.pipeline.Batches;
import io.graphflux.training.Trainable;
import io.graphflux.training.Trainer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JCublasTrainingTest {
  @Test
  void itsLossesAreThoseOfATwinOnTheCpu(@TempDir Path scratch) throws IOException {
    EmulatedJvm.run(OnGpu.class, scratch);
  }

  /** The bundle runs this too. */
  static final class OnGpu {
    static void main(String[] args) throws IOException {
      JCublasTraining.main(new String[0]);
      try (Dataset data = JCublasTraining.generate()) {
        float[] expected = twinLosses(data);
        assertThat(expected[expected.length - 1]).isLessThan(0.7f * expected[0]);
        for (boolean exceptions : new boolean[] {true, false}) {
          JCudaDriver.setExceptionsEnabled(exceptions);
          JCublas2.setExceptionsEnabled(exceptions);
          for (Mode mode : List.of(Mode.CPU_CPU_CUDA, Mode.PINNED_PINNED_CUDA)) {
            try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults());
                Lease lease = Lease.open()) {
              assertThat(losses(data, placement, lease, expected.length))
                  .containsExactly(expected, within(1e-4f));
              System.out.printf(
                  "%s, exceptions %s: %d losses within 1e-4 of the CPU's, on %s%n",
                  mode, exceptions, expected.length, placement.accelerator().orElseThrow());
            }
          }
        }
      }
    }
  }

  /** Each step's loss under a trainer, whose epoch must have their mean. */
  private static float[] losses(Dataset data, Placement placement, Lease lease, int steps)
      throws IOException {
    JCublasTraining model = new JCublasTraining(placement.modelDevice(), lease);
    List<Tensor> copies = new ArrayList<>();
    Trainable recording =
        new Trainable() {
          @Override
          public Step step(MiniBatch batch) {
            Tensor loss = model.step(batch).loss();
            copies.add(lease.copy(loss, placement.modelDevice()));
            return new Step(loss);
          }

          @Override
          public Map<String, Tensor> save() {
            return model.save();
          }

          @Override
          public void load(Map<String, Tensor> saved) {
            model.load(saved);
          }
        };
    List<Trainer.Epoch> epochs = new ArrayList<>();
    Trainer.of(recording, JCublasTraining.items(data), JCublasTraining.loader(data, placement))
        .epochs(1)
        .onEpoch(epochs::add)
        .fit();
    float[] losses = new float[steps];
    double sum = 0;
    for (int step = 0; step < steps; step++) {
      losses[step] = lease.copy(copies.get(step), Device.cpu()).getFloat(0, 0);
      sum += losses[step];
    }
    assertThat(epochs.getFirst().loss()).isCloseTo(sum / steps, within(1e-5));
    return losses;
  }

  private static float[] twinLosses(Dataset data) {
    float[] losses = new float[(int) JCublasTraining.items(data).batchCount()];
    double[][] weights = new double[2 * WIDTH][CLASSES];
    try (Placement cpu = Placement.open(Mode.CPU_CPU_CPU, AcceleratorOptions.defaults());
        Batches<MiniBatch> batches =
            Batches.of(
                JCublasTraining.items(data)
                    .epoch(0)
                    .transform(JCublasTraining.loader(data, cpu)))) {
      for (MiniBatch batch : batches) {
        losses[(int) batch.position().index()] = (float) step(batch, weights);
      }
    }
    return losses;
  }

  private static double step(MiniBatch batch, double[][] weights) {
    int seeds = batch.seedCount();
    double[][] gradient = new double[2 * WIDTH][CLASSES];
    double loss = 0;
    for (int seed = 0; seed < seeds; seed++) {
      double[] input = inputOf(batch, seed);
      for (int c = 0; c < CLASSES; c++) {
        double error = batch.labels().getLong(seed, 0) == c ? -1 : 0;
        for (int i = 0; i < input.length; i++) {
          error += input[i] * weights[i][c];
        }
        loss += error * error / seeds;
        for (int i = 0; i < input.length; i++) {
          gradient[i][c] += input[i] * error / seeds;
        }
      }
    }
    for (int i = 0; i < 2 * WIDTH * CLASSES; i++) {
      weights[i / CLASSES][i % CLASSES] -= RATE * gradient[i / CLASSES][i % CLASSES];
    }
    return loss;
  }

  private static double[] inputOf(MiniBatch batch, int seed) {
    var x = batch.nodeFeature("feat");
    var edges = batch.blocks().getFirst().edges();
    long first = edges.indptr().getLong(seed, 0);
    long end = edges.indptr().getLong(seed + 1L, 0);
    double[] input = new double[2 * WIDTH];
    for (int column = 0; column < WIDTH; column++) {
      input[column] = x.getFloat(seed, column);
      for (long edge = first; edge < end; edge++) {
        input[WIDTH + column] +=
            x.getFloat(edges.indices().getLong(edge, 0), column) / (end - first);
      }
    }
    return input;
  }
}
