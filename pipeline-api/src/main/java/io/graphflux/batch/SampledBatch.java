package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;

/**
 * Sampled blocks, without features. It is owned and closed as any {@link Batch}, and used by one
 * thread at a time.
 */
public non-sealed interface SampledBatch extends BlockBatch, Frontier {
  @Override
  SampledBatch withColumn(String itemType, String name, Tensor values);

  @Override
  default SampledBatch withColumn(String name, Tensor values) {
    return withColumn(Checks.only("item type", itemTypes()), name, values);
  }
}
