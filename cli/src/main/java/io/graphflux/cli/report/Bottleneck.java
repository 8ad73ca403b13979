package io.graphflux.cli.report;

import io.graphflux.pipeline.Activity;
import java.util.Collections;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** Names what the training thread spent most of its time on, and the flags that change it. */
public final class Bottleneck {
  private static final Set<String> NOT_LOADING =
      Set.of(Activity.WAITING, Activity.CONSUMING, RunLog.VALIDATING);

  /** Waiting is the one cost that should be near zero, so a smaller share of it counts. */
  private static final double TOO_MUCH_WAITING = 0.25;

  private Bottleneck() {}

  /** {@code sizeFlag} is the flag that makes this run's batches smaller. */
  public static String of(RunLog log, boolean onGpu, String sizeFlag) {
    Map<String, Long> totals = log.totals();
    double waiting = totals.getOrDefault(Activity.WAITING, 0L);
    double model = totals.getOrDefault(Activity.CONSUMING, 0L);
    double validating = totals.getOrDefault(RunLog.VALIDATING, 0L);
    double all = waiting + model + validating;
    totals.keySet().removeAll(NOT_LOADING);
    if (waiting + model == 0) {
      return "none, since no batch was trained on";
    }
    if (validating > Math.max(waiting, model)) {
      return "validation and checkpoints ("
          + percent(validating / all)
          + " of the time); use a smaller validation set, or a smaller model";
    }
    if (waiting < TOO_MUCH_WAITING * all || totals.isEmpty()) {
      return "the model ("
          + percent(model / all)
          + " of the time, and "
          + percent(waiting / all)
          + " waiting for batches); lower --num-hidden or "
          + sizeFlag
          + (onGpu ? "" : ", or use a GPU");
    }
    Map.Entry<String, Long> slowest =
        Collections.max(totals.entrySet(), Map.Entry.comparingByValue());
    double loading = totals.values().stream().mapToLong(Long::longValue).sum();
    return slowest.getKey()
        + " ("
        + percent(slowest.getValue() / loading)
        + " of loading, and the model waited "
        + percent(waiting / all)
        + " of the time); "
        + remedy(slowest.getKey(), log.missRate(), onGpu, sizeFlag);
  }

  private static String remedy(
      String stage, OptionalDouble missRate, boolean onGpu, String sizeFlag) {
    return switch (stage) {
      case "fetchFeatures" ->
          missRate.isPresent()
              ? "the cache misses "
                  + percent(missRate.getAsDouble())
                  + ", so enlarge it or, with LABOR, add --batch-dependency 32"
              : "lower "
                  + sizeFlag
                  + " to fetch fewer rows, or cache them with "
                  + (onGpu
                      ? "--num-gpu-cached-features"
                      : "--feature-cache if they are not in memory");
      case "sampleNeighbors" ->
          "lower --fanout, raise --num-workers" + (onGpu ? ", or use --mode cuda-pinned-cuda" : "");
      case "copyTo" -> "use --mode pinned-pinned-cuda, which copies only the seeds";
      default -> "raise --num-workers or --prefetch";
    };
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
