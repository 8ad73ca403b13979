package io.graphflux.internal.inference;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/**
 * An order of a graph's nodes in which neighbours tend to lie close together, so that a pass over
 * all edges finds most rows in the cache.
 *
 * <p>Nodes are grouped by label propagation (Raghavan, Albert and Kumara, 2007): each takes, a few
 * times over, the commonest label in a sample of its neighbours. Ties go to the label whose node
 * has the most edges, so groups grow quickly around hubs.
 *
 * @param nodes int32, the node at each rank
 * @param ranks int32, the rank of each node
 */
public record LocalityOrder(Tensor nodes, Tensor ranks) {
  private static final int ROUNDS = 4;

  /** The order for edges between nodes of one type, valid while {@code lease} is open. */
  public static LocalityOrder of(Adjacency edges, TensorLease lease) {
    int count = edges.destinationCount();
    MathKernels math = MathKernels.on(Device.cpu());
    try (TensorLease scratch = new TensorLease()) {
      // A label is a place in the order by degree, so the larger of two has the more edges.
      Tensor labels = scratch.allocate(Device.cpu(), DataType.INT32, count, 1);
      Tensor next = scratch.allocate(Device.cpu(), DataType.INT32, count, 1);
      degrees(edges, next);
      invert(math.group(next, count, scratch).positions(), labels);
      for (int round = 0; round < ROUNDS; round++) {
        Tensor spare = labels;
        propagate(edges, round, labels.segment(), next.segment());
        labels = next;
        next = spare;
      }
      Tensor nodes = math.group(labels, count, lease).positions();
      Tensor ranks = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
      invert(nodes, ranks);
      return new LocalityOrder(nodes, ranks);
    }
  }

  private static void degrees(Adjacency edges, Tensor out) {
    MemorySegment indptr = edges.indptr().segment();
    MemorySegment degrees = out.segment();
    for (long node = 0, count = out.rows(); node < count; node++) {
      long degree = indptr.getAtIndex(JAVA_LONG, node + 1) - indptr.getAtIndex(JAVA_LONG, node);
      degrees.setAtIndex(JAVA_INT, node, (int) Math.min(degree, count - 1));
    }
  }

  private static void invert(Tensor permutation, Tensor out) {
    MemorySegment from = permutation.segment();
    MemorySegment into = out.segment();
    for (int i = 0, count = (int) out.rows(); i < count; i++) {
      into.setAtIndex(JAVA_INT, from.getAtIndex(JAVA_INT, i), i);
    }
  }

  private static void propagate(
      Adjacency edges, int round, MemorySegment labels, MemorySegment next) {
    Parallel.forRanges(
        edges.destinationCount(),
        1,
        (from, to) -> {
          LabelVotes votes = new LabelVotes(edges, labels);
          for (long first = from; first < to; first += LabelVotes.NODES) {
            int count = (int) Math.min(LabelVotes.NODES, to - first);
            // Each round reads another run of a node's edges.
            int[] winners = votes.vote((int) first, count, round / (ROUNDS - 1.0));
            MemorySegment.copy(winners, 0, next, JAVA_INT, 4 * first, count);
          }
        });
  }
}
