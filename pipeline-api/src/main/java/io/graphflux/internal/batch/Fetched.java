package io.graphflux.internal.batch;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Ordered;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A {@link MiniBatch}. */
public final class Fetched extends Layered implements MiniBatch {
  /** One tensor for a node feature, and one per block for an edge feature. */
  private final Map<FeatureKey, List<Tensor>> features;

  Fetched(BatchCore core, Layers layers, Map<FeatureKey, List<Tensor>> features) {
    super(core, layers);
    this.features = features;
  }

  public Fetched with(FeatureKey key, List<Tensor> rows) {
    return new Fetched(core(), layers(), Ordered.with(features, key, rows));
  }

  /** With its one block, and that block's edge features, as each of {@code count} layers. */
  public Fetched repeated(int count) {
    Layers own = layers();
    List<CscBlock> blocks = Collections.nCopies(count, own.blocks().getFirst());
    return new Fetched(
        core(),
        new Layers(own.graph(), own.nodes(), own.seedRows(), blocks),
        Ordered.mapValues(features, rows -> Collections.nCopies(count, rows.getFirst())));
  }

  @Override
  public Fetched asFetched() {
    return this;
  }

  @Override
  public Set<FeatureKey> featureKeys() {
    return features.keySet();
  }

  @Override
  public Tensor nodeFeature(String nodeType, String name) {
    return fetched(FeatureKey.node(nodeType, name)).getFirst();
  }

  @Override
  public Tensor edgeFeature(int layer, String edgeType, String name) {
    return fetched(FeatureKey.edge(edgeType, name)).get(layer);
  }

  @Override
  public MiniBatch withNodeFeature(String nodeType, String name, Tensor rows) {
    FeatureKey key = FeatureKey.node(nodeType, name);
    BatchCore.requireRows(key.toString(), rows, inputNodes(nodeType).rows(), "input node");
    return with(key, List.of(lease().on(device(), rows)));
  }

  @Override
  public MiniBatch withColumn(String itemType, String name, Tensor values) {
    return new Fetched(core().withColumn(itemType, name, values), layers(), features);
  }

  @Override
  Map<String, Tensor> given() {
    Map<String, Tensor> all = super.given();
    features.forEach(
        (key, rows) -> {
          for (int layer = 0; layer < rows.size(); layer++) {
            all.put(key + (rows.size() > 1 ? " in block " + layer : ""), rows.get(layer));
          }
        });
    return all;
  }

  @Override
  Fetched moved(BatchCore movedCore, UnaryOperator<Tensor> move) {
    return new Fetched(
        movedCore,
        layers().moved(move),
        Ordered.mapValues(features, rows -> rows.stream().map(move).toList()));
  }

  private List<Tensor> fetched(FeatureKey key) {
    List<Tensor> rows = features.get(key);
    if (rows == null) {
      throw Checks.refuse(
          "the batch has no %s, only %s; add a stage that fetches it", key, featureKeys());
    }
    return rows;
  }
}
