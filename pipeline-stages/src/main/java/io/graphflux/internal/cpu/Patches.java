package io.graphflux.internal.cpu;

import io.graphflux.errors.Checks;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.batch.Places;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.memory.BriefAccess;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How some nodes' in-edges differ from a store's base, checked as the store tells them. A <em>row
 * </em> here is a changed node. Its edges are those of the base that are left, merged by source
 * with those that were added, and are found without being copied.
 */
final class Patches implements GraphStore.Changes {
  private final Adjacency base;
  private final long idCount;

  /** Of each row: its positions in the base, and where its added and removed edges end. */
  private long[] starts = new long[16];

  private long[] ends = new long[16];
  private int[] addedEnds = new int[17];
  private int[] removedEnds = new int[17];
  private int rows;

  private int[] sources = new int[16];
  private long[] ids = new long[16];
  private int added;

  /** For each removed edge of a row in order, its position less the number of those before it. */
  private long[] holes = new long[16];

  private int removed;
  private @Nullable Thread owner = Thread.currentThread();

  Patches(Adjacency base, long idCount) {
    this.base = base;
    this.idCount = idCount;
  }

  /** Asks about each node. Gives its row, or -1 if the base has it as it is. */
  int[] collect(int[] nodes, GraphStore.Base store) {
    int[] found = new int[nodes.length];
    int known = base.destinationCount();
    for (int i = 0; i < nodes.length; i++) {
      store.changes(nodes[i], this);
      boolean same = nodes[i] < known && added == addedEnds[rows] && removed == removedEnds[rows];
      found[i] = same ? -1 : endRow();
    }
    owner = null;
    BriefAccess.run(() -> locate(nodes, found));
    return found;
  }

  @Override
  public void add(int source, long edgeId) {
    boolean inOrder =
        added == addedEnds[rows]
            || source > sources[added - 1]
            || (source == sources[added - 1] && edgeId > ids[added - 1]);
    if (!isOpen()
        || !inOrder
        || source < 0
        || source >= base.sourceCount()
        || edgeId < 0
        || edgeId >= idCount) {
      throw refuse("added an edge from " + source + " with the id " + edgeId);
    }
    if (added == sources.length) {
      sources = Arrays.copyOf(sources, Picks.checkedCount(2L * added));
      ids = Arrays.copyOf(ids, sources.length);
    }
    sources[added] = source;
    ids[added++] = edgeId;
  }

  @Override
  public void remove(long position) {
    long hole = position - (removed - removedEnds[rows]);
    if (!isOpen() || (removed > removedEnds[rows] && hole < holes[removed - 1])) {
      throw refuse("removed the position " + position);
    }
    if (removed == holes.length) {
      holes = Arrays.copyOf(holes, Picks.checkedCount(2L * removed));
    }
    holes[removed++] = hole;
  }

  int rows() {
    return rows;
  }

  int count(int row) {
    return Picks.checkedCount((long) left(row) + addedEnds[row + 1] - addedEnds[row]);
  }

  /**
   * Writes where a row's edge is and whence it comes, as {@link Places} reads them. It searches for
   * how many of the edges before it were added.
   */
  void resolve(
      int row, int edge, MemorySegment old, MemorySegment positions, MemorySegment out, int at) {
    int first = addedEnds[row];
    int fresh = addedEnds[row + 1] - first;
    int left = left(row);
    int low = Math.max(0, edge - left);
    for (int high = Math.min(edge, fresh); low < high; ) {
      int middle = (low + high) >>> 1;
      if (sources[first + middle] < old.getAtIndex(Layouts.INT, position(row, edge - middle - 1))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    long position = position(row, edge - low);
    int source = edge - low < left ? old.getAtIndex(Layouts.INT, position) : Integer.MAX_VALUE;
    boolean isAdded = low < fresh && sources[first + low] < source;
    positions.setAtIndex(
        Layouts.LONG, at, isAdded ? base.edgeCount() + ids[first + low] : position);
    out.setAtIndex(Layouts.INT, at, isAdded ? sources[first + low] : source);
  }

  /** Writes all of a row's sources from {@code at} on. */
  void copySources(int row, MemorySegment old, MemorySegment out, long at) {
    long from = starts[row];
    int hole = removedEnds[row];
    for (int next = addedEnds[row]; next <= addedEnds[row + 1]; next++) {
      boolean last = next == addedEnds[row + 1];
      long end = last ? ends[row] : Search.firstIntAtLeast(old, from, ends[row], sources[next] + 1);
      while (from < end) {
        long gap = hole < removedEnds[row + 1] ? holes[hole] + hole - removedEnds[row] : end;
        long length = Math.min(gap, end) - from;
        MemorySegment.copy(
            old, from * Integer.BYTES, out, at * Integer.BYTES, length * Integer.BYTES);
        at += length;
        from += gap < end ? length + 1 : length;
        hole += gap < end ? 1 : 0;
      }
      if (!last) {
        out.setAtIndex(Layouts.INT, at++, sources[next]);
      }
    }
  }

  private int left(int row) {
    return (int) (ends[row] - starts[row]) - (removedEnds[row + 1] - removedEnds[row]);
  }

  /** That of the edge which has so many of those that are left before it. */
  private long position(int row, int before) {
    long plain = starts[row] + before;
    int low = removedEnds[row];
    for (int high = removedEnds[row + 1]; low < high; ) {
      int middle = (low + high) >>> 1;
      if (holes[middle] <= plain) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return plain + low - removedEnds[row];
  }

  private int endRow() {
    if (rows == starts.length) {
      starts = Arrays.copyOf(starts, 2 * rows);
      ends = Arrays.copyOf(ends, 2 * rows);
      addedEnds = Arrays.copyOf(addedEnds, 2 * rows + 1);
      removedEnds = Arrays.copyOf(removedEnds, 2 * rows + 1);
    }
    addedEnds[rows + 1] = added;
    removedEnds[rows + 1] = removed;
    return rows++;
  }

  private void locate(int[] nodes, int[] found) {
    Rows old = new Rows(base);
    for (int i = 0; i < nodes.length; i++) {
      int row = found[i];
      if (row >= 0 && nodes[i] < base.destinationCount()) {
        starts[row] = old.start(nodes[i]);
        ends[row] = old.end(nodes[i]);
      }
      if (row >= 0
          && removedEnds[row] < removedEnds[row + 1]
          && (holes[removedEnds[row]] < starts[row]
              || holes[removedEnds[row + 1] - 1] > starts[row] + left(row))) {
        throw refuse("removed a position that is not in the row of node " + nodes[i]);
      }
    }
  }

  private boolean isOpen() {
    return Thread.currentThread().equals(owner);
  }

  private static IllegalArgumentException refuse(String fault) {
    return Checks.refuse(
        "the base of a graph store %s; tell each change once, in range and in order, on the thread that asks",
        fault);
  }
}
