package io.graphflux.benchmarks;

import io.graphflux.dataset.Dataset;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.samples.OwnSamplers;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Prints the median rates of uniform sampling, built in and as the sample's chooser, in alternating
 * windows. Both make the same batches, and fetch no features, which would hide the difference.
 *
 * <p>Argument: the folder of an untyped data set.
 */
final class OwnSamplerRate {
  private static final int WARM_WINDOWS = 3;
  private static final int WINDOWS = 9;
  private static final int BATCHES = 60;

  private OwnSamplerRate() {}

  static void main(String[] args) {
    double[] builtIn = new double[WINDOWS];
    double[] own = new double[WINDOWS];
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      for (int window = -WARM_WINDOWS; window < WINDOWS; window++) {
        builtIn[Math.max(0, window)] = rate(data, Sampler.uniform());
        own[Math.max(0, window)] = rate(data, OwnSamplers.uniform());
      }
    }
    System.out.printf(
        "built in %.1f, own %.1f batches/s: %.2f%n",
        median(builtIn), median(own), median(own) / median(builtIn));
  }

  private static double rate(Dataset data, Sampler sampler) {
    long start = System.nanoTime();
    Batches.consume(
            Items.of(data.task().train())
                .shuffle(0)
                .dropLast()
                .epochs(0, BATCHES)
                .take(BATCHES)
                .transform(
                    Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10, 10), sampler))
                .transform(Stages.prefetch(4)),
            _ -> {})
        .block();
    return BATCHES * 1e9 / (double) (System.nanoTime() - start);
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
