package io.graphflux.cli;

import io.graphflux.batch.MiniBatch;
import io.graphflux.pipeline.Stage;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** A bar for one pass over batches, with the mean of their input nodes and the cache's misses. */
final class BatchProgress implements AutoCloseable {
  private final Output output;
  private final String name;
  private final Supplier<OptionalDouble> missRate;
  private @Nullable Progress bar;
  private long batches;
  private long inputNodes;

  private BatchProgress(Output output, String name, Supplier<OptionalDouble> missRate) {
    this.output = output;
    this.name = name;
    this.missRate = missRate;
  }

  static Stage<MiniBatch, MiniBatch> stage(
      Output output, String name, Supplier<OptionalDouble> missRate) {
    return batches ->
        Flux.using(
            () -> new BatchProgress(output, name, missRate),
            progress -> batches.doOnNext(progress::count));
  }

  @Override
  public synchronized void close() {
    if (bar != null) {
      bar.close();
    }
  }

  private synchronized void count(MiniBatch batch) {
    if (bar == null) {
      bar = output.progress(name, batch.position().batchesPerEpoch() - batch.position().index());
    }
    inputNodes += batch.inputNodeCount();
    OptionalDouble misses = missRate.get();
    bar.step(
        String.format(Locale.ROOT, "%,d input nodes", inputNodes / ++batches)
            + (misses.isPresent()
                ? String.format(Locale.ROOT, ", %.1f%% cache misses", 100 * misses.getAsDouble())
                : ""));
  }
}
