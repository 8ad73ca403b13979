package io.graphflux.internal.batch;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.batch.SingleGraph;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Decides, on the host, which of the hops' edges a {@link SingleGraph} lists. */
final class EdgeSelection {
  private record Hop(MemorySegment indptr, MemorySegment positions, int destinations) {
    int start(int row) {
      return indptr.getAtIndex(JAVA_INT, Math.min(row, destinations));
    }
  }

  private final List<CscEdges> layers;
  private final TensorLease lease;
  private long[] earlier = new long[64];

  EdgeSelection(List<CscEdges> layers, TensorLease lease) {
    this.layers = layers;
    this.lease = lease;
  }

  /**
   * Writes the kept edges' numbers, counted through all hops, and returns how many each hop keeps.
   */
  List<Integer> write(SingleGraph.Repeats repeats, MemorySegment out) {
    List<Integer> perHop = new ArrayList<>();
    List<Hop> before = new ArrayList<>();
    int first = 0;
    int kept = 0;
    for (CscEdges layer : layers) {
      int keptBefore = kept;
      int edge = 0;
      if (repeats == SingleGraph.Repeats.DROP) {
        Hop hop =
            new Hop(
                lease.onHost(layer.indptr()).segment(),
                lease.onHost(layer.identities()).segment(),
                (int) layer.indptr().rows() - 1);
        int sampledBefore = before.isEmpty() ? 0 : before.getLast().destinations();
        for (int row = 0; row < sampledBefore; row++) {
          int count = collectEarlier(before, row);
          for (int end = hop.start(row + 1); edge < end; edge++) {
            if (Arrays.binarySearch(earlier, 0, count, hop.positions().getAtIndex(JAVA_LONG, edge))
                < 0) {
              out.setAtIndex(JAVA_INT, kept++, first + edge);
            }
          }
        }
        before.add(hop);
      }
      for (; edge < layer.count(); edge++) {
        out.setAtIndex(JAVA_INT, kept++, first + edge);
      }
      first += layer.count();
      perHop.add(kept - keptBefore);
    }
    return List.copyOf(perHop);
  }

  private int collectEarlier(List<Hop> hops, int row) {
    int count = 0;
    for (Hop hop : hops) {
      int start = hop.start(row);
      int length = hop.start(row + 1) - start;
      if (count + length > earlier.length) {
        earlier =
            Arrays.copyOf(earlier, Math.max(count + length, earlier.length + earlier.length / 2));
      }
      MemorySegment.copy(
          hop.positions(), JAVA_LONG, (long) start * Long.BYTES, earlier, count, length);
      count += length;
    }
    Arrays.sort(earlier, 0, count);
    return count;
  }
}
