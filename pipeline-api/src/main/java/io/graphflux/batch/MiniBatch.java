package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import java.util.Set;

/**
 * Sampled blocks and their features: what a model trains on. It is owned and closed as any {@link
 * Batch}, and used by one thread at a time.
 */
public non-sealed interface MiniBatch extends BlockBatch {
  /** The node and edge features that have been fetched. */
  Set<FeatureKey> featureKeys();

  /** One row per input node of the type. */
  Tensor nodeFeature(String nodeType, String name);

  /** A feature of the only node type. */
  default Tensor nodeFeature(String name) {
    return nodeFeature(Checks.only("node type", blocks().getFirst().nodeTypes()), name);
  }

  /** One row per edge of the type in {@code blocks().get(layer)}. */
  Tensor edgeFeature(int layer, String edgeType, String name);

  /** A feature of the only edge type. */
  default Tensor edgeFeature(int layer, String name) {
    return edgeFeature(layer, blocks().get(layer).edges().type().name(), name);
  }

  /**
   * This batch with a node feature added or replaced. It must have one row per input node of the
   * type.
   */
  MiniBatch withNodeFeature(String nodeType, String name, Tensor rows);

  /** This batch with a feature of the only node type added or replaced. */
  default MiniBatch withNodeFeature(String name, Tensor rows) {
    return withNodeFeature(Checks.only("node type", blocks().getFirst().nodeTypes()), name, rows);
  }

  @Override
  MiniBatch withColumn(String itemType, String name, Tensor values);

  @Override
  default MiniBatch withColumn(String name, Tensor values) {
    return withColumn(Checks.only("item type", itemTypes()), name, values);
  }
}
