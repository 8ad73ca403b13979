package io.graphflux.internal.cpu;

import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import java.lang.foreign.MemorySegment;

/**
 * {@link Chooser#floyd} for many nodes at once. Each loop runs across the nodes, so that no draw
 * waits for the one before. The JIT turns them into SIMD code only while each is short and has one
 * element width.
 */
final class FloydBlock {
  /** Each draw is compared with all before it, which beyond this costs more than it saves. */
  static final int MAX_FANOUT = 64;

  private static final int NODES = 1024;
  private static final long LOW = 0xFFFFFFFFL;

  private final long[] keys = new long[NODES];
  private final long[] starts = new long[NODES];

  /** The largest pick of each node's first draw, and that plus one. */
  private final int[] firstTops = new int[NODES];

  private final long[] bounds = new long[NODES];
  private final long[] draws = new long[NODES];
  private final int[] places = new int[NODES];
  private final int[][] picks = new int[MAX_FANOUT][0];

  private int size;

  static boolean suits(Draw draw) {
    return !draw.replace() && draw.fanout() > 0 && draw.fanout() <= MAX_FANOUT;
  }

  /**
   * Queues a node that has {@code spare} more candidates than the fanout, from position {@code
   * start} on, and whose picks go to {@code place}. Returns whether the block is now full.
   */
  boolean add(long key, long start, int spare, int place) {
    keys[size] = key;
    starts[size] = start;
    firstTops[size] = spare;
    bounds[size] = spare + 1L;
    places[size] = place;
    return ++size == NODES;
  }

  /**
   * Writes the positions of every node whose candidates are a range, and returns whether all are.
   *
   * @param firsts each node's first candidate, or -1 if they are no range
   */
  boolean chooseRanges(
      Draw.Independent method,
      int fanout,
      Nodes nodes,
      long[] firsts,
      int[] counts,
      MemorySegment positions) {
    MemorySegment ids = nodes.ids().segment();
    MemorySegment trees = nodes.trees() == null ? null : nodes.trees().segment();
    boolean all = true;
    for (int i = 0, at = 0, count = nodes.count(); i < count; i++) {
      int spare = counts[i] - fanout;
      if (firsts[i] < 0) {
        all = false;
      } else if (spare <= 0) {
        for (int j = 0; j < counts[i]; j++) {
          positions.setAtIndex(Layouts.LONG, (long) at + j, firsts[i] + j);
        }
      } else {
        int tree = trees == null ? 0 : trees.getAtIndex(Layouts.INT, i);
        if (add(method.keyOf(ids.getAtIndex(Layouts.INT, i), tree), firsts[i], spare, at)) {
          drain(fanout, positions);
        }
      }
      at += Math.min(counts[i], fanout);
    }
    drain(fanout, positions);
    return all;
  }

  /** Writes the positions that the queued nodes draw, and empties the block. */
  void drain(int fanout, MemorySegment positions) {
    for (int j = 0; j < fanout && size > 0; j++) {
      picks[j] = ScratchPool.atLeast(picks[j], NODES);
      hash(keys, j, size, draws);
      below(bounds, j, size, draws);
      narrow(draws, size, picks[j]);
      for (int earlier = 0; earlier < j; earlier++) {
        replaceRepeats(picks[earlier], firstTops, j, size, picks[j]);
      }
      write(starts, picks[j], places, j, size, positions);
    }
    size = 0;
  }

  private static void hash(long[] keys, long j, int size, long[] out) {
    for (int i = 0; i < size; i++) {
      out[i] = Hash.of(keys[i], j);
    }
  }

  private static void below(long[] bounds, long j, int size, long[] draws) {
    for (int i = 0; i < size; i++) {
      long bound = (bounds[i] + j) & LOW;
      // Hash.below in halves, since SIMD has no high multiplication.
      draws[i] = ((draws[i] >>> 32) * bound + (((draws[i] & LOW) * bound) >>> 32)) >>> 32;
    }
  }

  private static void narrow(long[] values, int size, int[] out) {
    for (int i = 0; i < size; i++) {
      out[i] = (int) values[i];
    }
  }

  private static void replaceRepeats(int[] earlier, int[] firstTops, int j, int size, int[] picks) {
    for (int i = 0; i < size; i++) {
      int pick = picks[i];
      picks[i] = pick + ((firstTops[i] + j - pick) & (((pick ^ earlier[i]) - 1) >> 31));
    }
  }

  private static void write(
      long[] starts, int[] picks, int[] places, int j, int size, MemorySegment out) {
    for (int i = 0; i < size; i++) {
      out.setAtIndex(Layouts.LONG, (long) places[i] + j, starts[i] + picks[i]);
    }
  }
}
