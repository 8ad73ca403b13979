package io.graphflux.internal.graph;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Puts a store's answer in the order of a loaded graph, on which every draw depends. */
final class Arrangement {
  private final StoredEdges store;
  private final Answer answer;
  private final int[] nodes;

  /** Where each node's edges start in {@link #order}. */
  private final int[] starts;

  private final int[] order;

  /** Leaves out the edges that the store's view hides. */
  Arrangement(StoredEdges store, Answer answer) {
    answer.end();
    this.store = store;
    this.answer = answer;
    nodes = answer.nodes();
    StoredEdges.Hidden hidden = store.hidden().get(answer.edgeType());
    IntPredicate shown = hidden == null ? _ -> true : hiding(hidden).negate();
    starts = new int[nodes.length + 1];
    for (int edge = 0; edge < answer.count(); edge++) {
      starts[answer.row(edge) + 1] += shown.test(edge) ? 1 : 0;
    }
    for (int row = 0; row < nodes.length; row++) {
      starts[row + 1] += starts[row];
    }
    order = new int[starts[nodes.length]];
    int[] next = starts.clone();
    for (int edge = 0; edge < answer.count(); edge++) {
      if (shown.test(edge)) {
        order[next[answer.row(edge)]++] = edge;
      }
    }
    for (int row = 0; row < nodes.length; row++) {
      sortByNeighbor(starts[row], starts[row + 1]);
    }
  }

  /** With a {@code time}, each row is ordered by the later of its edges' and sources' times. */
  Excerpt excerpt(@Nullable String time, Excerpt.Memory memory) {
    return BriefAccess.call(() -> write(time, memory));
  }

  private Excerpt write(@Nullable String time, Excerpt.Memory memory) {
    Tensor times = null;
    if (time != null) {
      IntToLongFunction own = timeOf(time);
      Tensor born = store.nodeAttributes().get(FeatureKey.node(answer.type().source(), time));
      IntToLongFunction seen =
          born == null
              ? own
              : edge -> Math.max(own.applyAsLong(edge), born.getLong(answer.neighbor(edge), 0));
      for (int row = 0; row < nodes.length; row++) {
        sortBy(seen, starts[row], starts[row + 1]);
      }
      times = column(DataType.INT64, seen, memory);
    }
    Map<FeatureKey, Tensor> values = new LinkedHashMap<>();
    store
        .columns()
        .forEach(
            (key, name) -> {
              if (key.type().equals(answer.edgeType())) {
                long[] bits = answer.values(name);
                DataType type = answer.isFloat(name) ? DataType.FLOAT64 : DataType.INT64;
                values.put(key, column(type, edge -> bits[edge], memory));
              }
            });
    Tensor indptr = memory.vector(DataType.INT64, starts.length);
    Ids ends = new Ids(indptr);
    for (int row = 0; row < starts.length; row++) {
      ends.set(row, starts[row]);
    }
    Tensor neighbors = column(DataType.INT32, answer::neighbor, memory);
    Tensor ids = column(store.idType(answer.edgeType()), answer::id, memory);
    return new Excerpt(
        nodes, new Adjacency(indptr, neighbors, ids, times, answer.neighborCount()), values);
  }

  private IntPredicate hiding(StoredEdges.Hidden hidden) {
    IntToLongFunction time = timeOf(hidden.time());
    return edge ->
        hidden.edges().holds(answer.source(edge), answer.destination(edge), time.applyAsLong(edge));
  }

  private IntToLongFunction timeOf(@Nullable String time) {
    String name =
        time == null ? null : store.columns().get(FeatureKey.edge(answer.edgeType(), time));
    if (name == null) {
      return _ -> Long.MIN_VALUE;
    }
    long[] bits = answer.values(name);
    return answer.isFloat(name)
        ? edge -> answer.whole(name, Double.longBitsToDouble(bits[edge]))
        : edge -> bits[edge];
  }

  private void sortByNeighbor(int from, int to) {
    if (firstOutOfOrder(from, to) < to) {
      sortBy(answer::id, from, to);
      sortBy(answer::neighbor, from, to);
      int repeat = firstOutOfOrder(from, to);
      if (repeat < to) {
        throw answer.refuse(
            "gave the edge with the id " + answer.id(order[repeat]) + " twice; give each once");
      }
    }
  }

  private int firstOutOfOrder(int from, int to) {
    for (int at = from + 1; at < to; at++) {
      int step = answer.neighbor(order[at]) - answer.neighbor(order[at - 1]);
      if (step < 0 || (step == 0 && answer.id(order[at]) <= answer.id(order[at - 1]))) {
        return at;
      }
    }
    return to;
  }

  private void sortBy(IntToLongFunction key, int from, int to) {
    int[] edges = Arrays.copyOfRange(order, from, to);
    long[] keys = new long[edges.length];
    Arrays.setAll(keys, i -> key.applyAsLong(edges[i]));
    long[] places = CscBuilder.stableOrder(keys);
    for (int i = 0; i < edges.length; i++) {
      order[from + i] = edges[(int) places[i]];
    }
  }

  private Tensor column(DataType type, IntToLongFunction bits, Excerpt.Memory memory) {
    Tensor column = memory.vector(type, order.length);
    Ids out = new Ids(column.segment(), type.bytes() == Long.BYTES);
    for (int at = 0; at < order.length; at++) {
      out.set(at, bits.applyAsLong(order[at]));
    }
    return column;
  }
}
