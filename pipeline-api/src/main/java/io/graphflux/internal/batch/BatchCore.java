package io.graphflux.internal.batch;

import io.graphflux.batch.BatchPosition;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.memory.TensorLease;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What a batch has from its first stage to its last.
 *
 * @param items the columns of each item type
 * @param excluded by edge type, the edges that no layer may sample, as {@link Draw.Filter} takes
 *     them
 */
public record BatchCore(
    TensorLease lease,
    BatchPosition position,
    Device device,
    Map<String, Map<String, Tensor>> items,
    Map<String, Tensor> excluded,
    Trail trail) {
  public BatchCore withItems(String itemType, Map<String, Tensor> columns) {
    Tensor seeds = Checks.known("column", "seeds", columns);
    if (seeds.dataType() != DataType.INT32 || seeds.columns() < 1 || seeds.columns() > 2) {
      throw Checks.refuse(
          "the seeds are %s; give int32 with one column for nodes or two for links", seeds);
    }
    columns.forEach(
        (name, column) -> requireRows("the column \"" + name + "\"", column, seeds.rows(), "seed"));
    Map<String, Tensor> local = Ordered.mapValues(columns, column -> lease.on(device, column));
    return new BatchCore(
        lease, position, device, Ordered.with(items, itemType, local), excluded, trail);
  }

  public BatchCore withExcluded(Map<String, Tensor> edges) {
    return new BatchCore(lease, position, device, items, Ordered.copy(edges), trail);
  }

  public BatchCore with(Trail longer) {
    return new BatchCore(lease, position, device, items, excluded, longer);
  }

  /** Notes a stage and its settings in the trail. */
  public BatchCore then(String step) {
    return with(trail.then(step, trail.sight()));
  }

  public Map<String, Tensor> columns(String itemType) {
    return Checks.known("item type", itemType, items);
  }

  BatchCore withColumn(String itemType, String name, Tensor values) {
    return withItems(itemType, Ordered.with(columns(itemType), name, values));
  }

  BatchCore moved(Device target, UnaryOperator<Tensor> move) {
    return new BatchCore(
        lease,
        position,
        target,
        Ordered.mapValues(items, columns -> Ordered.mapValues(columns, move)),
        Ordered.mapValues(excluded, move),
        trail);
  }

  static void requireRows(String what, Tensor tensor, long rows, String unit) {
    if (tensor.rows() != rows) {
      throw Checks.refuse(
          "%s has %d rows but the batch has %d %ss; give one row per %s",
          what, tensor.rows(), rows, unit, unit);
    }
  }
}
