package io.graphflux.internal.kernels;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;

/** Moves rows of any type. Ids are int32 or int64 vectors. */
public interface RowKernels {
  static RowKernels on(Device device) {
    return Backend.of(device).kernels(RowKernels.class);
  }

  /** {@code out[i] = table[ids[i]]}. An id out of range is an error, never a wild read. */
  void gather(Tensor table, Tensor ids, Tensor out);

  /**
   * {@code table[ids[i]] = values[i]}, for ids in range; the last of equal ids wins. Has ended on
   * return.
   */
  void scatter(Tensor values, Tensor ids, Tensor table);

  /** The rows {@code ids} of {@code table}, in a new tensor beside the ids. */
  static Tensor select(Tensor table, Tensor ids, TensorLease lease) {
    Tensor out = lease.allocate(ids.device(), table.dataType(), ids.rows(), table.columns());
    on(ids.device()).gather(table, ids, out);
    DenseTensor.of(table).requireAlive();
    return out;
  }
}
