package io.graphflux.history;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.partition.Partition;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Checked stretches of a history's rows, which lie end to end in a batch's tensor.
 *
 * @param rows the sum of the counts
 */
record Runs(int[] offsets, int[] counts, long rows) {
  /** The longest runs that cover {@code ids} in order. */
  static Runs of(String action, Partition layout, Tensor ids) {
    if (!Ids.canHold(ids) || ids.columns() != 1) {
      throw Checks.refuse("%s: the ids are %s; give an int32 or int64 vector", action, ids);
    }
    long[] nodes = onHost(ids);
    int[] offsets = new int[nodes.length];
    int[] counts = new int[nodes.length];
    int size = 0;
    for (long node : nodes) {
      if (node < 0 || node >= layout.nodeCount()) {
        throw Checks.refuse(
            "%s: there is no node %d; use ids in %s",
            action, node, Checks.range(layout.nodeCount()));
      }
      int position = layout.positionOf((int) node);
      if (size == 0 || position != offsets[size - 1] + counts[size - 1]) {
        offsets[size++] = position;
      }
      counts[size - 1]++;
    }
    return new Runs(Arrays.copyOf(offsets, size), Arrays.copyOf(counts, size), nodes.length);
  }

  static Runs of(int[] offsets, int[] counts, int limit) {
    if (offsets.length != counts.length) {
      throw Checks.refuse(
          "push: there are %d offsets but %d counts; give one count per offset",
          offsets.length, counts.length);
    }
    long rows = 0;
    for (int run = 0; run < offsets.length; run++) {
      if (offsets[run] < 0 || counts[run] < 0 || counts[run] > limit - offsets[run]) {
        throw Checks.refuse(
            "push: run %d has offset %d and count %d; keep it within the rows %s",
            run, offsets[run], counts[run], Checks.range(limit));
      }
      rows += counts[run];
    }
    return new Runs(offsets, counts, rows);
  }

  void gather(Tensor table, Tensor out) {
    copy(table.segment(), out.segment(), DenseTensor.of(table).rowBytes(), false);
  }

  void scatter(Tensor x, Tensor table) {
    copy(table.segment(), x.segment(), DenseTensor.of(table).rowBytes(), true);
  }

  private void copy(MemorySegment table, MemorySegment packed, long rowBytes, boolean intoTable) {
    long at = 0;
    for (int run = 0; run < offsets.length; run++) {
      long bytes = counts[run] * rowBytes;
      if (intoTable) {
        MemorySegment.copy(packed, at, table, offsets[run] * rowBytes, bytes);
      } else {
        MemorySegment.copy(table, offsets[run] * rowBytes, packed, at, bytes);
      }
      at += bytes;
    }
  }

  private static long[] onHost(Tensor ids) {
    if (Backend.of(ids.device()).onHost()) {
      return ids.toLongArray();
    }
    try (TensorLease lease = new TensorLease()) {
      return lease.onHost(ids).toLongArray();
    }
  }
}
