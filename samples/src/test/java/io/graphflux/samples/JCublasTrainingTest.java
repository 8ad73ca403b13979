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
import io.graphflux.device.Lease;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.pipeline.Batches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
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
              assertThat(
                      new JCublasTraining(placement.modelDevice(), lease)
                          .train(JCublasTraining.epoch(data, placement), expected.length))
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

  private static float[] twinLosses(Dataset data) {
    float[] losses = new float[(int) JCublasTraining.items(data).batchCount()];
    double[][] weights = new double[2 * WIDTH][CLASSES];
    try (Placement cpu = Placement.open(Mode.CPU_CPU_CPU, AcceleratorOptions.defaults());
        Batches<MiniBatch> batches = Batches.of(JCublasTraining.epoch(data, cpu))) {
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
