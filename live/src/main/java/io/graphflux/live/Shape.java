package io.graphflux.live;

import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What updates never change: the types, and the columns of each. */
final class Shape {
  final List<String> nodeTypes;
  final List<EdgeType> edgeTypes;
  final List<String> edgeNames;
  final List<Column> columns = new ArrayList<>();
  private final Set<String> weights;
  private final List<String> times;

  /** By node type, and by edge type. */
  private final Map<String, List<Column>> ofNodes = new HashMap<>();

  private final Map<String, List<Column>> ofEdges = new HashMap<>();

  /** Features that samplers read, and that are no tensors yet, are loaded into {@code lease}. */
  Shape(Dataset data, LiveGraph.Builder options, Lease lease) {
    Graph graph = data.graph();
    nodeTypes = graph.nodeTypes();
    edgeTypes = graph.edgeTypes();
    edgeNames = edgeTypes.stream().map(EdgeType::name).toList();
    times = options.times;
    weights = options.weights;
    nodeTypes.forEach(type -> ofNodes.put(type, new ArrayList<>()));
    edgeNames.forEach(type -> ofEdges.put(type, new ArrayList<>()));
    for (FeatureKey key : graph.attributes()) {
      Feature base = graph.attribute(key);
      add(new Column(columns.size(), key, base, false, base.columns() == 1, false));
    }
    for (FeatureKey key : data.features().keys()) {
      Feature base = data.features().get(key);
      boolean weight = key.domain() == FeatureKey.Domain.EDGE && weights.contains(key.name());
      boolean sampled =
          (weight || times.contains(key.name()))
              && base.columns() == 1
              && !graph.attributes().contains(key);
      // Asking opens its file, which a later save may replace.
      if (base.asTensor().isEmpty() && sampled) {
        base = FeatureRows.copyTo(base, Device.cpu(), lease);
      }
      boolean optional = !sampled && options.optional.test(key);
      add(new Column(columns.size(), key, base, true, sampled, optional));
    }
  }

  List<Column> ofNodes(String type) {
    return Checks.known("node type", type, ofNodes);
  }

  List<Column> ofEdges(String type) {
    return Checks.known("edge type", type, ofEdges);
  }

  /** The column among one type's that holds its times. */
  @Nullable Column time(List<Column> own) {
    for (String name : times) {
      for (Column column : own) {
        if (column.sampled() && column.key().name().equals(name)) {
          return column;
        }
      }
    }
    return null;
  }

  boolean isWeight(Column column) {
    return column.sampled()
        && column.key().domain() == FeatureKey.Domain.EDGE
        && weights.contains(column.key().name());
  }

  void requireTimedEdges() {
    if (edgeNames.stream().allMatch(type -> time(ofEdges(type)) == null)) {
      throw Checks.refuse(
          "no edges have times under the names %s, so none can expire; train with their times, or name them with LiveGraph.Builder.times",
          times);
    }
  }

  private void add(Column column) {
    String type = column.key().type();
    columns.add(column);
    (column.key().domain() == FeatureKey.Domain.NODE ? ofNodes(type) : ofEdges(type)).add(column);
  }
}
