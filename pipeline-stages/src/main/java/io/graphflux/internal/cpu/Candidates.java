package io.graphflux.internal.cpu;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One node's candidates: a range of positions, less a sorted list of holes. Times and excluded
 * edges are found by binary search, so only weights make it read all of a node's edges.
 */
final class Candidates {
  private final Rows rows;
  private final @Nullable MemorySegment times;
  private final @Nullable MemorySegment bounds;
  private final @Nullable MemorySegment weights;
  private final @Nullable MemorySegment excluded;

  private long start;
  private int length;

  /** For each removed edge in order, the number of candidates before it. */
  private int[] holes = new int[8];

  private int holeCount;

  Candidates(Adjacency graph, Draw.Filter filter) {
    rows = new Rows(graph);
    times = segment(graph.times());
    bounds = segment(filter.timeBounds());
    weights = segment(filter.weights());
    excluded = segment(filter.excluded());
  }

  /** {@code row} is where the adjacency has the node: its id, unless that is an excerpt. */
  void load(int row, int node, int tree) {
    start = rows.start(row);
    long end = rows.end(row);
    if (times != null && bounds != null) {
      start =
          Search.firstLongAtLeast(times, start, end, bounds.getAtIndex(Layouts.LONG, 2L * tree));
      end =
          Search.firstLongAbove(times, start, end, bounds.getAtIndex(Layouts.LONG, 2L * tree + 1));
    }
    length = (int) (end - start);
    holeCount = 0;
    if (weights != null || excluded != null) {
      findHoles((long) node << 32);
    }
  }

  int count() {
    return length - holeCount;
  }

  /** How many of the candidates come from {@code source}. */
  int countFrom(int source) {
    if (times != null || !isRange()) {
      return (int) IntStream.range(0, count()).filter(i -> source(i) == source).count();
    }
    long first = Search.firstIntAtLeast(rows.indices(), start, start + length, source);
    return (int)
        (Search.firstIntAtLeast(rows.indices(), first, start + length, source + 1) - first);
  }

  /** Whether the candidates are the positions from {@code position(0)} on, without gaps. */
  boolean isRange() {
    return holeCount == 0;
  }

  boolean isWeighted() {
    return weights != null;
  }

  long position(int candidate) {
    return position(start, holes, holeCount, candidate);
  }

  /** {@link #position} as it is now, whatever is loaded later. */
  IntToLongFunction positions() {
    long first = start;
    int[] gaps = Arrays.copyOf(holes, holeCount);
    return candidate -> position(first, gaps, gaps.length, candidate);
  }

  private static long position(long start, int[] holes, int holeCount, int candidate) {
    int low = 0;
    int high = holeCount;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (holes[middle] <= candidate) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return start + candidate + low;
  }

  int source(int candidate) {
    return rows.neighbor(position(candidate));
  }

  float weight(int candidate) {
    return weights == null ? 1 : weights.getAtIndex(Layouts.FLOAT, position(candidate));
  }

  private void findHoles(long nodeKey) {
    MemorySegment keys = excluded == null ? MemorySegment.NULL : excluded;
    long keyCount = keys.byteSize() / Long.BYTES;
    long first = Search.firstLongAtLeast(keys, 0, keyCount, nodeKey);
    long last = first;
    while (last < keyCount && keys.getAtIndex(Layouts.LONG, last) >>> 32 == nodeKey >>> 32) {
      last++;
    }
    long end = start + length;
    if (weights == null && times == null) {
      for (long key = first; key < last; key++) {
        int source = (int) keys.getAtIndex(Layouts.LONG, key);
        for (long at = Search.firstIntAtLeast(rows.indices(), start, end, source);
            at < end && rows.neighbor(at) == source;
            at++) {
          addHole(at);
        }
      }
    } else if (weights != null || first < last) {
      for (long at = start; at < end; at++) {
        if ((weights != null && weights.getAtIndex(Layouts.FLOAT, at) == 0)
            || (first < last && holds(keys, first, last, nodeKey | rows.neighbor(at)))) {
          addHole(at);
        }
      }
    }
  }

  private void addHole(long position) {
    if (holeCount == holes.length) {
      holes = Arrays.copyOf(holes, (int) Math.min(2L * holeCount, length));
    }
    holes[holeCount] = (int) (position - start) - holeCount;
    holeCount++;
  }

  private static boolean holds(MemorySegment keys, long from, long to, long key) {
    long at = Search.firstLongAtLeast(keys, from, to, key);
    return at < to && keys.getAtIndex(Layouts.LONG, at) == key;
  }

  private static @Nullable MemorySegment segment(@Nullable Tensor tensor) {
    return tensor == null ? null : tensor.segment();
  }
}
