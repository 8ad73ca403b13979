package io.graphflux.internal.batch;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import org.jspecify.annotations.Nullable;

/**
 * What sampled positions refer to.
 *
 * @param idType set if the edges are a store's base. Any edge, also one of those, may then be given
 *     by its id, as the position that is so far past their end.
 */
public record Places(Adjacency edges, @Nullable DataType idType) {
  Tensor edgeIds(Tensor positions, TensorLease lease) {
    if (idType == null) {
      return RowKernels.select(edges.edgeIds(), positions, lease);
    }
    Tensor ids = lease.allocate(Device.cpu(), idType, positions.rows(), 1);
    long end = edges.edgeCount();
    BriefAccess.run(
        () -> {
          Ids at = new Ids(positions);
          Ids old = new Ids(edges.edgeIds());
          Ids out = new Ids(ids);
          for (long i = 0; i < ids.rows(); i++) {
            long position = at.get(i);
            out.set(i, position < end ? old.get(position) : position - end);
          }
        });
    return ids;
  }
}
