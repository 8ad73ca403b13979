package io.graphflux.internal.learner;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds the items of a set among a batch's nodes. */
public final class LabelledNodes {
  /**
   * The items that a batch has, in host memory.
   *
   * @param rows int32: where each stands among the batch's nodes
   */
  public record Found(Tensor rows, Tensor labels) {}

  /** Each item's node in the high half and its row in the set in the low half, ascending. */
  private final long[] items;

  private final Tensor labels;

  public LabelledNodes(ItemSet set, int nodeCount) {
    String type = Checks.only("item type", set.types());
    labels = set.column(type, "labels");
    items = set.column(type, "seeds").toLongArray();
    for (int row = 0; row < items.length; row++) {
      if (items[row] < 0 || items[row] >= nodeCount) {
        throw Checks.refuse(
            "the seed id %d is outside the range %s of nodes; use ids of this graph",
            items[row], Checks.range(nodeCount));
      }
      items[row] = items[row] << Integer.SIZE | row;
    }
    Arrays.sort(items);
  }

  /** {@code lease} owns the result. An item that the set repeats is found as often. */
  public Found among(Tensor nodes, TensorLease lease) {
    int[] ids = lease.onHost(nodes).toIntArray();
    IntStream.Builder batchRows = IntStream.builder();
    IntStream.Builder itemRows = IntStream.builder();
    for (int row = 0; row < ids.length; row++) {
      int at = Arrays.binarySearch(items, (long) ids[row] << Integer.SIZE);
      for (at = at < 0 ? -at - 1 : at;
          at < items.length && items[at] >>> Integer.SIZE == ids[row];
          at++) {
        batchRows.add(row);
        itemRows.add((int) items[at]);
      }
    }
    Uploads host = new Uploads(lease, Device.cpu());
    return new Found(
        host.ints(batchRows.build().toArray(), 1),
        RowKernels.select(labels, host.ints(itemRows.build().toArray(), 1), lease));
  }
}
