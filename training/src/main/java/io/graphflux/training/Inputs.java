package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.items.ItemSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where each node type's input rows come from: a feature, or else an {@link Embedding} or a
 * constant.
 */
final class Inputs {
  private final String featureName;
  private final boolean normalize;
  private final Map<String, Integer> widths = new LinkedHashMap<>();
  private final Map<String, Embedding> embeddings = new LinkedHashMap<>();

  private final Map<String, Feature> constants = new HashMap<>();

  Inputs(Parameters parameters, Model.Builder recipe) {
    Graph graph = recipe.graph;
    FeatureStore features = recipe.features;
    int embeddingWidth = recipe.embeddingWidth;
    featureName = recipe.feature;
    normalize = recipe.normalize;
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
      Feature own = own(type, Experience.graphOf(batch));
      if (embedding != null) {
        rows.put(type, embedding.lookUp(tape, batch.inputNodes(type)));
      } else if (own != null) {
        rows.put(type, tape.read(own, batch.inputNodes(type)));
      } else {
        rows.put(type, scaled(tape, tape.constant(batch.nodeFeature(type, featureName))));
      }
    }
    return rows;
  }

  private Value scaled(Tape tape, Value rows) {
    if (!normalize) {
      return rows;
    }
    Tensor shares = tape.allocateLike(rows.tensor());
    PropagationKernels.on(tape.device()).normalizeRows(rows.tensor(), shares);
    return tape.constant(shares);
  }

  /** The set's items of one type as int32, which must be nodes of {@code graph}. */
  static Tensor nodes(ItemSet set, String type, Graph graph) {
    Tensor seeds = set.column(type, "seeds");
    if (HostSeeds.checked(type, seeds, graph).areLinks()) {
      throw Checks.refuse(
          "layer-wise inference takes nodes, and these items are links; give nodes");
    }
    return Tensor.of(seeds.toIntArray());
  }

  /** The store with one version of each input, which lasts while {@code lease} is open. */
  FeatureStore snapshot(FeatureStore features, Lease lease) {
    FeatureStore version = features;
    for (FeatureKey key : keys()) {
      version = version.with(key, features.get(key).snapshot(lease));
    }
    return version;
  }

  /** By node type, a row for each of the graph's nodes. */
  Map<String, Feature> of(Graph graph, FeatureStore features) {
    Map<String, Feature> rows = new LinkedHashMap<>();
    for (String type : widths.keySet()) {
      FeatureKey key = FeatureKey.node(type, featureName);
      Feature own = own(type, graph);
      Feature feature = own == null ? features.get(key) : own;
      CscGraph.of(graph).requireRows(key, feature.rows());
      rows.put(type, normalize && own == null ? new NormalizedFeature(feature) : feature);
    }
    return rows;
  }

  /** Those rows as the inputs of layer-wise inference. */
  Map<String, Table> tables(Graph graph, FeatureStore features) {
    Map<String, Table> tables = new LinkedHashMap<>();
    of(graph, features)
        .forEach(
            (type, rows) -> {
              Feature stored =
                  own(type, graph) != null
                      ? rows
                      : features.get(FeatureKey.node(type, featureName));
              tables.put(
                  type, Table.of(type, rows, stored.asTensor().isEmpty() && stored.mayBlock()));
            });
    return tables;
  }

  /** The model's own rows for a type, if it has no feature. */
  private @Nullable Feature own(String type, Graph graph) {
    Embedding embedding = embeddings.get(type);
    Feature rows = embedding == null ? constants.get(type) : embedding.values();
    if (rows != null && rows.rows() < graph.nodeCount(type)) {
      throw Checks.refuse(
          "the model has inputs for %d nodes%s, and the graph has %d; give them a feature, or build the model on this graph",
          rows.rows(), Checks.ofType(type), graph.nodeCount(type));
    }
    return rows;
  }
}
