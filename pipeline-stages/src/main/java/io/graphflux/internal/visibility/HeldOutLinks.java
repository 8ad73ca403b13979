package io.graphflux.internal.visibility;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.graph.StoredEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.Lazy;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the edges that are a task's validation and test links, or their reverses. Their labels play
 * no part, or the missing edges would tell them.
 *
 * <p>An edge with a time is hidden from its own link by that time, and is fair evidence for later
 * ones. So it counts only if training goes on after it, as when timed links are split at random.
 */
record HeldOutLinks(TaskSets task, Times times, long trainedUntil) {
  private interface Sink {
    void accept(int row, String edgeType, long position);
  }

  HeldOutLinks(TaskSets task, Times times) {
    this(
        task,
        times,
        times
            .graph()
            .root()
            .derived(
                Arrays.asList(task, times.name(), Long.class),
                Long.class,
                () -> lastTrainingTime(task, times)));
  }

  /** The graph without those edges. Only a type that has any is copied. */
  CscGraph hide() {
    if (times.graph().stored() != null) {
      return hideOnReading();
    }
    Map<String, LongStream.Builder> found = new TreeMap<>();
    for (Listed links : task.listed(1, TaskSets.SPLITS)) {
      find(links, (_, type, at) -> found.computeIfAbsent(type, _ -> LongStream.builder()).add(at));
    }
    CscGraph view = times.graph();
    for (Map.Entry<String, LongStream.Builder> edges : found.entrySet()) {
      long[] positions = edges.getValue().build().sorted().distinct().toArray();
      view = view.withOnly(edges.getKey(), without(view.adjacency(edges.getKey()), positions));
    }
    return view;
  }

  /** How many of the links have such an edge. */
  long countIn(Listed links) {
    BitSet rows = new BitSet();
    find(links, (row, _, _) -> rows.set(row));
    return rows.cardinality();
  }

  /** The same rule, as a test of each edge that is read from a store. */
  private CscGraph hideOnReading() {
    Map<String, StoredEdges.Hidden> hidden = new HashMap<>();
    for (EdgeType type : times.graph().edgeTypes()) {
      EdgeTest ever = heldOut(null).ofType(type.name());
      EdgeTest then = heldOut(times.name()).ofType(type.name());
      EdgeTest edges =
          (source, node, time) ->
              time == Times.TIMELESS
                  ? ever.holds(source, node, time)
                  : then.holds(source, node, time < trainedUntil ? time : Times.TIMELESS);
      hidden.put(type.name(), new StoredEdges.Hidden(edges, times.name()));
    }
    return times.graph().hiding(hidden);
  }

  private Links heldOut(@Nullable String time) {
    CscGraph root = times.graph().root();
    return root.derived(
        Arrays.asList(task, time, Links.class),
        Links.class,
        () ->
            Links.of(task.listed(1, TaskSets.SPLITS), true, type -> Mirrors.of(root, type), time));
  }

  private void find(Listed links, Sink sink) {
    if (times.graph().edgeTypes().contains(EdgeType.of(links.type()))) {
      find(links, links.type(), false, sink);
    }
    Mirrors.of(times.graph(), links.type()).forEach(mirror -> find(links, mirror, true, sink));
  }

  private void find(Listed links, String edgeType, boolean reversed, Sink sink) {
    LongUnaryOperator edgeTime = times.ofEdges(edgeType);
    LongUnaryOperator linkTime = times.ofItems(links);
    for (int row : links.rows().toArray()) {
      long own = linkTime.applyAsLong(row);
      for (long at : times.positions(edgeType, links.key(row, reversed)).toArray()) {
        long time = edgeTime.applyAsLong(at);
        if (Math.min(time, own) == Times.TIMELESS || (time == own && time < trainedUntil)) {
          sink.accept(row, edgeType, at);
        }
      }
    }
  }

  private static long lastTrainingTime(TaskSets task, Times times) {
    return task.listed(0, times.name() == null ? 0 : 1).stream()
        .flatMapToLong(set -> set.rows().asLongStream().map(times.ofItems(set)))
        .max()
        .orElse(Times.TIMELESS);
  }

  private Adjacency without(Adjacency edges, long[] positions) {
    Tensor indptr = allocate(DataType.INT64, edges.indptr().rows());
    Ids before = new Ids(edges.indptr());
    Ids after = new Ids(indptr);
    int removed = 0;
    for (long node = 0; node < indptr.rows(); node++) {
      while (removed < positions.length && positions[removed] < before.get(node)) {
        removed++;
      }
      after.set(node, before.get(node) - removed);
    }
    Tensor sources = without(edges.indices(), positions);
    Lazy<Tensor> ids = new Lazy<>(times.graph().lease(), () -> without(edges.edgeIds(), positions));
    return new Adjacency(indptr, sources, ids, null, edges.sourceCount());
  }

  private Tensor without(Tensor values, long[] positions) {
    DenseTensor out = allocate(values.dataType(), values.rows() - positions.length);
    for (int gap = 0; gap <= positions.length; gap++) {
      long from = gap == 0 ? 0 : positions[gap - 1] + 1;
      long count = (gap == positions.length ? values.rows() : positions[gap]) - from;
      out.slice(from - gap, count).copyFrom(values.slice(from, count));
    }
    return out;
  }

  private DenseTensor allocate(DataType type, long rows) {
    return times.graph().lease().allocateTable(Device.cpu(), type, rows, 1);
  }
}
