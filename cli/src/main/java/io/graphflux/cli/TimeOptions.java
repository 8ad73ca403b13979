package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import io.graphflux.training.TaskTimes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which times a seed may see. */
final class TimeOptions {
  @Option(
      names = "--time",
      paramLabel = "NAME,...",
      description =
          "Take only edges whose time NAME is before the seed's (default: timestamp, if the seeds have one).")
  private @Nullable String time;

  @Option(
      names = "--equal-times",
      negatable = true,
      description =
          "Whether a node sees edges at exactly its time (default: without --time, if that is the node's own).")
  private @Nullable Boolean equal;

  @Option(
      names = "--most-recent",
      description = "With times, take the latest edges, not random ones.")
  boolean mostRecent;

  @Option(
      names = "--time-window",
      paramLabel = "LENGTH",
      description =
          "With times, see only edges this recent (default: in training on links, a tenth of their period, but for recommenders).")
  private @Nullable Long window;

  @Option(names = "--ignore-times", description = "Let seeds with times see later edges too.")
  private boolean ignore;

  /** The bound of these flags for the items, or null if they are to see all times. */
  @Nullable Temporal bound(ItemSet items, Graph graph) {
    Temporal bound =
        ignore
            ? null
            : time == null ? new ItemsOnGraph(items, graph).timeBound() : Temporal.before(time);
    if (bound == null) {
      if (flag() != null) {
        throw Checks.refuse(
            "%s needs times, %s",
            flag(),
            ignore
                ? "so leave out --ignore-times"
                : "and the seeds have no \"timestamp\"; name them with --time");
      }
      return null;
    }
    bound = equal == null ? bound : bound.inclusive(equal);
    bound = window == null ? bound : bound.window(window);
    return mostRecent ? bound.mostRecent() : bound;
  }

  /** A flag that is given, and would do nothing without times. */
  private @Nullable String flag() {
    if (time != null || window != null) {
      return time != null ? "--time" : "--time-window";
    }
    return mostRecent ? "--most-recent" : Boolean.TRUE.equals(equal) ? "--equal-times" : null;
  }

  /**
   * The bound for the task's sets. Links look back a part of their period, and nodes and lasting
   * {@code tastes} all the way.
   */
  @Nullable Temporal forTraining(TrainingData loaded, boolean tastes) {
    ItemSet train =
        loaded.task().isGraphLevel() ? ItemSet.of().ignoringTimes() : loaded.task().train();
    Temporal bound = bound(train, loaded.graph());
    if (bound == null || !loaded.task().isLink()) {
      return bound;
    }
    if (bound.includesEqual()) {
      throw Checks.refuse("with --equal-times, a link would see itself; leave it out");
    }
    return window == null && !tastes
        ? new TaskTimes(loaded.task(), loaded.graph()).withUsualWindow(bound)
        : bound;
  }
}
