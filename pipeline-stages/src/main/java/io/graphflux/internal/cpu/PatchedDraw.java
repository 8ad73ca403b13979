package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Draws for some nodes from a store's base. A node's draw depends on no other's, so those whose
 * edges have changed are drawn apart, and then put back in order. Most draws need only the number
 * of a node's edges, so their rows are stand-ins, and only the edges that are chosen are looked up.
 */
public final class PatchedDraw {
  private static final SamplingKernels KERNELS = SamplingKernels.on(Device.cpu());

  private final Adjacency base;
  private final Patches patches;
  private final Nodes nodes;
  private final TensorLease lease;
  private final int first;

  /** For each node from {@link #first} on: its id, and its row among the patches or -1. */
  private final int[] ids;

  private final int[] rows;

  /** For each row, where its stand-in starts and ends. */
  private final long[] ranges;

  /** The nodes before {@code first} keep the edges that they have. */
  public PatchedDraw(
      Adjacency base,
      GraphStore.Base store,
      long idCount,
      Nodes nodes,
      int first,
      TensorLease lease) {
    this.base = base;
    this.nodes = nodes;
    this.first = first;
    this.lease = lease;
    ids = nodes.ids().slice(first, nodes.count() - first).toIntArray();
    patches = new Patches(base, idCount);
    rows = BriefAccess.callUnmarked(() -> patches.collect(ids, store));
    ranges = new long[2 * patches.rows()];
  }

  public Picks sample(Draw draw, @Nullable Picks kept) {
    if (patches.rows() == 0) {
      return KERNELS.sample(base, nodes, draw, kept, lease);
    }
    return BriefAccess.call(
        () -> {
          Adjacency standIns =
              standIns(draw.filter(), !(draw.method() instanceof Draw.Independent));
          Picks old = KERNELS.sample(base, part(false), draw, null, lease);
          return weave(kept, old, KERNELS.sample(standIns, part(true), draw, null, lease));
        });
  }

  public Tensor degrees(Draw.Filter filter, boolean loops) {
    return BriefAccess.call(
        () -> {
          int[] old = KERNELS.degrees(base, part(false), filter, loops, lease).toIntArray();
          int[] fresh =
              KERNELS
                  .degrees(standIns(filter, loops), part(true), filter, loops, lease)
                  .toIntArray();
          int[] all = new int[rows.length];
          for (int i = 0, next = 0; i < all.length; i++) {
            all[i] = rows[i] < 0 ? old[next++] : fresh[rows[i]];
          }
          return upload(all);
        });
  }

  /**
   * Row {@code 2r} stands for row {@code r}. It has its sources if they are read, or some are
   * excluded.
   */
  private Adjacency standIns(Draw.Filter filter, boolean read) {
    long[] excluded = filter.excluded() == null ? new long[0] : filter.excluded().toLongArray();
    int[] affected = LongStream.of(excluded).mapToInt(key -> (int) (key >>> 32)).toArray();
    BitSet real = new BitSet();
    long size = 0;
    long longest = 0;
    for (int i = 0; i < rows.length; i++) {
      int row = rows[i];
      if (row >= 0) {
        real.set(row, read || Arrays.binarySearch(affected, ids[i]) >= 0);
        ranges[2 * row] = real.get(row) ? size : 0;
        ranges[2 * row + 1] = ranges[2 * row] + patches.count(row);
        size += real.get(row) ? patches.count(row) : 0;
        longest = Math.max(longest, ranges[2 * row + 1]);
      }
    }
    Tensor sources = lease.allocate(Device.cpu(), DataType.INT32, longest, 1);
    MemorySegment old = base.indices().segment();
    MemorySegment out = sources.segment();
    real.stream().forEach(row -> patches.copySources(row, old, out, ranges[2 * row]));
    Tensor indptr = new Uploads(lease, Device.cpu()).longs(ranges, 1);
    return new Adjacency(indptr, sources, base.ids(), null, base.sourceCount());
  }

  private Nodes part(boolean changed) {
    int[] places = new int[changed ? patches.rows() : rows.length - patches.rows()];
    for (int i = 0, at = 0; at < places.length; i++) {
      places[at] = first + i;
      at += (rows[i] >= 0) == changed ? 1 : 0;
    }
    Tensor chosen = upload(places);
    Nodes some = nodes.map(column -> RowKernels.select(column, chosen, lease));
    Arrays.setAll(places, row -> 2 * row);
    return changed ? new Nodes(some.ids(), some.trees(), upload(places)) : some;
  }

  private Picks weave(@Nullable Picks kept, Picks old, Picks fresh) {
    int at = kept == null ? 0 : kept.sources().count();
    int edges = Picks.checkedCount((long) at + old.sources().count() + fresh.sources().count());
    DenseTensor positions = lease.allocate(Device.cpu(), DataType.INT64, edges, 1);
    DenseTensor sources = lease.allocate(Device.cpu(), DataType.INT32, edges, 1);
    int[] ends =
        Arrays.copyOf(kept == null ? new int[0] : kept.indptr().toIntArray(), nodes.count() + 1);
    if (kept != null) {
      positions.slice(0, at).copyFrom(kept.positions());
      sources.slice(0, at).copyFrom(kept.sources().ids());
    }
    merge(old, fresh, ends, positions.segment(), sources.segment());
    Tensor indptr = upload(ends);
    Tensor trees = nodes.trees();
    if (trees != null) {
      trees = RowKernels.select(trees, CompactionKernels.rowsOf(indptr, edges, lease), lease);
    }
    return new Picks(indptr, positions, new Nodes(sources, trees));
  }

  private void merge(
      Picks old, Picks fresh, int[] ends, MemorySegment positions, MemorySegment sources) {
    int[] oldEnds = old.indptr().toIntArray();
    int[] freshEnds = fresh.indptr().toIntArray();
    MemorySegment oldPositions = old.positions().segment();
    MemorySegment oldSources = old.sources().ids().segment();
    MemorySegment picked = fresh.positions().segment();
    MemorySegment indices = base.indices().segment();
    for (int i = 0, next = 0, at = ends[first]; i < rows.length; i++) {
      int row = rows[i];
      if (row < 0) {
        for (int edge = oldEnds[next], end = oldEnds[++next]; edge < end; edge++, at++) {
          positions.setAtIndex(Layouts.LONG, at, oldPositions.getAtIndex(Layouts.LONG, edge));
          sources.setAtIndex(Layouts.INT, at, oldSources.getAtIndex(Layouts.INT, edge));
        }
      } else {
        for (int edge = freshEnds[row]; edge < freshEnds[row + 1]; edge++, at++) {
          int number = (int) (picked.getAtIndex(Layouts.LONG, edge) - ranges[2 * row]);
          patches.resolve(row, number, indices, positions, sources, at);
        }
      }
      ends[first + i + 1] = at;
    }
  }

  private Tensor upload(int[] values) {
    return new Uploads(lease, Device.cpu()).ints(values, 1);
  }
}
