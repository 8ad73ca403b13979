package io.graphflux.internal.visibility;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Tables that samplers derive from a graph: built once on the host, then placed beside the graph.
 */
public final class GraphTables {
  private GraphTables() {}

  /** The transpose: row {@code v} holds the destinations of the edges that leave {@code v}. */
  public static Adjacency outEdges(CscGraph graph, String edgeType) {
    return placed(
        graph,
        List.of("out-edges", edgeType),
        host -> transpose(host.adjacency(edgeType), host.lease()));
  }

  /** Whether the edges of a type, or their sources, have the attribute {@code time}. */
  public static boolean isTimed(CscGraph graph, EdgeType type, @Nullable String time) {
    return time != null
        && (graph.attributes().contains(FeatureKey.edge(type.name(), time))
            || graph.attributes().contains(FeatureKey.node(type.source(), time)));
  }

  /** The in-edges ordered by time, or as they are for a type without times. */
  public static Adjacency byTime(CscGraph graph, EdgeType type, @Nullable String attribute) {
    if (attribute == null || !isTimed(graph, type, attribute)) {
      return graph.adjacency(type.name());
    }
    return placed(
        graph, List.of("by time", type, attribute), host -> Timeline.sort(host, type, attribute));
  }

  /** float32 weights by position in the adjacency that {@code timeAttribute} selects. */
  public static Tensor weights(
      CscGraph graph, EdgeType type, String attribute, @Nullable String timeAttribute) {
    return graph.derived(
        Arrays.asList("weights", type, attribute, timeAttribute),
        Tensor.class,
        () -> {
          CscGraph host = graph.host();
          if (!host.equals(graph)) {
            return graph
                .lease()
                .place(weights(host, type, attribute, timeAttribute), graph.device());
          }
          Adjacency edges = byTime(host, type, timeAttribute);
          FeatureKey key = FeatureKey.edge(type.name(), attribute);
          Tensor out =
              host.lease().allocateTable(Device.cpu(), DataType.FLOAT32, edges.edgeCount(), 1);
          Tensor given =
              CscRows.single(
                  key, requireNonNull(Origin.withAttributes(host, attribute).table(key)));
          return align(key, edges, row -> row, given, new Ids(edges.edgeIds())::get, out);
        });
  }

  /** float32 weights by position in an excerpt. */
  public static Tensor weights(Excerpt excerpt, FeatureKey key, TensorLease lease) {
    Tensor given = requireNonNull(excerpt.values().get(key));
    Tensor out = lease.allocate(Device.cpu(), DataType.FLOAT32, given.rows(), 1);
    return BriefAccess.call(
        () -> align(key, excerpt.edges(), excerpt::nodeOf, given, at -> at, out));
  }

  /** A data set may list weights among its features. */
  public static void requireWeights(CscGraph graph, FeatureKey key) {
    boolean feature = !graph.isFromStore() && Origin.features(graph).keys().contains(key);
    if (!graph.attributes().contains(key) && !feature) {
      throw Checks.refuse(
          "the graph has no %s, only %s; add it as an attribute of the graph",
          key, graph.attributes());
    }
  }

  private static Adjacency placed(CscGraph graph, Object key, Function<CscGraph, Adjacency> build) {
    return graph.derived(
        key,
        Adjacency.class,
        () ->
            graph.host().equals(graph)
                ? build.apply(graph)
                : placed(graph.host(), key, build).place(graph.device(), graph.lease()));
  }

  private static Adjacency transpose(Adjacency edges, TensorLease lease) {
    try (TensorLease scratch = new TensorLease()) {
      Tensor destinations =
          scratch.allocateTable(Device.cpu(), DataType.INT32, edges.edgeCount(), 1);
      MemorySegment out = destinations.segment();
      MemorySegment indptr = edges.indptr().segment();
      long position = 0;
      for (int node = 0; node < edges.destinationCount(); node++) {
        for (long end = indptr.getAtIndex(JAVA_LONG, node + 1L); position < end; position++) {
          out.setAtIndex(JAVA_INT, position, node);
        }
      }
      return CscBuilder.build(
          "randomWalks",
          destinations,
          edges.indices(),
          edges.destinationCount(),
          edges.sourceCount(),
          lease);
    }
  }

  /** {@code place} is where {@code given} has the weight of the edge at a position. */
  private static Tensor align(
      FeatureKey key,
      Adjacency edges,
      IntUnaryOperator nodeOf,
      Tensor given,
      LongUnaryOperator place,
      Tensor weights) {
    MemorySegment values = given.segment();
    MemorySegment out = weights.segment();
    for (long at = 0; at < edges.edgeCount(); at++) {
      double weight = Elements.getDouble(values, given.dataType(), place.applyAsLong(at));
      if (!(weight >= 0 && weight <= Float.MAX_VALUE)) {
        Rows rows = new Rows(edges);
        throw Checks.refuse(
            "%s is %s for edge %d (%d>%d); weights must be finite and 0 or more",
            key,
            weight,
            edges.edgeIds().getLong(at, 0),
            rows.neighbor(at),
            nodeOf.applyAsInt(rows.rowHolding(at)));
      }
      out.setAtIndex(JAVA_FLOAT, at, (float) weight);
    }
    return weights;
  }
}
