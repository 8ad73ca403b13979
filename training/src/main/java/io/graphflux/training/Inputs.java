package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Affine;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.inference.EdgeInput;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.items.ItemSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Where a model's input rows come from. A node type has a feature, or else an {@link Embedding} or
 * a constant, and an edge type may have a feature.
 */
final class Inputs {
  final Map<String, Embedding> embeddings = new LinkedHashMap<>();
  final Map<EdgeType, EdgeInput> edges = new LinkedHashMap<>();
  final List<FeatureKey> keys;
  private final Map<String, Affine> standards = new LinkedHashMap<>();
  private final Device device;
  private final Schema schema;
  private final String featureName;
  private final boolean normalize;

  Inputs(
      Parameters parameters,
      Model.Builder recipe,
      Schema schema,
      Function<String, EmbeddedIds> ids) {
    this.schema = schema;
    device = parameters.device();
    featureName = recipe.feature;
    normalize = recipe.normalize;
    for (String type : schema.typesWith(Schema.Kind.EMBEDDING)) {
      embeddings.put(
          type,
          new Embedding(parameters, ids.apply(type), schema.input(type).width(), recipe.graph));
    }
    keys = keys(recipe, schema);
    for (FeatureKey key : keys) {
      if (key.domain() == FeatureKey.Domain.EDGE) {
        EdgeType type = EdgeType.of(key.type());
        int width = requireNonNull(schema.edges().get(type));
        edges.put(type, new EdgeInput(key, standard(parameters, recipe, key, width)));
      } else if (schema.input(key.type()).standardized()) {
        standards.put(
            key.type(), standard(parameters, recipe, key, schema.input(key.type()).width()));
      }
    }
  }

  /** A model that is opened gets its values with its weights. */
  private static Affine standard(
      Parameters parameters, Model.Builder recipe, FeatureKey key, int width) {
    boolean nodes = key.domain() == FeatureKey.Domain.NODE;
    String name = nodes ? "nodes[" + key.type() : "edges[" + EdgeType.of(key.type());
    Affine standard = Affine.add(parameters, name + Standardizing.NAME, width);
    if (recipe.graph != null) {
      standard.set(Standardizing.of(recipe.features.get(key), nodes ? Standardizing.LARGE : 0));
    }
    return standard;
  }

  /** The features that a batch must bring. */
  static List<FeatureKey> keys(Model.Builder recipe, Schema schema) {
    return Stream.concat(
            schema.typesWith(Schema.Kind.FEATURE).stream()
                .map(type -> FeatureKey.node(type, recipe.feature)),
            schema.edges().entrySet().stream()
                .filter(type -> type.getValue() > 0)
                .map(
                    type ->
                        FeatureKey.edge(
                            type.getKey().name(), requireNonNull(Recipe.edgeFeature(recipe)))))
        .toList();
  }

  /** By node type, a row for each of the batch's input nodes. */
  Map<String, Value> of(Tape tape, MiniBatch batch) {
    Map<String, Value> rows = new LinkedHashMap<>();
    for (String type : schema.nodes().keySet()) {
      Tensor nodes = batch.inputNodes(type);
      rows.put(
          type,
          switch (schema.input(type).kind()) {
            case FEATURE -> scaled(type, tape, tape.constant(batch.nodeFeature(type, featureName)));
            case EMBEDDING -> embedding(type).lookUp(tape, Experience.graphOf(batch), nodes);
            case CONSTANT -> tape.constant(tape.filled(nodes.rows(), 1, 1));
          });
    }
    return rows;
  }

  /** The set's items of one type as int32, which must be nodes of {@code graph}. */
  static Tensor nodes(ItemSet set, String type, Graph graph) {
    Tensor seeds = set.column(type, "seeds");
    if (Seeded.areGraphs(set.columns(type)) || HostSeeds.checked(type, seeds, graph).areLinks()) {
      throw Checks.refuse(
          "layer-wise inference takes nodes, and these items are links or graphs; give nodes, or pass batches to predict");
    }
    return Tensor.of(seeds.toIntArray());
  }

  /** The store with one version of each input, which lasts while {@code lease} is open. */
  FeatureStore snapshot(FeatureStore features, Lease lease) {
    FeatureStore version = features;
    for (FeatureKey key : keys) {
      version = version.with(key, features.get(key).snapshot(lease));
    }
    return version;
  }

  /** A row for each of the graph's nodes of one type. */
  Feature of(Graph graph, FeatureStore features, String type) {
    return switch (schema.input(type).kind()) {
      case FEATURE -> {
        Feature given = features.get(FeatureKey.node(type, featureName));
        yield normalize || standards.containsKey(type)
            ? new ScaledFeature(given, device, (tape, rows) -> scaled(type, tape, rows))
            : given;
      }
      case EMBEDDING -> embedding(type).on(graph);
      case CONSTANT -> {
        Tensor ones = Tensor.zeros(DataType.FLOAT32, graph.nodeCount(type), 1);
        MathKernels.on(Device.cpu()).fill(ones, 1);
        yield Feature.of(ones);
      }
    };
  }

  /** Those rows as the inputs of layer-wise inference. */
  Map<String, Table> tables(Graph graph, FeatureStore features) {
    keys.forEach(key -> CscGraph.of(graph).requireRows(key, features.get(key).rows()));
    Map<String, Table> tables = new LinkedHashMap<>();
    for (String type : schema.nodes().keySet()) {
      Feature rows = of(graph, features, type);
      FeatureKey key = FeatureKey.node(type, featureName);
      Feature stored = keys.contains(key) ? features.get(key) : rows;
      tables.put(type, Table.of(type, rows, stored.asTensor().isEmpty() && stored.mayBlock()));
    }
    return tables;
  }

  Embedding embedding(String nodeType) {
    return Checks.known("node type with embeddings", nodeType, embeddings);
  }

  private Value scaled(String type, Tape tape, Value rows) {
    if (!normalize) {
      return standards.containsKey(type) ? standards.get(type).apply(tape, rows) : rows;
    }
    Tensor shares = tape.allocateLike(rows.tensor());
    PropagationKernels.on(tape.device()).normalizeRows(rows.tensor(), shares);
    return tape.constant(shares);
  }
}
