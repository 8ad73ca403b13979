package io.graphflux.internal.visibility;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.Adjacency;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the edges that are a task's validation and test links, or their reverses.
 *
 * <p>An edge with a time is hidden from its own link by that time, and is fair evidence for later
 * ones. So it counts only if training goes on after it, as when timed links are split at random.
 *
 * @param graph on the host, with its times complete
 * @param time the attribute that bounds sampling, if any
 */
record HeldOutLinks(TaskSets task, CscGraph graph, @Nullable String time) {
  private interface Sink {
    void accept(int row, String edgeType, boolean reversed, long position);
  }

  /** The graph without those edges. Only a type that has any is copied. */
  CscGraph hide() {
    Map<String, LongStream.Builder> found = new TreeMap<>();
    for (int split = 1; split < TaskSets.SPLITS; split++) {
      task.listed(split)
          .forEach(
              (type, columns) ->
                  find(
                      type,
                      columns,
                      (_, edgeType, _, position) ->
                          found
                              .computeIfAbsent(edgeType, _ -> LongStream.builder())
                              .add(position)));
    }
    CscGraph view = graph;
    for (Map.Entry<String, LongStream.Builder> edges : found.entrySet()) {
      long[] positions = edges.getValue().build().sorted().distinct().toArray();
      view = view.withOnly(edges.getKey(), without(graph.adjacency(edges.getKey()), positions));
    }
    return view;
  }

  /** A line for each type of a set that has links in the graph. */
  List<String> describe(int split) {
    List<String> lines = new ArrayList<>();
    task.listed(split)
        .forEach(
            (type, columns) -> {
              BitSet any = new BitSet();
              BitSet given = new BitSet();
              find(
                  type,
                  columns,
                  (row, _, reversed, _) -> {
                    any.set(row);
                    given.set(row, given.get(row) || !reversed);
                  });
              if (!any.isEmpty()) {
                lines.add(
                    String.format(
                        Locale.ROOT,
                        "%d of %d positive %s links%s are in the graph (%d as given, %d only reversed), and are hidden from this task",
                        any.cardinality(),
                        TaskSets.positives(columns).count(),
                        TaskSets.NAMES.get(split),
                        Checks.ofType(type),
                        given.cardinality(),
                        any.cardinality() - given.cardinality()));
              }
            });
    return lines;
  }

  private void find(String type, Map<String, Tensor> columns, Sink sink) {
    if (graph.edgeTypes().contains(EdgeType.of(type))) {
      find(columns, type, false, sink);
    }
    Mirrors.of(graph, type).forEach(mirror -> find(columns, mirror, true, sink));
  }

  private void find(Map<String, Tensor> columns, String edgeType, boolean reversed, Sink sink) {
    Adjacency edges = graph.adjacency(edgeType);
    Rows rows = new Rows(edges);
    LongUnaryOperator timeAt =
        time == null
            ? _ -> Times.TIMELESS
            : Times.reader(graph, FeatureKey.edge(edgeType, time))
                .compose(new Ids(edges.edgeIds())::get);
    LongUnaryOperator seedTime = timesOf(columns);
    long trainedUntil =
        time == null
            ? Times.TIMELESS
            : task.listed(0).values().stream()
                .flatMapToLong(
                    training -> TaskSets.positives(training).asLongStream().map(timesOf(training)))
                .max()
                .orElse(Times.TIMELESS);
    TaskSets.positives(columns)
        .forEach(
            row -> {
              long key =
                  reversed
                      ? Links.reversed(TaskSets.key(columns, row))
                      : TaskSets.key(columns, row);
              long own = seedTime.applyAsLong(row);
              // The graph may be another than the task's, with fewer nodes.
              if (key >> 32 < edges.destinationCount()) {
                rows.positions((int) (key >> 32), (int) key)
                    .filter(
                        at ->
                            timeAt.applyAsLong(at) == Times.TIMELESS
                                || (timeAt.applyAsLong(at) == own && own < trainedUntil))
                    .forEach(at -> sink.accept(row, edgeType, reversed, at));
              }
            });
  }

  private LongUnaryOperator timesOf(Map<String, Tensor> columns) {
    Tensor times = time == null ? null : Times.column(columns, time).orElse(null);
    return row -> times == null ? Times.TIMELESS : times.getLong(row, 0);
  }

  private Adjacency without(Adjacency edges, long[] positions) {
    Tensor indptr =
        graph.lease().allocateTable(Device.cpu(), DataType.INT64, edges.indptr().rows(), 1);
    Ids before = new Ids(edges.indptr());
    Ids after = new Ids(indptr);
    int removed = 0;
    for (long node = 0; node < indptr.rows(); node++) {
      while (removed < positions.length && positions[removed] < before.get(node)) {
        removed++;
      }
      after.set(node, before.get(node) - removed);
    }
    return new Adjacency(
        indptr,
        without(edges.indices(), positions),
        without(edges.edgeIds(), positions),
        null,
        edges.sourceCount());
  }

  private Tensor without(Tensor values, long[] positions) {
    Tensor out =
        graph
            .lease()
            .allocateTable(Device.cpu(), values.dataType(), values.rows() - positions.length, 1);
    long size = values.dataType().bytes();
    for (int gap = 0; gap <= positions.length; gap++) {
      long from = gap == 0 ? 0 : positions[gap - 1] + 1;
      long to = gap == positions.length ? values.rows() : positions[gap];
      MemorySegment.copy(
          values.segment(), from * size, out.segment(), (from - gap) * size, (to - from) * size);
    }
    return out;
  }
}
