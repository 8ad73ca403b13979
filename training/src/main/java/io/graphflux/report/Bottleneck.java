package io.graphflux.report;

import io.graphflux.pipeline.Activity;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Names what the training thread spent most of its time on. */
final class Bottleneck {
  private static final Set<String> NOT_LOADING =
      Set.of(Activity.WAITING, Activity.CONSUMING, Report.VALIDATING);

  /** Waiting is the one cost that should be near zero, so a smaller share of it counts. */
  private static final double TOO_MUCH_WAITING = 0.25;

  private Bottleneck() {}

  /** {@code totals} are nanoseconds by activity, and are changed. */
  static String of(Map<String, Long> totals, UnaryOperator<String> advice) {
    double waiting = totals.getOrDefault(Activity.WAITING, 0L);
    double model = totals.getOrDefault(Activity.CONSUMING, 0L);
    double validating = totals.getOrDefault(Report.VALIDATING, 0L);
    double all = waiting + model + validating;
    totals.keySet().removeAll(NOT_LOADING);
    if (waiting + model == 0) {
      return "none, since no batch was trained on";
    }
    if (validating > Math.max(waiting, model)) {
      return "validation and checkpoints ("
          + percent(validating / all)
          + " of the time)"
          + remedy(advice, Report.VALIDATING);
    }
    if (waiting < TOO_MUCH_WAITING * all || totals.isEmpty()) {
      return "the model ("
          + percent(model / all)
          + " of the time, and "
          + percent(waiting / all)
          + " waiting for batches)"
          + remedy(advice, Activity.CONSUMING);
    }
    Map.Entry<String, Long> slowest =
        Collections.max(totals.entrySet(), Map.Entry.comparingByValue());
    double loading = totals.values().stream().mapToLong(Long::longValue).sum();
    return slowest.getKey()
        + " ("
        + percent(slowest.getValue() / loading)
        + " of loading, and the model waited "
        + percent(waiting / all)
        + " of the time)"
        + remedy(advice, slowest.getKey());
  }

  private static String remedy(UnaryOperator<String> advice, String cause) {
    String text = advice.apply(cause);
    return text.isEmpty() ? "" : "; " + text;
  }

  private static String percent(double share) {
    return Math.round(100 * share) + "%";
  }
}
