package io.graphflux.internal.visibility;

import static io.graphflux.features.FeatureKey.Domain.NODE;
import static io.graphflux.internal.visibility.TaskSets.SPLITS;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Elements;
import io.graphflux.sampling.Temporal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the times that items obey without being told to, and asks where there is any doubt. */
final class TimeNames {
  /** The names that need no question. */
  static final List<String> USUAL = List.of("timestamp", "time");

  private static final List<String> NEVER = List.of("seeds", "labels", "indexes");
  private static final Pattern LIKE_A_TIME =
      Pattern.compile("(?i)(.*_)?(time|timestamp|ts|date|datetime|year|day)s?|.*_at");

  private TimeNames() {}

  /** The columns that may be times: by their name, or as whole numbers that the graph has too. */
  static Stream<String> ofItems(Map<String, Tensor> columns, Graph graph) {
    return columns.entrySet().stream()
        .filter(column -> !NEVER.contains(column.getKey()) && column.getValue().columns() == 1)
        .filter(
            column ->
                LIKE_A_TIME.matcher(column.getKey()).matches()
                    || (!column.getValue().dataType().isFloat()
                        && keys(graph).anyMatch(key -> key.name().equals(column.getKey()))))
        .map(Map.Entry::getKey);
  }

  /** The attributes and features that may be times. */
  private static List<String> ofGraph(Graph graph, Collection<String> ofItems) {
    return keys(graph)
        .map(FeatureKey::name)
        .distinct()
        .filter(name -> ofItems.contains(name) || LIKE_A_TIME.matcher(name).matches())
        .sorted()
        .toList();
  }

  /** The bound for items that may have times under these names. A lone "time" may be a duration. */
  static @Nullable Temporal bound(Collection<String> ofItems, Graph graph) {
    List<String> names = ofItems.isEmpty() ? List.of() : ofGraph(graph, ofItems);
    if (names.isEmpty()) {
      return ofItems.contains("timestamp") ? Temporal.before("timestamp") : null;
    }
    if (names.size() > 1
        || !USUAL.containsAll(names)
        || USUAL.stream().noneMatch(ofItems::contains)) {
      throw question(
          "the seeds may have times in " + ofItems + ", and the graph in " + names,
          Stream.concat(names.stream(), ofItems.stream()).distinct().toList());
    }
    return Temporal.before(names.getFirst());
  }

  /** The bound for a task's sets, which may be split by the nodes' times without listing them. */
  static @Nullable Temporal ofTask(TaskSets task, CscGraph graph) {
    List<String> names = new ArrayList<>(task.timeColumns());
    if (!task.isLink() && USUAL.stream().noneMatch(names::contains)) {
      ofGraph(graph, List.of()).stream()
          .filter(name -> !names.contains(name) && isSplitBy(name, task, graph))
          .forEach(names::add);
    }
    Temporal time = bound(names, graph);
    // Edges that come into being with a node, such as those from its authors, are not its future.
    return time != null && task.listed(0, SPLITS).stream().allMatch(Times.of(graph, time)::areOwn)
        ? time.inclusive()
        : time;
  }

  /**
   * Compares held-out with training nodes, pair by pair. Nearly all are later; or as many are
   * earlier, give or take a tenth of the pairs and three standard deviations; or the user must say.
   */
  private static boolean isSplitBy(String name, TaskSets task, CscGraph graph) {
    double[] training = sample(name, task.listed(0, 1), graph);
    boolean random = true;
    for (int split = 1; split < SPLITS; split++) {
      double[] heldOut = sample(name, task.listed(split, split + 1), graph);
      long later = 0;
      long earlier = 0;
      for (double time : heldOut) {
        later += DoubleStream.of(training).filter(other -> time > other).count();
        earlier += DoubleStream.of(training).filter(other -> time < other).count();
      }
      if (TimeChecks.nearlyAll(later, later + earlier)) {
        return true;
      }
      double margin = 0.1 + Math.sqrt(3.0 / training.length + 3.0 / heldOut.length);
      random &=
          later == earlier || Math.abs(later - earlier) < margin * training.length * heldOut.length;
    }
    if (!random) {
      throw question(
          "by their \"" + name + "\", the nodes are split neither at random nor in order",
          ofGraph(graph, List.of()));
    }
    return false;
  }

  private static double[] sample(String name, List<Listed> sets, CscGraph graph) {
    DoubleStream.Builder values = DoubleStream.builder();
    for (Listed set : sets) {
      Tensor own =
          keys(graph).anyMatch(FeatureKey.node(set.type(), name)::equals)
              ? Times.of(graph, Temporal.before(name)).table(NODE, set.type())
              : null;
      if (own != null && own.columns() == 1) {
        set.sample()
            .mapToDouble(
                row -> Elements.getDouble(own.segment(), own.dataType(), set.key(row, false)))
            .forEach(values);
      }
    }
    return values.build().toArray();
  }

  private static IllegalArgumentException question(String doubt, List<String> names) {
    return Checks.refuse(
        "%s; to show each seed only its past, name all that are times, as in --time %s, ItemSet.withTimes or time_attr; to show it all edges, use --ignore-times, ItemSet.ignoringTimes() or ignore_times=True",
        doubt, String.join(",", names));
  }

  private static Stream<FeatureKey> keys(Graph graph) {
    Stream<FeatureKey> attributes = CscGraph.of(graph).attributes().stream();
    return Stream.concat(attributes, Origin.features(graph).keys().stream());
  }
}
