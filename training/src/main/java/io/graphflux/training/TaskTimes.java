package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The times of a task on its graph, for models that see only each seed's past. */
public record TaskTimes(Task task, Graph graph) {
  /** The model sees no times, so the window is what tells it which nodes are active now. */
  private static final int WINDOWS_PER_PERIOD = 10;

  /** A clock that shows this many times more, or less, probably counts in another unit. */
  private static final int OTHER_UNIT = 10;

  /** For links, {@code bound} with a window of a tenth of the training period. Nodes get none. */
  public Temporal withUsualWindow(Temporal bound) {
    LongSummaryStatistics times = new LongSummaryStatistics();
    for (String type : task.isLink() ? task.train().types() : List.<String>of()) {
      Times.column(task.train().columns(type), bound.attribute())
          .ifPresent(column -> LongStream.of(column.toLongArray()).forEach(times));
    }
    long length =
        times.getCount() == 0 ? 0 : (times.getMax() - times.getMin()) / WINDOWS_PER_PERIOD;
    return length > 0 ? bound.window(length) : bound;
  }

  /** What is left out of the task's sets, or hidden from its graph, under a bound or none. */
  public List<String> warnings(@Nullable Temporal bound) {
    return requireNonNull(Sight.stated(task.train()).task()).warnings(bound);
  }

  /** Whether a checkpoint may have been trained on each seed's past. */
  public static boolean areIn(Checkpoint saved) {
    return saved.setting(Fingerprints.TIMES).filter(Fingerprints.PAST::equals).isPresent();
  }

  /**
   * The bound that a checkpoint was trained under, or null if there was none.
   *
   * @param window replaces its window, and must if the graph's times seem to have another unit
   */
  public @Nullable Temporal boundOf(Checkpoint saved, @Nullable Long window) {
    boolean timed = areIn(saved);
    Temporal named = saved.setting(Fingerprints.TIME).map(Temporal::before).orElse(null);
    Temporal bound =
        !timed ? null : named == null ? new ItemsOnGraph(task.train(), graph).timeBound() : named;
    if (bound == null) {
      if (window != null || (timed && saved.hasFingerprints())) {
        throw Checks.refuse(
            "a time window needs times, and %s; use a model and a data set that both have them",
            timed ? "this data set has none" : saved.path() + " was trained without");
      }
      return null;
    }
    bound = bound.inclusive(saved.setting(Fingerprints.EQUAL).map(Boolean::valueOf).orElse(false));
    if (saved.setting(Fingerprints.LATEST).map(Boolean::valueOf).orElse(false)) {
      bound = bound.mostRecent();
    }
    if (window != null) {
      return bound.window(window);
    }
    bound =
        saved.setting(Fingerprints.WINDOW).isPresent()
            ? bound.window(saved.parse(Fingerprints.WINDOW, Long::valueOf))
            : withUsualWindow(bound);
    double now = (double) times(bound).end();
    double then = saved.setting(Fingerprints.END).map(Double::valueOf).orElse(now);
    if (bound.length() != Long.MAX_VALUE
        && Math.max(Math.abs(now), Math.abs(then))
            > OTHER_UNIT * Math.min(Math.abs(now), Math.abs(then))) {
      throw Checks.refuse(
          "the checkpoint's time window of %d was for times up to %.0f, and these go up to %.0f, perhaps in another unit; give the window in their unit, with --time-window",
          bound.length(), then, now);
    }
    return bound;
  }

  /**
   * All nodes of a type, under {@code bound}. In a node task a node with a time is seen at that
   * time; any other is seen just after the graph's last event.
   */
  public ItemSet allNodes(String type, Temporal bound) {
    Times all = times(bound);
    int count = graph.nodeCount(type);
    long end = all.end();
    boolean own = !task.isLink() && all.table(FeatureKey.Domain.NODE, type) != null;
    long[] times = LongStream.range(0, count).map(own ? all.ofNodes(type) : _ -> end).toArray();
    for (ItemSet items : List.of(task.train(), task.validation(), task.test())) {
      if (!task.isLink() && items.types().contains(type)) {
        Tensor listed = Times.column(items.columns(type), bound.attribute()).orElse(null);
        for (long row = 0; listed != null && row < listed.rows(); row++) {
          times[(int) items.column(type, "seeds").getLong(row, 0)] = listed.getLong(row, 0);
        }
      }
    }
    Tensor nodes = Tensor.of(IntStream.range(0, count).toArray());
    return ItemSet.builder()
        .add(type, Map.of("seeds", nodes, "timestamp", Tensor.ofLongs(times)))
        .build()
        .with(task.train().visibility())
        .withTimes(bound);
  }

  private Times times(Temporal bound) {
    return Times.of(CscGraph.of(graph).host(), bound);
  }
}
