package io.graphflux.cli;

import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for training on links and on times, and what they add to a pipeline. */
final class LinkOptions {
  private static final String TIMESTAMP = "timestamp";

  /** The model sees no times, so the window is what tells it which nodes are active now. */
  private static final int WINDOWS_PER_PERIOD = 10;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negatives drawn for each link without a label (default: 1).")
  private int negatives = 1;

  @Option(
      names = "--true-negatives",
      description = "Never draw an edge of the graph as a negative.")
  private boolean trueOnly;

  @Option(
      names = "--reverse",
      paramLabel = "EDGE_TYPE=EDGE_TYPE",
      split = ",",
      description =
          "Edge types that hold each other's reverses (default: found from the node types).")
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

  static boolean haveTimes(ItemSet items) {
    return items.types().stream().anyMatch(type -> items.columns(type).containsKey(TIMESTAMP));
  }

  /** Seeds with a time see only what came before it. */
  Optional<Temporal> temporal(ItemSet items) {
    if (time == null && !haveTimes(items)) {
      if (mostRecent || window != null) {
        throw Checks.refuse(
            "%s needs times, and the seeds have no \"%s\"; name them with --time",
            mostRecent ? "--most-recent" : "--time-window", TIMESTAMP);
      }
      return Optional.empty();
    }
    Temporal before = Temporal.before(time == null ? TIMESTAMP : time);
    long length = window == null ? period(items) / WINDOWS_PER_PERIOD : window;
    Temporal recent = window == null && length == 0 ? before : before.window(length);
    return Optional.of(mostRecent ? recent.mostRecent() : recent);
  }

  /** From the first link's time to the last's; 0 for nodes, which see their whole past. */
  private long period(ItemSet items) {
    LongSummaryStatistics times = new LongSummaryStatistics();
    for (String type : items.types()) {
      Map<String, Tensor> columns = items.columns(type);
      Tensor column = columns.get(time != null && columns.containsKey(time) ? time : TIMESTAMP);
      if (column != null && items.column(type, "seeds").columns() == 2) {
        LongStream.range(0, column.rows()).forEach(row -> times.accept(column.getLong(row, 0)));
      }
    }
    return times.getCount() == 0 ? 0 : Math.max(0, times.getMax() - times.getMin());
  }

  /** Refuses the flags that a node task would ignore. */
  void requireNoLinkFlags(Task task) {
    String flag = negatives != 1 ? "--negatives" : trueOnly ? "--true-negatives" : "--reverse";
    if (negatives != 1 || trueOnly || !reverses.isEmpty()) {
      throw Checks.refuse(
          "%s is for links, and the task \"%s\" is on nodes; leave it out, or choose another"
              + " --task",
          flag, task.name());
    }
  }

  Stage<SeedBatch, SeedBatch> negatives(Graph graph) {
    Negatives uniform = Negatives.uniform(negatives);
    return Stages.sampleNegatives(graph, trueOnly ? uniform.trueOnly() : uniform);
  }

  /** Hides the seed links and their reverses, either of which would give the answer away. */
  Stage<SeedBatch, SeedBatch> exclusion(Graph graph, List<String> linkTypes) {
    ReverseEdges rules = ReverseEdges.sameType();
    Set<String> paired = new HashSet<>();
    for (String pair : reverses) {
      String[] types = pair.split("=", -1);
      if (types.length != 2) {
        throw Checks.refuse("--reverse is \"%s\"; write it as EDGE_TYPE=EDGE_TYPE", pair);
      }
      rules = rules.with(types[0], types[1]);
      paired.addAll(List.of(types));
    }
    for (String type : linkTypes) {
      if (!paired.contains(type)) {
        for (EdgeType reverse : reverseOf(EdgeType.of(type), graph)) {
          rules = rules.with(type, reverse.name());
          paired.addAll(List.of(type, reverse.name()));
        }
      }
    }
    return Stages.excludeSeedEdges(graph, rules);
  }

  /** The other type that holds the reverses of {@code type}, if there is one. */
  private static List<EdgeType> reverseOf(EdgeType type, Graph graph) {
    List<EdgeType> backward =
        graph.edgeTypes().stream()
            .filter(
                other ->
                    other.source().equals(type.destination())
                        && other.destination().equals(type.source()))
            .toList();
    List<EdgeType> named =
        backward.stream()
            .filter(
                other ->
                    other.relation().equals("rev_" + type.relation())
                        || type.relation().equals("rev_" + other.relation()))
            .toList();
    if (!named.isEmpty() || type.source().equals(type.destination())) {
      return named;
    }
    if (backward.size() > 1) {
      throw Checks.refuse(
          "train: any of %s may hold the reverses of \"%s\", which must be hidden; name the one"
              + " with --reverse",
          backward, type);
    }
    return backward;
  }
}
