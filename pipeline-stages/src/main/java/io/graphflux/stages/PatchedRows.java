package io.graphflux.stages;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Draws for some nodes from a store's base, and for those that have changed since, from an excerpt.
 * A node's draw depends on no other's, so the two kinds are drawn apart and put back in order.
 */
final class PatchedRows {
  private static final SamplingKernels KERNELS = SamplingKernels.on(Device.cpu());

  private final Adjacency base;
  private final Excerpt patch;
  private final Nodes nodes;
  private final TensorLease lease;
  private final int first;

  /** For each node from {@link #first} on, its row in the excerpt, or -1. */
  private final int[] rows;

  private final int changed;

  /** The nodes before {@code first} keep the edges that they have. */
  PatchedRows(Adjacency base, Excerpt patch, Nodes nodes, int first, TensorLease lease) {
    this.base = base;
    this.patch = patch;
    this.nodes = nodes;
    this.first = first;
    this.lease = lease;
    rows = nodes.ids().slice(first, nodes.count() - first).toIntArray();
    int found = 0;
    for (int i = 0; i < rows.length; i++) {
      rows[i] = patch.rowOf(rows[i]);
      found += rows[i] < 0 ? 0 : 1;
    }
    changed = found;
  }

  /** The excerpt's positions follow the base's. */
  Picks sample(Draw draw, @Nullable Picks kept) {
    if (changed == 0) {
      return KERNELS.sample(base, nodes, draw, kept, lease);
    }
    Picks old = KERNELS.sample(base, part(false), draw, null, lease);
    Picks fresh = KERNELS.sample(patch.edges(), part(true), draw, null, lease);
    Picks all = BriefAccess.call(() -> weave(kept, old, fresh));
    Tensor trees = nodes.trees();
    if (trees == null) {
      return all;
    }
    Tensor owners = CompactionKernels.rowsOf(all.indptr(), all.sources().count(), lease);
    Nodes sources = new Nodes(all.sources().ids(), RowKernels.select(trees, owners, lease));
    return new Picks(all.indptr(), all.positions(), sources);
  }

  Tensor degrees(Draw.Filter filter, boolean loops) {
    int[] old = KERNELS.degrees(base, part(false), filter, loops, lease).toIntArray();
    int[] fresh = KERNELS.degrees(patch.edges(), part(true), filter, loops, lease).toIntArray();
    int[] all = new int[rows.length];
    for (int i = 0, taken = 0; i < all.length; i++) {
      all[i] = rows[i] < 0 ? old[i - taken] : fresh[taken++];
    }
    return upload(all);
  }

  private Nodes part(boolean inPatch) {
    int[] places = new int[inPatch ? changed : rows.length - changed];
    for (int i = 0, at = 0; at < places.length; i++) {
      places[at] = first + i;
      at += rows[i] >= 0 == inPatch ? 1 : 0;
    }
    Tensor chosen = upload(places);
    Nodes some = nodes.map(column -> RowKernels.select(column, chosen, lease));
    if (!inPatch) {
      return some;
    }
    Arrays.setAll(places, at -> rows[places[at] - first]);
    return new Nodes(some.ids(), some.trees(), upload(places));
  }

  private Picks weave(@Nullable Picks kept, Picks old, Picks fresh) {
    int keptEdges = kept == null ? 0 : kept.sources().count();
    int edges =
        Picks.checkedCount((long) keptEdges + old.sources().count() + fresh.sources().count());
    Tensor positions = lease.allocate(Device.cpu(), DataType.INT64, edges, 1);
    Tensor sources = lease.allocate(Device.cpu(), DataType.INT32, edges, 1);
    MemorySegment positionsOut = positions.segment();
    MemorySegment sourcesOut = sources.segment();
    Strand before = kept == null ? null : new Strand(kept, 0);
    Strand unchanged = new Strand(old, 0);
    Strand patched = new Strand(fresh, base.edgeCount());
    int[] ends = new int[nodes.count() + 1];
    for (int i = 0; i < nodes.count(); i++) {
      Strand from =
          before != null && i < first ? before : rows[i - first] < 0 ? unchanged : patched;
      ends[i + 1] = from.copyNext(positionsOut, sourcesOut, ends[i]);
    }
    return new Picks(upload(ends), positions, new Nodes(sources, null));
  }

  private Tensor upload(int[] values) {
    return new Uploads(lease, Device.cpu()).ints(values, 1);
  }

  /** Hands out the picks of one node after another. */
  private static final class Strand {
    private final int[] ends;
    private final MemorySegment positions;
    private final MemorySegment sources;
    private final long shift;
    private int node;

    Strand(Picks picks, long shift) {
      ends = picks.indptr().toIntArray();
      positions = picks.positions().segment();
      sources = picks.sources().ids().segment();
      this.shift = shift;
    }

    int copyNext(MemorySegment positionsOut, MemorySegment sourcesOut, int at) {
      for (int edge = ends[node], end = ends[++node]; edge < end; edge++, at++) {
        positionsOut.setAtIndex(JAVA_LONG, at, positions.getAtIndex(JAVA_LONG, edge) + shift);
        sourcesOut.setAtIndex(JAVA_INT, at, sources.getAtIndex(JAVA_INT, edge));
      }
      return at;
    }
  }
}
