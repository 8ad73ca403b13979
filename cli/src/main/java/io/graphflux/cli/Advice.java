package io.graphflux.cli;

import io.graphflux.pipeline.Activity;
import io.graphflux.report.Report;
import java.util.OptionalDouble;
import java.util.function.Supplier;

/**
 * The flags that ease a run's bottleneck.
 *
 * @param sizeFlag the flag that makes this run's batches smaller
 */
record Advice(Supplier<OptionalDouble> missRate, boolean onGpu, String sizeFlag) {
  String against(String cause) {
    OptionalDouble misses = missRate.get();
    String cache =
        onGpu ? "--num-gpu-cached-features" : "--feature-cache if they are not in memory";
    return switch (cause) {
      case Report.VALIDATING -> "use a smaller validation set, or a smaller model";
      case Activity.CONSUMING ->
          "lower --num-hidden or " + sizeFlag + (onGpu ? "" : ", or use a GPU");
      case "fetchFeatures" ->
          misses.isPresent()
              ? "the cache misses "
                  + Math.round(100 * misses.getAsDouble())
                  + "%, so enlarge it or, with LABOR, add --batch-dependency 32"
              : "lower " + sizeFlag + " to fetch fewer rows, or cache them with " + cache;
      case "sampleNeighbors" ->
          "lower --fanout, raise --num-workers" + (onGpu ? ", or use --mode cuda-pinned-cuda" : "");
      case "copyTo" -> "use --mode pinned-pinned-cuda, which copies only the seeds";
      default -> "raise --num-workers or --prefetch";
    };
  }
}
