package io.graphflux.internal.learner;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.MathKernels;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Where each node type's input rows come from: a feature, or else an {@link Embedding} or a
 * constant.
 */
final class Inputs {
  private final String featureName;
  private final Map<String, Integer> widths = new LinkedHashMap<>();
  private final Map<String, Embedding> embeddings = new LinkedHashMap<>();

  private final Map<String, Feature> constants = new HashMap<>();

  Inputs(
      Parameters parameters,
      Graph graph,
      FeatureStore features,
      String featureName,
      int embeddingWidth) {
    this.featureName = featureName;
    for (String type : graph.nodeTypes()) {
      FeatureKey key = FeatureKey.node(type, featureName);
      if (features.keys().contains(key)) {
        CscGraph.of(graph).requireRows(key, features.get(key).rows());
        widths.put(type, features.get(key).columns());
      } else if (embeddingWidth == 0) {
        Tensor ones = Tensor.zeros(DataType.FLOAT32, graph.nodeCount(type), 1);
        MathKernels.on(Device.cpu()).fill(ones, 1);
        constants.put(type, Feature.of(ones));
        widths.put(type, 1);
      } else {
        embeddings.put(
            type, Embedding.add(parameters, type, graph.nodeCount(type), embeddingWidth));
        widths.put(type, embeddingWidth);
      }
    }
  }

  Map<String, Integer> widths() {
    return widths;
  }

  /** The features that a batch must bring. */
  List<FeatureKey> keys() {
    return widths.keySet().stream()
        .filter(type -> !embeddings.containsKey(type) && !constants.containsKey(type))
        .map(type -> FeatureKey.node(type, featureName))
        .toList();
  }

  Map<String, Feature> embeddings() {
    return Ordered.mapValues(embeddings, Embedding::values);
  }

  /** By node type, a row for each of the batch's input nodes. */
  Map<String, Value> of(Tape tape, MiniBatch batch) {
    Map<String, Value> rows = new LinkedHashMap<>();
    for (String type : widths.keySet()) {
      Embedding embedding = embeddings.get(type);
      Feature constant = constants.get(type);
      if (embedding != null) {
        rows.put(type, embedding.lookUp(tape, batch.inputNodes(type)));
      } else if (constant != null) {
        rows.put(type, Sweep.read(tape, constant, batch.inputNodes(type)));
      } else {
        rows.put(type, tape.constant(batch.nodeFeature(type, featureName)));
      }
    }
    return rows;
  }

  /** By node type, a row for each of the graph's nodes. */
  Map<String, Feature> of(Graph graph, FeatureStore features) {
    Map<String, Feature> rows = new LinkedHashMap<>();
    for (String type : widths.keySet()) {
      FeatureKey key = FeatureKey.node(type, featureName);
      Embedding embedding = embeddings.get(type);
      Feature own = embedding == null ? constants.get(type) : embedding.values();
      Feature feature = own == null ? features.get(key) : own;
      CscGraph.of(graph).requireRows(key, feature.rows());
      rows.put(type, feature);
    }
    return rows;
  }
}
