package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Draws the destinations of negative links.
 *
 * @param byDegree the rows in proportion to whose lengths it draws, if not uniformly
 * @param avoided the edges that are never given, if there are any; nor then is the positive
 */
public record NegativeSampler(int nodeCount, @Nullable Rows byDegree, @Nullable EdgeTest avoided) {
  /** After this many draws that hit an edge, the remaining nodes are counted instead. */
  private static final int TRIES = 64;

  /** As {@link SamplingKernels#negatives}, for {@code pairs} on the host. */
  public Tensor draw(Tensor pairs, int count, long key, TensorLease lease) {
    Tensor negatives = lease.allocate(pairs.device(), DataType.INT32, pairs.rows() * count, 2);
    MemorySegment in = pairs.segment();
    MemorySegment out = negatives.segment();
    for (long row = 0; row < negatives.rows(); row++) {
      int source = in.getAtIndex(Layouts.INT, row / count * 2);
      int positive = in.getAtIndex(Layouts.INT, row / count * 2 + 1);
      out.setAtIndex(Layouts.INT, 2 * row, source);
      out.setAtIndex(Layouts.INT, 2 * row + 1, draw(source, positive, Hash.of(key, row)));
    }
    return negatives;
  }

  /** The destination for one row, or -1 if there is none. */
  private int draw(int source, int positive, long key) {
    long total = byDegree != null ? byDegree.start(nodeCount) : nodeCount;
    for (int attempt = 0; attempt < TRIES; attempt++) {
      long ticket = Hash.below(Hash.of(key, attempt), total);
      int node = byDegree != null ? byDegree.rowHolding(ticket) : (int) ticket;
      if (isNegative(source, positive, node)) {
        return node;
      }
    }
    long allowed = 0;
    for (int node = 0; node < nodeCount; node++) {
      allowed += tickets(source, positive, node);
    }
    long ticket = Hash.below(Hash.of(key, TRIES), allowed);
    for (int node = 0; allowed > 0 && node < nodeCount; node++) {
      ticket -= tickets(source, positive, node);
      if (ticket < 0) {
        return node;
      }
    }
    return -1;
  }

  private long tickets(int source, int positive, int node) {
    if (!isNegative(source, positive, node)) {
      return 0;
    }
    return byDegree != null ? byDegree.end(node) - byDegree.start(node) : 1;
  }

  private boolean isNegative(int source, int positive, int node) {
    return avoided == null || (node != positive && !avoided.holds(source, node, 0));
  }
}
