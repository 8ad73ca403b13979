package io.graphflux.internal.visibility;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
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

  /** The in-edges ordered by time, or as they are for a type without times. */
  public static Adjacency byTime(CscGraph graph, EdgeType type, String attribute) {
    FeatureKey edgeKey = FeatureKey.edge(type.name(), attribute);
    FeatureKey nodeKey = FeatureKey.node(type.source(), attribute);
    if (!graph.attributes().containsKey(edgeKey) && !graph.attributes().containsKey(nodeKey)) {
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
          Adjacency edges =
              timeAttribute == null
                  ? host.adjacency(type.name())
                  : byTime(host, type, timeAttribute);
          return alignedWeights(host, edges, FeatureKey.edge(type.name(), attribute));
        });
  }

  public static Tensor single(String what, Tensor values) {
    if (values.columns() != 1) {
      throw Checks.refuse("%s has %d values per row; sampling needs one", what, values.columns());
    }
    return values;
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

  private static Tensor alignedWeights(CscGraph host, Adjacency edges, FeatureKey key) {
    Tensor given = host.attributes().get(key);
    if (given == null) {
      throw Checks.refuse(
          "the graph has no %s, only %s; add it as an attribute of the graph",
          key, host.attributes().keySet());
    }
    MemorySegment values = single(key.toString(), given).segment();
    for (long edge = 0; edge < given.rows(); edge++) {
      double weight = Elements.getDouble(values, given.dataType(), edge);
      if (!(weight >= 0 && weight <= Float.MAX_VALUE)) {
        throw Checks.refuse(
            "%s is %s for edge %d%s; weights must be finite and 0 or more",
            key, weight, edge, describe(edges, edge));
      }
    }
    Tensor weights =
        host.lease().allocateTable(Device.cpu(), DataType.FLOAT32, edges.edgeCount(), 1);
    MemorySegment out = weights.segment();
    Ids edgeIds = new Ids(edges.edgeIds());
    for (long position = 0; position < edges.edgeCount(); position++) {
      out.setAtIndex(
          JAVA_FLOAT,
          position,
          (float) Elements.getDouble(values, given.dataType(), edgeIds.get(position)));
    }
    return weights;
  }

  private static String describe(Adjacency edges, long edge) {
    Ids edgeIds = new Ids(edges.edgeIds());
    return LongStream.range(0, edges.edgeCount())
        .filter(at -> edgeIds.get(at) == edge)
        .mapToObj(
            at ->
                " (" + edges.indices().getLong(at, 0) + ">" + new Rows(edges).rowHolding(at) + ")")
        .findFirst()
        .orElse("");
  }
}
