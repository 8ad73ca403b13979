package io.graphflux.internal.cpu;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.CompactionKernels.Compacted;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** One worker's compaction of (tree, id) pairs, through an open-addressing table of rows. */
final class TreeCompactor {
  private static final int MAX_PAIRS = 1 << 29;

  /** A row plus one, or 0 for an empty slot. */
  private int[] slots = new int[0];

  private long[] pairs = new long[0];
  private int mask;
  private int count;

  Compacted compact(Nodes known, List<Nodes> candidates, TensorLease lease) {
    long most = known.count() + candidates.stream().mapToLong(Nodes::count).sum();
    if (most > MAX_PAIRS) {
      throw Checks.refuse(
          "one layer's subgraphs hold %d nodes, and the limit is %d; lower the batch size or the fanout",
          most, MAX_PAIRS);
    }
    mask = (int) Long.highestOneBit(Math.max(2, most) * 4 - 1) - 1;
    slots = ScratchPool.atLeast(slots, mask + 1L);
    Arrays.fill(slots, 0, mask + 1, 0);
    pairs = ScratchPool.atLeast(pairs, most);
    count = 0;

    Device device = known.ids().device();
    number(known, true, lease.allocate(device, DataType.INT32, known.count(), 1));
    List<Tensor> rows =
        candidates.stream()
            .map(
                list ->
                    number(list, false, lease.allocate(device, DataType.INT32, list.count(), 1)))
            .toList();
    Tensor ids = lease.allocate(device, DataType.INT32, count, 1);
    Tensor trees = lease.allocate(device, DataType.INT32, count, 1);
    MemorySegment idsOut = ids.segment();
    MemorySegment treesOut = trees.segment();
    for (int row = 0; row < count; row++) {
      idsOut.setAtIndex(Layouts.INT, row, (int) pairs[row]);
      treesOut.setAtIndex(Layouts.INT, row, (int) (pairs[row] >>> 32));
    }
    return new Compacted(new Nodes(ids, trees), rows);
  }

  private Tensor number(Nodes list, boolean keepRepeats, Tensor rows) {
    MemorySegment ids = list.ids().segment();
    MemorySegment trees = requireNonNull(list.trees()).segment();
    MemorySegment out = rows.segment();
    for (int i = 0, length = list.count(); i < length; i++) {
      long pair = (long) trees.getAtIndex(Layouts.INT, i) << 32 | ids.getAtIndex(Layouts.INT, i);
      int slot = (int) Hash.key(pair) & mask;
      while (slots[slot] != 0 && pairs[slots[slot] - 1] != pair) {
        slot = (slot + 1) & mask;
      }
      if (slots[slot] == 0) {
        pairs[count++] = pair;
        slots[slot] = count;
      } else if (keepRepeats) {
        pairs[count++] = pair;
      }
      out.setAtIndex(Layouts.INT, i, slots[slot] - 1);
    }
    return rows;
  }
}
