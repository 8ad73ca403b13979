package io.graphflux.internal.visibility;

import static io.graphflux.features.FeatureKey.Domain.EDGE;
import static io.graphflux.features.FeatureKey.Domain.NODE;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.cpu.Search;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.graph.CscGraph;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * The destinations that negative links of one type are drawn from: a ticket for each node, or by
 * degree for each of its in-edges, in the order in which they come to exist.
 *
 * @param countAt how many tickets exist at a time
 * @param since by node, the time of its first ticket
 */
record Destinations(LongUnaryOperator countAt, LongToIntFunction node, IntToLongFunction since) {
  static Destinations of(Times times, EdgeType type, boolean byDegree) {
    CscGraph graph = times.graph();
    int nodeCount = graph.nodeCount(type.destination());
    long count = byDegree ? graph.edgeCount(type.name()) : nodeCount;
    LongToIntFunction node =
        byDegree ? new Rows(graph.adjacency(type.name()))::rowHolding : ticket -> (int) ticket;
    if (times.name() == null) {
      return new Destinations(_ -> count, node, _ -> Times.TIMELESS);
    }
    Supplier<long[]> arrivals =
        () -> byDegree ? ofEdges(times, type) : ofNodes(times, type.destination());
    return graph.derived(
        List.of(times, type, byDegree),
        Destinations.class,
        () -> inOrderOf(arrivals.get(), node, nodeCount));
  }

  private static Destinations inOrderOf(long[] arrivals, LongToIntFunction node, int nodeCount) {
    long[] order = CscBuilder.stableOrder(arrivals);
    int[] nodes = new int[order.length];
    long[] sorted = new long[order.length];
    long[] first = never(nodeCount);
    for (int i = order.length - 1; i >= 0; i--) {
      int ticket = (int) order[i];
      nodes[i] = node.applyAsInt(ticket);
      sorted[i] = arrivals[ticket];
      first[nodes[i]] = sorted[i];
    }
    return new Destinations(
        time -> Search.firstLongAbove(MemorySegment.ofArray(sorted), 0, sorted.length, time),
        ticket -> nodes[(int) ticket],
        id -> first[id]);
  }

  /** By position, the first time at which an edge can be seen and its destination exists. */
  private static long[] ofEdges(Times times, EdgeType type) {
    Rows rows = new Rows(times.graph().adjacency(type.name()));
    LongUnaryOperator own = times.ofEdges(type.name());
    LongUnaryOperator source = times.ofNodes(type.source());
    LongUnaryOperator destination = times.ofNodes(type.destination());
    long[] arrivals = new long[Math.toIntExact(times.graph().edgeCount(type.name()))];
    for (int at = 0; at < arrivals.length; at++) {
      long seen = Math.max(own.applyAsLong(at), source.applyAsLong(rows.neighbor(at))) + 1;
      arrivals[at] = Math.max(seen, destination.applyAsLong(rows.rowHolding(at)));
    }
    return arrivals;
  }

  /** A node exists from its own time on, or else once an edge with a time has touched it. */
  private static long[] ofNodes(Times times, String nodeType) {
    CscGraph graph = times.graph();
    List<EdgeType> timed =
        graph.edgeTypes().stream()
            .filter(type -> type.source().equals(nodeType) || type.destination().equals(nodeType))
            .filter(type -> times.table(EDGE, type.name()) != null)
            .toList();
    long[] first = never(graph.nodeCount(nodeType));
    if (timed.isEmpty() || times.table(NODE, nodeType) != null) {
      Arrays.setAll(first, times.ofNodes(nodeType)::applyAsLong);
      return first;
    }
    for (EdgeType type : timed) {
      Rows rows = new Rows(graph.adjacency(type.name()));
      LongUnaryOperator timeAt = times.ofEdges(type.name());
      for (int node = 0; node < graph.nodeCount(type.destination()); node++) {
        for (long at = rows.start(node); at < rows.end(node); at++) {
          long after = timeAt.applyAsLong(at) + 1;
          if (type.destination().equals(nodeType)) {
            first[node] = Math.min(first[node], after);
          }
          if (type.source().equals(nodeType)) {
            first[rows.neighbor(at)] = Math.min(first[rows.neighbor(at)], after);
          }
        }
      }
    }
    return first;
  }

  private static long[] never(int count) {
    return LongStream.generate(() -> Long.MAX_VALUE).limit(count).toArray();
  }
}
