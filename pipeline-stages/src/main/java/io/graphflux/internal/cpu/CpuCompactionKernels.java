package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** {@link CompactionKernels} for host memory. */
public final class CpuCompactionKernels implements CompactionKernels {
  private final ScratchPool<BitmapCompactor> bitmaps = new ScratchPool<>(BitmapCompactor::new);
  private final ScratchPool<TreeCompactor> tables = new ScratchPool<>(TreeCompactor::new);

  @Override
  public Compacted compact(Nodes known, List<Nodes> candidates, int nodeCount, TensorLease lease) {
    return BriefAccess.call(
        () ->
            known.trees() == null
                ? bitmaps.use(bitmap -> bitmap.compact(known.ids(), candidates, nodeCount, lease))
                : tables.use(table -> table.compact(known, candidates, lease)));
  }

  @Override
  public void expandIndptr(Tensor indptr, Tensor out) {
    BriefAccess.run(() -> expand(indptr.segment(), (int) indptr.rows() - 1, out.segment()));
  }

  private static void expand(MemorySegment offsets, int count, MemorySegment rows) {
    int edge = 0;
    for (int row = 0; row < count; row++) {
      for (int end = offsets.getAtIndex(Layouts.INT, row + 1L); edge < end; edge++) {
        rows.setAtIndex(Layouts.INT, edge, row);
      }
    }
  }

  @Override
  public Picks keepBelow(Picks picks, Tensor rows, int bound, TensorLease lease) {
    Tensor indptr = lease.allocate(rows.device(), DataType.INT32, picks.indptr().rows(), 1);
    Tensor kept = lease.allocate(rows.device(), DataType.INT32, rows.rows(), 1);
    MemorySegment oldOffsets = picks.indptr().segment();
    MemorySegment offsets = indptr.segment();
    MemorySegment values = rows.segment();
    MemorySegment out = kept.segment();
    int count = 0;
    int edge = 0;
    for (int row = 0; row <= picks.nodeCount(); row++) {
      for (int end = oldOffsets.getAtIndex(Layouts.INT, row); edge < end; edge++) {
        if (values.getAtIndex(Layouts.INT, edge) < bound) {
          out.setAtIndex(Layouts.INT, count++, edge);
        }
      }
      offsets.setAtIndex(Layouts.INT, row, count);
    }
    Tensor edges = kept.slice(0, count);
    return new Picks(
        indptr,
        RowKernels.select(picks.positions(), edges, lease),
        picks.sources().map(column -> RowKernels.select(column, edges, lease)));
  }
}
