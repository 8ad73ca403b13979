package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.DataType;
import io.graphflux.graph.GraphStore;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one node's in-edges after another as one version has them, in the order of a loaded graph.
 * One thread uses it.
 */
final class RowReader {
  /** The value of a change that removes edges. That of any other is its edge's id. */
  static final long REMOVAL = -1;

  /** Takes a row's edges in order. */
  interface Pieces {
    /** The merged edges at these positions. */
    void merged(long from, long to);

    void added(int source, long id, long time);
  }

  /** Takes a row's edges in order, one at a time. Without times, each is 0. */
  interface Edges {
    void accept(int source, long id, long time);
  }

  /** Is told the ids of the edges that have been removed or have expired since the last merge. */
  @Nullable LongConsumer gone;

  /** The changes that it has read, in which a merge would have saved it time. */
  long effort;

  final MergedEdges merged;
  private final ChangeLog log;
  private final long version;
  private final long expiredBefore;
  private final MemorySegment ends;
  private final MemorySegment sources;
  private final MemorySegment ids;
  private final @Nullable MemorySegment times;
  private final DataType idType;

  /** The node's edges that were added and are left, as {@code source << 32 | change}, ascending. */
  private long[] added = new long[8];

  private int addedCount;

  /** The positions of its merged edges that are gone, ascending. */
  private long[] removed = new long[8];

  private int removedCount;

  RowReader(Generation.Edges edges, StreamPosition position) {
    merged = edges.merged();
    log = edges.log();
    version = position.updates();
    expiredBefore = merged.times() == null ? Long.MIN_VALUE : position.expiredBefore();
    ends = merged.rows().indptr().segment();
    sources = merged.rows().sources().segment();
    ids = merged.rows().edgeIds().segment();
    times = merged.times() == null ? null : merged.times().segment();
    idType = merged.rows().edgeIds().dataType();
  }

  void changes(int node, GraphStore.Changes out) {
    load(node);
    for (int i = 0; i < addedCount; i++) {
      out.add((int) (added[i] >>> 32), log.value((int) added[i]));
    }
    for (int i = 0; i < removedCount; i++) {
      out.remove(removed[i]);
    }
  }

  void pieces(int node, Pieces out) {
    load(node);
    long at = start(node);
    long end = start(node + 1);
    for (int i = 0, hole = 0; i <= addedCount; i++) {
      int source = i < addedCount ? (int) (added[i] >>> 32) : 0;
      long stop = i < addedCount ? firstAbove(at, end, source) : end;
      for (; hole < removedCount && removed[hole] < stop; at = removed[hole++] + 1) {
        out.merged(at, removed[hole]);
      }
      out.merged(at, stop);
      at = stop;
      if (i < addedCount) {
        out.added(source, log.value((int) added[i]), log.time((int) added[i]));
      }
    }
  }

  void edges(int node, Edges out) {
    pieces(
        node,
        new Pieces() {
          @Override
          public void merged(long from, long to) {
            for (long at = from; at < to; at++) {
              out.accept(sources.getAtIndex(JAVA_INT_UNALIGNED, at), id(at), time(at));
            }
          }

          @Override
          public void added(int source, long id, long time) {
            out.accept(source, id, time);
          }
        });
  }

  /** Whether the node has an edge from {@code source}. */
  boolean has(int node, int source) {
    for (int at = log.newest(node, version); at != ChangeLog.NONE; at = log.before(at)) {
      if (log.key(at) == source && (log.value(at) == REMOVAL || log.time(at) >= expiredBefore)) {
        return log.value(at) != REMOVAL;
      }
    }
    long end = firstAbove(start(node), start(node + 1), source);
    return LongStream.range(firstAbove(start(node), end, source - 1), end)
        .anyMatch(at -> time(at) >= expiredBefore);
  }

  long id(long position) {
    return Values.getLong(ids, idType, position);
  }

  private void load(int node) {
    addedCount = 0;
    removedCount = 0;
    for (int at = log.newest(node, version); at != ChangeLog.NONE; at = log.before(at)) {
      added = addedCount < added.length ? added : Arrays.copyOf(added, 2 * addedCount);
      added[addedCount++] = (long) log.key(at) << 32 | at;
    }
    if (addedCount > 0) {
      effort += addedCount;
      Arrays.sort(added, 0, addedCount);
      applyInOrder(node);
    }
    if (merged.hasExpired(node, expiredBefore)) {
      removeExpired(node);
    }
    for (int i = 0; gone != null && i < removedCount; i++) {
      gone.accept(id(removed[i]));
    }
  }

  private void applyInOrder(int node) {
    int changes = addedCount;
    addedCount = 0;
    for (int i = 0, cleared = -1; i < changes; i++) {
      int source = (int) (added[i] >>> 32);
      int change = (int) added[i];
      if (log.value(change) == REMOVAL) {
        while (addedCount > 0 && added[addedCount - 1] >>> 32 == source) {
          drop((int) added[--addedCount]);
        }
        long end = source == cleared ? 0 : firstAbove(start(node), start(node + 1), source);
        for (long at = firstAbove(start(node), end, source - 1); at < end; at++) {
          remove(at);
        }
        cleared = source;
      } else if (log.time(change) < expiredBefore) {
        drop(change);
      } else {
        added[addedCount++] = added[i];
      }
    }
  }

  private void removeExpired(int node) {
    int named = removedCount;
    long end = start(node + 1);
    effort += 1 + (end - start(node)) / 64;
    for (long at = start(node); at < end; at++) {
      if (time(at) < expiredBefore && Arrays.binarySearch(removed, 0, named, at) < 0) {
        remove(at);
      }
    }
    Arrays.sort(removed, 0, removedCount);
  }

  private void drop(int change) {
    if (gone != null) {
      gone.accept(log.value(change));
    }
  }

  private void remove(long position) {
    removed = removedCount < removed.length ? removed : Arrays.copyOf(removed, 2 * removedCount);
    removed[removedCount++] = position;
  }

  private long time(long position) {
    return times == null ? 0 : times.getAtIndex(JAVA_LONG_UNALIGNED, position);
  }

  private long start(int node) {
    return ends.getAtIndex(JAVA_LONG_UNALIGNED, Math.min(node, ends.byteSize() / Long.BYTES - 1));
  }

  private long firstAbove(long from, long to, int source) {
    while (from < to) {
      long middle = (from + to) >>> 1;
      if (sources.getAtIndex(JAVA_INT_UNALIGNED, middle) <= source) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }
}
