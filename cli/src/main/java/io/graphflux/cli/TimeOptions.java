package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.learner.Fingerprints;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say which times a seed may see. */
final class TimeOptions {
  /** The model sees no times, so the window is what tells it which nodes are active now. */
  private static final int WINDOWS_PER_PERIOD = 10;

  /** A clock that shows this many times more, or less, probably counts in another unit. */
  private static final int OTHER_UNIT = 10;

  private static final String WINDOW = "time windows";
  private static final String EQUAL = "use of equal times";
  private static final String END = "last times";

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
          "With times, see only edges this recent (default: in training on links, a tenth of their period).")
  private @Nullable Long window;

  @Option(names = "--ignore-times", description = "Let seeds with times see later edges too.")
  private boolean ignore;

  /** The bound that a run was saved with. {@code window} replaces its window. */
  static @Nullable Temporal of(CheckpointFile saved, @Nullable Long window, TrainingData loaded) {
    Map<String, String> flags = saved.settings();
    TimeOptions options = new TimeOptions();
    // Release 0.1.0 has no fingerprints, but with times it always set the embedding width.
    options.ignore = !Fingerprints.wasTimed(saved).orElse(flags.containsKey("--embedding-width"));
    options.time = flags.get("--time");
    options.mostRecent = Boolean.parseBoolean(flags.get("--most-recent"));
    options.equal = saved.fingerprint(EQUAL).map(Boolean::valueOf).orElse(false);
    String length = saved.fingerprint(WINDOW).orElse(flags.get("--time-window"));
    options.window = window != null || length == null ? window : Long.valueOf(length);
    Temporal bound = options.forTraining(loaded);
    if (bound != null && window == null && bound.length() != Long.MAX_VALUE) {
      double now = end(bound, loaded.graph());
      double then = saved.fingerprint(END).map(Double::valueOf).orElse(now);
      if (Math.max(Math.abs(now), Math.abs(then))
          > OTHER_UNIT * Math.min(Math.abs(now), Math.abs(then))) {
        throw Checks.refuse(
            "the checkpoint's time window of %d was for times up to %.0f, and these go up to %.0f, perhaps in another unit; give the window in their unit, with --time-window",
            bound.length(), then, now);
      }
    }
    return bound;
  }

  /** What {@link #of} needs to know beyond the flags. */
  static Map<String, String> fingerprints(Temporal bound, Graph graph) {
    return new TreeMap<>(
        Map.of(
            WINDOW, Long.toString(bound.length()),
            EQUAL, Boolean.toString(bound.includesEqual()),
            END, Long.toString(end(bound, graph))));
  }

  /** The first time after the graph's last event. */
  static long end(Temporal bound, Graph graph) {
    return Times.of(CscGraph.of(graph).host(), bound).end();
  }

  /** The bound of these flags for the items, or null if they are to see all times. */
  @Nullable Temporal bound(ItemSet items, Graph graph) {
    Temporal bound =
        ignore ? null : time == null ? Sight.of(items, graph).time() : Temporal.before(time);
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
   * The bound for the task's sets. Links look back a part of their period, and nodes all the way.
   */
  @Nullable Temporal forTraining(TrainingData loaded) {
    ItemSet items = loaded.task().train();
    Temporal bound = bound(items, loaded.graph());
    if (bound == null || !loaded.task().isLink()) {
      return bound;
    }
    if (bound.includesEqual()) {
      throw Checks.refuse("with --equal-times, a link would see itself; leave it out");
    }
    LongSummaryStatistics times = new LongSummaryStatistics();
    for (String type : items.types()) {
      Times.column(items.columns(type), bound.attribute())
          .ifPresent(column -> LongStream.of(column.toLongArray()).forEach(times));
    }
    long length =
        times.getCount() == 0 ? 0 : (times.getMax() - times.getMin()) / WINDOWS_PER_PERIOD;
    return window == null && length > 0 ? bound.window(length) : bound;
  }
}
