package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one node's in-edges after another as one version has them, in the order of a loaded graph.
 * One thread uses it.
 */
final class RowReader {
  /** The value of a change that removes edges. That of any other is its edge's id. */
  static final long REMOVAL = -1;

  int[] sources = new int[0];
  long[] ids = new long[0];
  long[] times = new long[0];

  /** Is told the ids of the edges that have been removed or have expired since the last merge. */
  LongConsumer gone = _ -> {};

  private final MergedEdges merged;
  private final ChangeLog log;
  private final long version;
  private final long expiredBefore;
  private final MemorySegment oldEnds;
  private final MemorySegment oldSources;
  private final MemorySegment oldIds;
  private final @Nullable MemorySegment oldTimes;
  private final boolean wide;

  /** The node's changes as {@code source << 32 | change}. */
  private long[] changes = new long[16];

  private int count;

  RowReader(Generation.Edges edges, StreamPosition position) {
    merged = edges.merged();
    log = edges.log();
    version = position.updates();
    expiredBefore = position.expiredBefore();
    oldEnds = merged.rows().indptr().segment();
    oldSources = merged.rows().sources().segment();
    oldIds = merged.rows().edgeIds().segment();
    oldTimes = merged.times() == null ? null : merged.times().segment();
    wide = merged.rows().edgeIds().dataType() == DataType.INT64;
  }

  boolean isTimed() {
    return oldTimes != null;
  }

  /** Fills the arrays with the node's edges, and gives their number. */
  int read(int node) {
    long at = start(node);
    long end = start(node + 1);
    int changed = collectChanges(node);
    makeRoom(end - at + changed);
    count = 0;
    for (int i = 0; i < changed; i++) {
      int source = (int) (changes[i] >>> 32);
      int change = (int) changes[i];
      at = copyOld(at, firstAbove(at, end, source));
      if (log.value(change) != REMOVAL) {
        sources[count] = source;
        ids[count] = log.value(change);
        times[count++] = log.time(change);
        continue;
      }
      while (count > 0 && sources[count - 1] == source) {
        gone.accept(ids[--count]);
      }
    }
    long _ = copyOld(at, end);
    if (isTimed() && (changed > 0 || merged.hasExpired(node, expiredBefore))) {
      dropExpired();
    }
    return count;
  }

  /** Whether the node has an edge from {@code source}. It copies none. */
  boolean has(int node, int source) {
    for (int at = log.newest(node, version); at != ChangeLog.NONE; at = log.before(at)) {
      if (log.key(at) == source && (log.value(at) == REMOVAL || lasts(log.time(at)))) {
        return log.value(at) != REMOVAL;
      }
    }
    long end = firstAbove(start(node), start(node + 1), source);
    for (long at = firstAbove(start(node), end, source - 1); at < end; at++) {
      if (oldTimes == null || lasts(oldTimes.getAtIndex(JAVA_LONG, at))) {
        return true;
      }
    }
    return false;
  }

  private boolean lasts(long time) {
    return !isTimed() || time >= expiredBefore;
  }

  private long start(int node) {
    return oldEnds.getAtIndex(JAVA_LONG, Math.min(node, oldEnds.byteSize() / Long.BYTES - 1));
  }

  private int collectChanges(int node) {
    int found = 0;
    for (int at = log.newest(node, version); at != ChangeLog.NONE; at = log.before(at)) {
      if (found == changes.length) {
        changes = Arrays.copyOf(changes, 2 * found);
      }
      changes[found++] = (long) log.key(at) << 32 | at;
    }
    Arrays.sort(changes, 0, found);
    return found;
  }

  private void makeRoom(long edges) {
    if (edges > sources.length) {
      int room = Math.max(Math.toIntExact(edges), sources.length + sources.length / 2);
      sources = new int[room];
      ids = new long[room];
      times = new long[room];
    }
  }

  private long firstAbove(long from, long to, int source) {
    while (from < to) {
      long middle = (from + to) >>> 1;
      if (oldSources.getAtIndex(JAVA_INT, middle) <= source) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  private long copyOld(long from, long to) {
    int length = (int) (to - from);
    MemorySegment.copy(oldSources, JAVA_INT, from * Integer.BYTES, sources, count, length);
    if (oldTimes != null) {
      MemorySegment.copy(oldTimes, JAVA_LONG, from * Long.BYTES, times, count, length);
    }
    if (wide) {
      MemorySegment.copy(oldIds, JAVA_LONG, from * Long.BYTES, ids, count, length);
    } else {
      for (int i = 0; i < length; i++) {
        ids[count + i] = oldIds.getAtIndex(JAVA_INT, from + i);
      }
    }
    count += length;
    return to;
  }

  private void dropExpired() {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      if (times[i] < expiredBefore) {
        gone.accept(ids[i]);
      } else {
        sources[kept] = sources[i];
        ids[kept] = ids[i];
        times[kept++] = times[i];
      }
    }
    count = kept;
  }
}
