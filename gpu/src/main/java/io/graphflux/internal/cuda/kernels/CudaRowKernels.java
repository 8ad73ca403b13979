package io.graphflux.internal.cuda.kernels;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Fact;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Lane;
import io.graphflux.internal.cuda.work.LeaseFence;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;

/** {@link RowKernels} for tables on the GPU or in pinned memory. */
public record CudaRowKernels(Gpu gpu) implements RowKernels {
  /** Refuses ids as the CPU does, for which it waits unless compaction has checked them. */
  public static void requireIdsInRange(Gpu gpu, Tensor ids, long rows) {
    if (ids.dataType() == DataType.INT32
        && LeaseFence.recall(ids).orElse(null) instanceof Fact.IdsBelow(int bound)
        && bound <= rows) {
      return;
    }
    boolean outside;
    try (Work work = gpu.begin(gpu.lanes().sampling(), "read")) {
      work.launch("checkIds", ids.rows(), work.ids(ids), rows);
      outside = work.awaitFault();
    }
    if (outside) {
      try (TensorLease lease = new TensorLease()) {
        Ids.requireInRange("read", lease.onHost(ids), rows);
      }
    }
  }

  @Override
  public void gather(Tensor table, Tensor ids, Tensor out) {
    gpu.device().requireReadable("the table", table.device());
    Lane lane = gpu.lanes().model();
    // A model is not stalled for the check. Its bad id is skipped, and reported when it next waits.
    if (!LeaseFence.of(requireNonNull(DenseTensor.of(out).lease())).isUsedByModel()) {
      requireIdsInRange(gpu, ids, table.rows());
      lane = Backend.of(table.device()).onHost() ? gpu.lanes().features() : gpu.lanes().sampling();
    }
    try (Work work = gpu.begin(lane, "read")) {
      RowMoves.gather(work, table, work.ids(ids), false, out);
    }
  }

  @Override
  public void scatter(Tensor values, Tensor ids, Tensor table) {
    long count = ids.rows();
    try (Work work = gpu.beginFor(table, "update")) {
      MinTable last = MinTable.of(work, count);
      Span rows = work.scratch(count, Long.BYTES);
      work.launch("offerLast", count, work.ids(ids), last.fields(), rows);
      work.launch("keepLast", count, work.ids(ids), table.rows(), last.values(), rows);
      RowMoves.scatterSome(work, values, rows, table);
      work.await();
    }
  }
}
