package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.Map;

/**
 * Items, before any sampling. It is owned and closed as any {@link Batch}, and used by one thread
 * at a time.
 */
public non-sealed interface SeedBatch extends Frontier {
  @Override
  SeedBatch withColumn(String itemType, String name, Tensor values);

  @Override
  default SeedBatch withColumn(String name, Tensor values) {
    return withColumn(Checks.only("item type", itemTypes()), name, values);
  }

  /**
   * This batch with other items of one type, given as columns of equal length that include {@code
   * seeds}.
   */
  SeedBatch withItems(String itemType, Map<String, Tensor> columns);
}
