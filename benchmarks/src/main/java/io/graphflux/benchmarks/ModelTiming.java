package io.graphflux.benchmarks;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Locale;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * Times a model of the default size on two threads, and prints a line of JSON.
 *
 * <p>Arguments: {@code DATASET JOB WARMUP_STEPS TIMED_STEPS}. The job {@code train} gives the mean
 * of GraphSAGE's steps with their loading; {@code sage}, {@code gcn} and {@code gat} give one
 * layer-wise inference over all nodes.
 */
public final class ModelTiming {
  private static final int THREADS = 2;

  private ModelTiming() {}

  public static void main(String[] args) {
    if (args.length != 4) {
      throw Checks.refuse("give DATASET JOB WARMUP_STEPS TIMED_STEPS");
    }
    boolean trains = args[1].equals("train");
    try (Dataset data = Dataset.open(Path.of(args[0]));
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .architecture(
                    Architecture.valueOf(trains ? "SAGE" : args[1].toUpperCase(Locale.ROOT)))
                .layers(3)
                .hidden(256)
                .threads(THREADS)
                .build()) {
      System.out.printf(
          Locale.ROOT,
          "{\"seconds\": %.4f}%n",
          trains
              ? stepSeconds(data, model, Integer.parseInt(args[2]), Integer.parseInt(args[3]))
              : inferenceSeconds(data, model));
    }
  }

  private static double stepSeconds(Dataset data, Model model, int warmup, int steps) {
    Flux<MiniBatch> pipeline =
        Items.of(data.task().train())
            .shuffle(0)
            .epochs(0, Integer.MAX_VALUE)
            .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10, 10)))
            .transform(Stages.fetchFeatures(data.features(), model.inputs()))
            .transform(Stages.prefetch(THREADS));
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      Iterator<MiniBatch> loop = batches.iterator();
      IntStream.range(0, warmup).forEach(_ -> model.step(loop.next()));
      long start = System.nanoTime();
      IntStream.range(0, steps).forEach(_ -> model.step(loop.next()));
      return (System.nanoTime() - start) / 1e9 / steps;
    }
  }

  private static double inferenceSeconds(Dataset data, Model model) {
    try (Lease lease = Lease.open()) {
      long start = System.nanoTime();
      FeatureStore _ = model.infer(data.graph(), data.features(), Device.cpu(), lease);
      return (System.nanoTime() - start) / 1e9;
    }
  }
}
