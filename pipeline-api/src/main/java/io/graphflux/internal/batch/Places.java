package io.graphflux.internal.batch;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import org.jspecify.annotations.Nullable;

/** What sampled positions refer to: those of a store's {@code base}, if any, and then of these. */
public record Places(@Nullable Adjacency base, Adjacency edges) {
  Tensor edgeIds(Tensor positions, TensorLease lease) {
    if (base == null) {
      return RowKernels.select(edges.edgeIds(), positions, lease);
    }
    Tensor ids = lease.allocate(Device.cpu(), edges.edgeIds().dataType(), positions.rows(), 1);
    Ids old = new Ids(base.edgeIds());
    long split = base.edgeCount();
    BriefAccess.run(
        () -> {
          Ids at = new Ids(positions);
          Ids fresh = new Ids(edges.edgeIds());
          Ids out = new Ids(ids);
          for (long i = 0; i < ids.rows(); i++) {
            long position = at.get(i);
            out.set(i, position < split ? old.get(position) : fresh.get(position - split));
          }
        });
    return ids;
  }
}
