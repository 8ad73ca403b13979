package io.graphflux.live;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** The graph after some number of updates. It never changes. */
final class Version {
  final Shape shape;
  final Generation generation;
  final StreamPosition position;

  /**
   * By type, in the graph's order. Edges are counted with those that are gone, as their ids are.
   */
  final int[] nodeCounts;

  final long[] edgeCounts;

  /** Those that samplers read, with room to grow. Only rows past the count are ever written. */
  final Map<FeatureKey, Tensor> nodeAttributes;

  Version(
      Shape shape,
      Generation generation,
      StreamPosition position,
      int[] nodeCounts,
      long[] edgeCounts,
      Map<FeatureKey, Tensor> nodeAttributes) {
    this.shape = shape;
    this.generation = generation;
    this.position = position;
    this.nodeCounts = nodeCounts;
    this.edgeCounts = edgeCounts;
    this.nodeAttributes = nodeAttributes;
  }

  /** The data set as it is. The caller leaves its generation. */
  static Version first(Dataset data, Shape shape, Lease work) {
    Graph graph = data.graph();
    StreamPosition saved = data.position().orElse(StreamPosition.START);
    LongSummaryStatistics times = new LongSummaryStatistics();
    times.accept(saved.latestTime());
    List<Generation.Edges> edges = new ArrayList<>();
    for (String type : shape.edgeNames) {
      MergedEdges rows =
          MergedEdges.of(graph.compressedEdges(type), shape.time(shape.ofEdges(type)), times);
      edges.add(new Generation.Edges(rows, new ChangeLog()));
      work.onClose(new Generation(List.of(edges.getLast()), List.of())::leave);
    }
    Map<FeatureKey, Tensor> attributes = new HashMap<>();
    for (String type : shape.nodeTypes) {
      List<Column> columns = shape.ofNodes(type);
      columns.stream()
          .filter(Column::sampled)
          .forEach(own -> attributes.put(own.key(), own.base().asTensor().orElseThrow()));
      Optional.ofNullable(shape.time(columns))
          .ifPresent(
              own ->
                  LongStream.of(own.base().asTensor().orElseThrow().toLongArray()).forEach(times));
    }
    return new Version(
        shape,
        new Generation(edges, shape.columns.stream().map(Table::new).toList()),
        new StreamPosition(saved.updates(), saved.offsets(), times.getMax(), saved.expiredBefore()),
        shape.nodeTypes.stream().mapToInt(graph::nodeCount).toArray(),
        shape.edgeNames.stream().mapToLong(graph::edgeCount).toArray(),
        attributes);
  }

  long number() {
    return position.updates();
  }

  int nodeCount(String type) {
    return nodeCounts[shape.nodeTypes.indexOf(type)];
  }

  long edgeCount(String type) {
    return edgeCounts[shape.edgeNames.indexOf(type)];
  }

  long rowCount(FeatureKey key) {
    return key.domain() == FeatureKey.Domain.NODE ? nodeCount(key.type()) : edgeCount(key.type());
  }

  Generation.Edges edges(String type) {
    return generation.edges.get(shape.edgeNames.indexOf(type));
  }

  Table table(Column column) {
    return generation.tables.get(column.number());
  }

  /** For one who has entered the generation. */
  RowReader rows(String type) {
    return new RowReader(edges(type), position);
  }

  Version in(Generation other) {
    return new Version(shape, other, position, nodeCounts, edgeCounts, nodeAttributes);
  }

  Version at(StreamPosition other) {
    return new Version(shape, generation, other, nodeCounts, edgeCounts, nodeAttributes);
  }
}
