package io.graphflux.internal.cpu;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;

/** {@link RowKernels} for host memory. */
public final class CpuRowKernels implements RowKernels {
  private static final long CACHE_BYTES = 16 << 20;

  @Override
  public void gather(Tensor table, Tensor ids, Tensor out) {
    BriefAccess.run(() -> gatherAny(table, ids, out));
  }

  private static void gatherAny(Tensor table, Tensor ids, Tensor out) {
    long rowBytes = DenseTensor.of(table).rowBytes();
    Ids rows = new Ids(ids);
    if (rows.wide() || rowBytes == 0) {
      // A huge id could wrap around to a valid offset.
      Ids.requireInRange("read", ids, table.rows());
    }
    try {
      // With both id widths in one loop, the JIT hoists the other width's bounds check, which
      // fails and recompiles the loop on every call.
      if (rowBytes == Integer.BYTES && !rows.wide()) {
        gatherInts(table.segment(), rows.memory(), ids.rows(), out.segment());
      } else if (rowBytes == Integer.BYTES) {
        gatherIntsAtLongs(table.segment(), rows.memory(), ids.rows(), out.segment());
      } else if (rowBytes == Long.BYTES && !rows.wide()) {
        gatherLongs(table.segment(), rows.memory(), ids.rows(), out.segment());
      } else if (!rows.wide() && inVectors(table, rowBytes, out)) {
        VectorGather.gather(table.segment(), rowBytes, rows.memory(), ids.rows(), out.segment());
      } else if (!rows.wide()) {
        gatherRows(table.segment(), rowBytes, rows.memory(), ids.rows(), out.segment());
      } else {
        gatherRowsAtLongs(table.segment(), rowBytes, rows.memory(), ids.rows(), out.segment());
      }
    } catch (IndexOutOfBoundsException e) {
      Ids.requireInRange("read", ids, table.rows());
      throw e;
    }
  }

  @Override
  public void scatter(Tensor values, Tensor ids, Tensor table) {
    long rowBytes = DenseTensor.of(table).rowBytes();
    MemorySegment from = values.segment();
    MemorySegment to = table.segment();
    if (to.isReadOnly()) {
      throw Checks.refuse("update: the table %s is read-only; update a copy of it", table);
    }
    Ids rows = new Ids(ids);
    for (long i = 0; i < ids.rows(); i++) {
      MemorySegment.copy(from, i * rowBytes, to, rows.get(i) * rowBytes, rowBytes);
    }
  }

  /** A table that stays in the cache gains nothing, and is spared the Vector API's slow start. */
  private static boolean inVectors(Tensor table, long rowBytes, Tensor out) {
    return Layouts.VECTORS
        && table.bytes() > CACHE_BYTES
        && VectorGather.suits(table.segment(), rowBytes, out.segment());
  }

  private static void gatherInts(
      MemorySegment table, MemorySegment ids, long count, MemorySegment out) {
    for (long i = 0; i < count; i++) {
      out.setAtIndex(Layouts.INT, i, table.getAtIndex(Layouts.INT, ids.getAtIndex(Layouts.INT, i)));
    }
  }

  /** How edge ids are read. A copy per element would wait for each cache miss in turn. */
  private static void gatherIntsAtLongs(
      MemorySegment table, MemorySegment ids, long count, MemorySegment out) {
    for (long i = 0; i < count; i++) {
      out.setAtIndex(
          Layouts.INT, i, table.getAtIndex(Layouts.INT, ids.getAtIndex(Layouts.LONG, i)));
    }
  }

  private static void gatherLongs(
      MemorySegment table, MemorySegment ids, long count, MemorySegment out) {
    for (long i = 0; i < count; i++) {
      out.setAtIndex(
          Layouts.LONG, i, table.getAtIndex(Layouts.LONG, ids.getAtIndex(Layouts.INT, i)));
    }
  }

  static void gatherRows(
      MemorySegment table, long rowBytes, MemorySegment ids, long count, MemorySegment out) {
    for (long i = 0; i < count; i++) {
      MemorySegment.copy(
          table, ids.getAtIndex(Layouts.INT, i) * rowBytes, out, i * rowBytes, rowBytes);
    }
  }

  private static void gatherRowsAtLongs(
      MemorySegment table, long rowBytes, MemorySegment ids, long count, MemorySegment out) {
    for (long i = 0; i < count; i++) {
      MemorySegment.copy(
          table, ids.getAtIndex(Layouts.LONG, i) * rowBytes, out, i * rowBytes, rowBytes);
    }
  }
}
