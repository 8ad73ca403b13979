package io.graphflux.internal.batch;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A {@link SeedBatch}. */
public final class Seeded extends BaseBatch implements SeedBatch {
  public Seeded(BatchCore core) {
    super(core);
  }

  /** Whether items with these columns are whole graphs, each with its range of nodes. */
  public static boolean areGraphs(Map<String, Tensor> columns) {
    Tensor ranges = columns.get("nodes");
    return ranges != null && ranges.columns() == 2 && !ranges.dataType().isFloat();
  }

  @Override
  public SeedBatch withColumn(String itemType, String name, Tensor values) {
    return new Seeded(core().withColumn(itemType, name, values));
  }

  @Override
  public SeedBatch withItems(String itemType, Map<String, Tensor> columns) {
    return new Seeded(core().withItems(itemType, columns));
  }

  @Override
  Seeded moved(BatchCore movedCore, UnaryOperator<Tensor> move) {
    return new Seeded(movedCore);
  }
}
