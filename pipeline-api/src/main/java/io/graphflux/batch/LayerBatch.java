package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;

/**
 * A batch whose newest layer is sampled but not yet compacted, so it is still in the graph's ids.
 * It is owned and closed as any {@link Batch}, and used by one thread at a time.
 */
public interface LayerBatch extends Batch {
  /** int32 ids of the nodes that were sampled for. */
  Tensor destinations(String nodeType);

  /**
   * int32: the edges of destination {@code i} are those from {@code indptr[i]} up to {@code
   * indptr[i + 1]}.
   */
  Tensor indptr(String edgeType);

  /** The int32 id of each sampled edge's source. */
  Tensor sources(String edgeType);

  @Override
  LayerBatch withColumn(String itemType, String name, Tensor values);

  @Override
  default LayerBatch withColumn(String name, Tensor values) {
    return withColumn(Checks.only("item type", itemTypes()), name, values);
  }
}
