package io.graphflux.cli;

import io.graphflux.batch.Batch;
import io.graphflux.errors.Checks;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that shape batches, shared by the commands that load them. */
final class SamplingOptions {
  private static final String NEIGHBOR = "sample_neighbor";
  private static final String LABOR = "sample_layer_neighbor";

  @Option(
      names = "--batch-size",
      paramLabel = "N",
      description = "Seed nodes or positive links per batch (default: 1024).")
  private int batchSize = 1024;

  @Option(
      names = "--fanout",
      paramLabel = "K,...",
      description =
          "Neighbours per layer, the input layer first; -1 takes all (default: 10,10,10).")
  private String fanout = "10,10,10";

  @Option(
      names = "--sample-mode",
      completionCandidates = Modes.class,
      paramLabel = "MODE",
      description =
          NEIGHBOR
              + ", or "
              + LABOR
              + " for LABOR (the default, but in bench); in train also shadow, cluster or saint.")
  @Nullable String sampleMode;

  @Option(names = "--layer-dependency", description = "LABOR: share random numbers between layers.")
  private boolean layerDependency;

  @Option(
      names = "--batch-dependency",
      paramLabel = "K",
      description = "LABOR: keep each random number for K batches (default: 1).")
  private int batchDependency = 1;

  @Option(
      names = "--num-workers",
      paramLabel = "N",
      description = "Threads that load; 0 loads on the main thread (default: --threads).")
  private @Nullable Integer workers;

  @Option(
      names = "--prefetch",
      paramLabel = "N",
      description = "Batches to prepare ahead (default: 5 for every 4 workers, at least 2).")
  private @Nullable Integer depth;

  int batchSize() {
    return Checks.atLeast("--batch-size", "the batch size", batchSize, 1);
  }

  Fanouts fanouts() {
    return fanouts(fanout);
  }

  static Fanouts fanouts(String fanout) {
    return Fanouts.fromInput(
        Arrays.stream(Numbers.parse("--fanout", fanout))
            .mapToInt(value -> Math.clamp(value, Integer.MIN_VALUE, Integer.MAX_VALUE))
            .toArray());
  }

  /** The sampler asked for, or else LABOR or uniform as {@code laborByDefault} says. */
  Sampler sampler(boolean laborByDefault, String... otherModes) {
    Checks.requireKnown(
        "--sample-mode",
        sampleMode,
        Stream.concat(Stream.of(LABOR, NEIGHBOR), Stream.of(otherModes)).toList());
    boolean labor = sampleMode == null ? laborByDefault : sampleMode.equals(LABOR);
    Sampler sampler =
        (labor ? Sampler.labor() : Sampler.uniform()).batchDependency(batchDependency);
    return layerDependency ? sampler.layerDependency() : sampler;
  }

  /** The last stage of a pipeline. Its batches take at most a quarter of the machine's memory. */
  <B extends Batch> Stage<B, B> prefetch(int threads) {
    int count =
        workers == null
            ? threads
            : Checks.atLeast("--num-workers", "the number of workers", workers, 0);
    if (count == 0) {
      return batches -> batches;
    }
    return Stages.prefetch(
        Prefetch.of(depth == null ? Math.max(2, count + count / 4) : depth).workers(count));
  }

  /** The values of {@code --sample-mode}. */
  static final class Modes implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of(NEIGHBOR, LABOR, BatchOptions.SHADOW, BatchOptions.CLUSTER, BatchOptions.SAINT)
          .iterator();
    }
  }
}
