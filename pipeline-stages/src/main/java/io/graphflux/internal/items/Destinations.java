package io.graphflux.internal.items;

import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.cpu.Search;
import io.graphflux.internal.graph.Adjacency;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.sampling.Timeline;
import io.graphflux.internal.visibility.Times;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The destinations that negative links of one type are drawn from: a ticket for each node, or by
 * degree for each of its in-edges, in the order in which they come to exist.
 *
 * @param times when each ticket comes to exist, ascending; null if all always do
 * @param since by node, the time of its first ticket
 */
record Destinations(
    long count, LongToIntFunction node, long @Nullable [] times, IntToLongFunction since) {
  private record Key(String edgeType, boolean byDegree, String time) {}

  /** {@code graph} is on the host, and {@code time} is null for seeds without times. */
  static Destinations of(CscGraph graph, String edgeType, boolean byDegree, @Nullable String time) {
    Adjacency edges = graph.adjacency(edgeType);
    Destinations all =
        new Destinations(
            byDegree ? edges.edgeCount() : edges.destinationCount(),
            byDegree ? new Rows(edges)::rowHolding : ticket -> (int) ticket,
            null,
            _ -> Times.TIMELESS);
    return time == null
        ? all
        : graph.derived(
            new Key(edgeType, byDegree, time),
            Destinations.class,
            () ->
                all.inOrderOf(
                    byDegree
                        ? edgeArrivals(graph, EdgeType.of(edgeType), time)
                        : nodeArrivals(graph, EdgeType.of(edgeType).destination(), time),
                    edges.destinationCount()));
  }

  /** How many tickets exist at {@code time}. */
  long countAt(long time) {
    return times == null
        ? count
        : Search.firstLongAbove(MemorySegment.ofArray(times), 0, count, time);
  }

  private Destinations inOrderOf(long[] arrivals, int nodeCount) {
    int[] tickets =
        LongStream.of(Timeline.stableOrder(arrivals)).mapToInt(key -> (int) key).toArray();
    int[] nodes = IntStream.of(tickets).map(node::applyAsInt).toArray();
    long[] sorted = IntStream.of(tickets).mapToLong(ticket -> arrivals[ticket]).toArray();
    long[] first = new long[nodeCount];
    Arrays.fill(first, Long.MAX_VALUE);
    for (int i = nodes.length - 1; i >= 0; i--) {
      first[nodes[i]] = sorted[i];
    }
    return new Destinations(count, ticket -> nodes[(int) ticket], sorted, id -> first[id]);
  }

  /** By position, the first time at which an edge can be seen and its destination exists. */
  private static long[] edgeArrivals(CscGraph graph, EdgeType type, String time) {
    Adjacency edges = graph.adjacency(type.name());
    Rows rows = new Rows(edges);
    LongUnaryOperator own =
        Times.reader(graph, FeatureKey.edge(type.name(), time))
            .compose(new Ids(edges.edgeIds())::get);
    LongUnaryOperator source = Times.reader(graph, FeatureKey.node(type.source(), time));
    LongUnaryOperator destination = Times.reader(graph, FeatureKey.node(type.destination(), time));
    return LongStream.range(0, edges.edgeCount())
        .map(
            at ->
                Math.max(
                    Math.max(own.applyAsLong(at), source.applyAsLong(rows.neighbor(at))) + 1,
                    destination.applyAsLong(rows.rowHolding(at))))
        .toArray();
  }

  /** A node exists from its own time on, or else once an edge with a time has touched it. */
  private static long[] nodeArrivals(CscGraph graph, String nodeType, String time) {
    List<EdgeType> timed =
        graph.edgeTypes().stream()
            .filter(type -> type.source().equals(nodeType) || type.destination().equals(nodeType))
            .filter(type -> graph.attributes().containsKey(FeatureKey.edge(type.name(), time)))
            .toList();
    FeatureKey own = FeatureKey.node(nodeType, time);
    if (timed.isEmpty() || graph.attributes().containsKey(own)) {
      return LongStream.range(0, graph.nodeCount(nodeType)).map(Times.reader(graph, own)).toArray();
    }
    long[] first = new long[graph.nodeCount(nodeType)];
    Arrays.fill(first, Long.MAX_VALUE);
    for (EdgeType type : timed) {
      Adjacency edges = graph.adjacency(type.name());
      Rows rows = new Rows(edges);
      LongUnaryOperator timeAt =
          Times.reader(graph, FeatureKey.edge(type.name(), time))
              .compose(new Ids(edges.edgeIds())::get);
      for (int node = 0; node < edges.destinationCount(); node++) {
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
}
