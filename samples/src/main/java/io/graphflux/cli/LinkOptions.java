package io.graphflux.cli;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.fit.Fingerprints;
import io.graphflux.internal.sampling.TemporalOptions;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.training.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for training on links and on times, and what they add to a pipeline. */
final class LinkOptions {

  /** The model sees no times, so the window is what tells it which nodes are active now. */
  private static final int WINDOWS_PER_PERIOD = 10;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negatives drawn for each training link without a label (default: 1).")
  private int negatives = 1;

  @Option(
      names = "--eval-negatives",
      paramLabel = "K",
      description = "Drawn negatives that a held-out link is ranked against (default: 100).")
  private @Nullable Integer heldOutNegatives;

  @Option(
      names = "--true-negatives",
      description = "In training, never draw an edge as a negative. Held-out links never get one.")
  private boolean trueOnly;

  @Option(
      names = "--reverse",
      paramLabel = "EDGE_TYPE=EDGE_TYPE",
      split = ",",
      description =
          "Edge types that hold each other's reverses (default: found from names and edges).")
  private List<String> reverses = new ArrayList<>();

  @Option(
      names = "--time",
      paramLabel = "NAME",
      description = "The graph's attribute with times (default: timestamp, if the seeds have one).")
  private @Nullable String time;

  @Option(
      names = "--most-recent",
      description = "With times, take the latest edges, not random ones.")
  private boolean mostRecent;

  @Option(
      names = "--time-window",
      paramLabel = "LENGTH",
      description =
          "With times, see only edges this recent (default: a tenth of the training period).")
  private @Nullable Long window;

  @Option(names = "--ignore-times", description = "Let seeds with times see later edges too.")
  private boolean ignoreTimes;

  /** The time bound that a run was saved with. */
  static LinkOptions of(CheckpointFile saved) {
    LinkOptions options = new LinkOptions();
    options.time = saved.settings().get("--time");
    options.mostRecent = Boolean.parseBoolean(saved.settings().get("--most-recent"));
    options.window =
        saved
            .fingerprint(SampledJob.WINDOW)
            .or(() -> Optional.ofNullable(saved.settings().get("--time-window")))
            .map(Long::valueOf)
            .orElse(null);
    // Release 0.1.0 has no such fingerprint, but with times it always set the embedding width.
    boolean widthSet = saved.settings().containsKey("--embedding-width");
    options.ignoreTimes = !Fingerprints.wasTimed(saved).orElse(widthSet);
    return options;
  }

  /** Seeds with a time see only what came before it. */
  Optional<TemporalOptions> temporal(Workbench bench) {
    ItemSet items = bench.task().train();
    TemporalOptions own = Sight.of(items, bench.graph()).time();
    String name = time != null || own == null ? time : own.attribute();
    if (ignoreTimes || name == null) {
      if (time != null || mostRecent || window != null) {
        throw Checks.refuse(
            "%s needs times, %s",
            time != null ? "--time" : mostRecent ? "--most-recent" : "--time-window",
            ignoreTimes
                ? "so leave out --ignore-times"
                : "and the seeds have no \"timestamp\"; name them with --time");
      }
      return Optional.empty();
    }
    long length = window == null ? period(items, name) / WINDOWS_PER_PERIOD : window;
    Temporal recent =
        window == null && length == 0
            ? Temporal.before(name)
            : Temporal.before(name).window(length);
    return Optional.of((TemporalOptions) (mostRecent ? recent.mostRecent() : recent));
  }

  /** Gives one of the task's sets the time bound of these flags. */
  UnaryOperator<ItemSet> sight(Workbench bench) {
    Optional<TemporalOptions> bound = temporal(bench);
    return items -> bound.map(items::withTimes).orElseGet(items::ignoringTimes);
  }

  /** From the first link's time to the last's; 0 for nodes, which see their whole past. */
  private static long period(ItemSet items, String time) {
    LongSummaryStatistics times = new LongSummaryStatistics();
    for (String type : items.types()) {
      Tensor column = Times.column(items.columns(type), time).orElse(null);
      if (column != null && items.column(type, "seeds").columns() == 2) {
        LongStream.range(0, column.rows()).forEach(row -> times.accept(column.getLong(row, 0)));
      }
    }
    return times.getCount() == 0 ? 0 : Math.max(0, times.getMax() - times.getMin());
  }

  /** Refuses the flags that a node task would ignore. */
  void requireNoLinkFlags(Task task) {
    String flag =
        negatives != 1
            ? "--negatives"
            : heldOutNegatives != null
                ? "--eval-negatives"
                : trueOnly ? "--true-negatives" : "--reverse";
    if (negatives != 1 || heldOutNegatives != null || trueOnly || !reverses.isEmpty()) {
      throw Checks.refuse(
          "%s is for links, and the task \"%s\" is on nodes; leave it out, or choose another"
              + " --task",
          flag, task.name());
    }
  }

  int trainingNegatives() {
    return negatives;
  }

  /** For a held-out link that {@code metric} is to judge. */
  int negativesFor(Metric metric) {
    int ranked = requireNonNullElse(heldOutNegatives, metric.negativesPerLink());
    Checks.atLeast("--eval-negatives", "the number of negatives", ranked, 1);
    return metric.negativesPerLink() == 1 ? negatives : ranked;
  }

  /**
   * Draws negatives, and hides the seed links and their reverses, which would give the answer away.
   */
  Stage<SeedBatch, SeedBatch> stages(Graph graph, int count, boolean temporal) {
    Negatives uniform = Negatives.uniform(count);
    Stage<SeedBatch, SeedBatch> drawn =
        Stages.sampleNegatives(graph, trueOnly ? uniform.trueOnly() : uniform);
    ReverseEdges rules = ReverseEdges.sameType();
    for (String pair : reverses) {
      String[] types = pair.split("=", -1);
      if (types.length != 2) {
        throw Checks.refuse("--reverse is \"%s\"; write it as EDGE_TYPE=EDGE_TYPE", pair);
      }
      rules = rules.with(types[0], types[1]);
    }
    // A time bound already hides a seed link, and earlier ones between its ends are fair.
    return temporal && reverses.isEmpty()
        ? drawn
        : drawn.then(Stages.excludeSeedEdges(graph, rules));
  }
}
