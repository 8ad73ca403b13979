package io.graphflux.djl;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A copy of a {@link MiniBatch} as arrays of DJL's PyTorch engine. The mini-batch may be closed as
 * soon as it is made.
 *
 * <p>Whoever makes it closes it, which frees its arrays and those computed from them. To keep one,
 * {@link NDArray#attach attach} it to another manager. One thread at a time may use it.
 *
 * <p>Features keep their type and have two dimensions. Ids, rows and int32 columns become int64,
 * and a column of width one is a vector.
 */
public final class NDBatch implements AutoCloseable {
  private record Items(Map<String, NDArray> columns, NDArray rows) {}

  private record Layer(Map<String, NDEdges> edges, Map<FeatureKey, NDArray> features) {}

  private final NDManager manager;
  private final Map<String, Items> items = new LinkedHashMap<>();
  private final Map<String, NDArray> inputNodes = new LinkedHashMap<>();
  private final Map<FeatureKey, NDArray> nodeFeatures = new LinkedHashMap<>();
  private final List<Layer> layers = new ArrayList<>();

  private NDBatch(MiniBatch batch, NDManager manager) {
    this.manager = manager;
    NDCopies copies = new NDCopies(manager);
    for (String type : batch.itemTypes()) {
      Map<String, NDArray> columns = new LinkedHashMap<>();
      batch
          .columnNames(type)
          .forEach(name -> columns.put(name, copies.column(batch.column(type, name))));
      items.put(type, new Items(columns, copies.column(batch.seedRows(type))));
    }
    for (String type : batch.blocks().getFirst().nodeTypes()) {
      inputNodes.put(type, copies.column(batch.inputNodes(type)));
    }
    for (FeatureKey key : keys(batch, FeatureKey.Domain.NODE)) {
      nodeFeatures.put(key, copies.matrix(batch.nodeFeature(key.type(), key.name())));
    }
    for (int layer = 0; layer < batch.blocks().size(); layer++) {
      layers.add(copyLayer(batch, layer, copies));
    }
  }

  /**
   * Copies a batch in host memory to the device of {@code parent}, under a new manager below it.
   */
  public static NDBatch copyOf(MiniBatch batch, NDManager parent) {
    String engine = parent.getEngine().getEngineName();
    if (!engine.equals("PyTorch")) {
      throw Checks.refuse(
          "NDBatch: the manager's engine is %s; use one of the PyTorch engine", engine);
    }
    NDManager manager = parent.newSubManager();
    try {
      return new NDBatch(batch, manager);
    } catch (RuntimeException | Error e) {
      manager.close();
      throw e;
    }
  }

  /** The number of layers. Layer 0 is the input layer, and the last has the seeds. */
  public int layers() {
    return layers.size();
  }

  public NDEdges edges(int layer, String edgeType) {
    return Checks.known("edge type", edgeType, layers.get(layer).edges());
  }

  /** The edges of the only edge type. */
  public NDEdges edges(int layer) {
    return edges(layer, Checks.only("edge type", layers.get(layer).edges().keySet()));
  }

  /** The id, in the graph, of each row of the first layer's input. */
  public NDArray inputNodes(String nodeType) {
    return Checks.known("node type", nodeType, inputNodes);
  }

  /** One row per input node of the type. */
  public NDArray nodeFeature(String nodeType, String name) {
    return feature(FeatureKey.node(nodeType, name), nodeFeatures);
  }

  /** A feature of the only node type. */
  public NDArray nodeFeature(String name) {
    return nodeFeature(Checks.only("node type", inputNodes.keySet()), name);
  }

  /** One row per edge of the type in the layer. */
  public NDArray edgeFeature(int layer, String edgeType, String name) {
    return feature(FeatureKey.edge(edgeType, name), layers.get(layer).features());
  }

  /** A column of the items, such as {@code seeds}, {@code labels} or {@code indexes}. */
  public NDArray column(String itemType, String name) {
    return Checks.known("column", name, Checks.known("item type", itemType, items).columns());
  }

  /** The labels of the only item type. */
  public NDArray labels() {
    return column(Checks.only("item type", items.keySet()), "labels");
  }

  /** The row of each seed, or of each end of a link, in the last layer's output. */
  public NDArray seedRows(String itemType) {
    return Checks.known("item type", itemType, items).rows();
  }

  /** Frees the arrays, which then throw. Closing again does nothing. */
  @Override
  public void close() {
    manager.close();
  }

  private static NDArray feature(FeatureKey key, Map<FeatureKey, NDArray> features) {
    NDArray rows = features.get(key);
    if (rows == null) {
      throw Checks.refuse("the batch has no %s, only %s; fetch it first", key, features.keySet());
    }
    return rows;
  }

  private static List<FeatureKey> keys(MiniBatch batch, FeatureKey.Domain domain) {
    return batch.featureKeys().stream().filter(key -> key.domain() == domain).toList();
  }

  private static Layer copyLayer(MiniBatch batch, int layer, NDCopies copies) {
    Layer copy = new Layer(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (Edges edges : batch.blocks().get(layer).allEdges()) {
      copy.edges()
          .put(
              edges.type().name(),
              new NDEdges(
                  copies.column(edges.indices()),
                  copies.column(edges.expandIndptr()),
                  copies.column(edges.indptr())));
    }
    for (FeatureKey key : keys(batch, FeatureKey.Domain.EDGE)) {
      copy.features().put(key, copies.matrix(batch.edgeFeature(layer, key.type(), key.name())));
    }
    return copy;
  }
}
