package io.graphflux.internal.inference;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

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
record LocalityOrder(Tensor nodes, Tensor ranks) {
  private static final int ROUNDS = 4;

  /** With fewer nodes, the tables fit the cache in any order. */
  private static final int MIN_NODES = 1 << 15;

  /** The orders of a graph that is large and in the CPU's memory; none of any other. */
  static Map<String, LocalityOrder> ofLarge(CscGraph graph, TensorLease lease) {
    boolean suits =
        graph.nodeCount() >= MIN_NODES
            && graph.nodeCount() < Integer.MAX_VALUE
            && graph.stored() == null
            && Device.cpu().canRead(graph.device())
            && graph.edgeTypes().stream()
                .noneMatch(type -> graph.adjacency(type.name()).indices().segment().isMapped());
    return suits ? of(graph, lease) : Map.of();
  }

  /**
   * By node type, valid while {@code lease} is open. A type's nodes vote along its largest type of
   * in-edges, and a type with none gets no order.
   */
  static Map<String, LocalityOrder> of(CscGraph graph, TensorLease lease) {
    Map<String, EdgeType> voters = new HashMap<>();
    graph.edgeTypes().stream()
        .filter(type -> graph.edgeCount(type.name()) > 0)
        .sorted(Comparator.comparingLong(type -> graph.edgeCount(type.name())))
        .forEach(type -> voters.put(type.destination(), type));
    try (TensorLease scratch = new TensorLease()) {
      Map<String, Tensor> labels = new HashMap<>();
      int total = 0;
      for (String type : graph.nodeTypes()) {
        Tensor own = Sweep.ids(total, graph.nodeCount(type), scratch);
        if (voters.containsKey(type)) {
          // A label is a place in the order by degree, so the larger of two has the more edges.
          degrees(graph.adjacency(voters.get(type).name()), own);
          invert(group(own, (int) own.rows(), scratch), total, own);
        }
        labels.put(type, own);
        total += graph.nodeCount(type);
      }
      for (int round = 0; round < ROUNDS; round++) {
        Map<String, Tensor> before = Map.copyOf(labels);
        for (EdgeType type : voters.values()) {
          Tensor next = scratch.copy(requireNonNull(before.get(type.destination())), Device.cpu());
          Tensor votes = requireNonNull(before.get(type.source()));
          propagate(graph.adjacency(type.name()), round, votes.segment(), next.segment());
          labels.put(type.destination(), next);
        }
      }
      Map<String, LocalityOrder> orders = new HashMap<>();
      for (String type : voters.keySet()) {
        Tensor nodes = group(requireNonNull(labels.get(type)), total, lease);
        Tensor ranks = lease.allocate(Device.cpu(), DataType.INT32, nodes.rows(), 1);
        invert(nodes, 0, ranks);
        orders.put(type, new LocalityOrder(nodes, ranks));
      }
      return orders;
    }
  }

  /** The places among {@code ids}, sorted by the rank of the node there. */
  Tensor sorted(Tensor ids, TensorLease lease) {
    return group(RowKernels.select(ranks, ids, lease), (int) ranks.rows(), lease);
  }

  private static Tensor group(Tensor keys, int bound, TensorLease lease) {
    return MathKernels.on(Device.cpu()).group(keys, bound, lease).positions();
  }

  private static void degrees(Adjacency edges, Tensor out) {
    MemorySegment indptr = edges.indptr().segment();
    MemorySegment degrees = out.segment();
    for (long node = 0, count = out.rows(); node < count; node++) {
      long degree = indptr.getAtIndex(JAVA_LONG, node + 1) - indptr.getAtIndex(JAVA_LONG, node);
      degrees.setAtIndex(JAVA_INT, node, (int) Math.min(degree, count - 1));
    }
  }

  private static void invert(Tensor permutation, int first, Tensor out) {
    MemorySegment from = permutation.segment();
    MemorySegment into = out.segment();
    for (int i = 0, count = (int) out.rows(); i < count; i++) {
      into.setAtIndex(JAVA_INT, from.getAtIndex(JAVA_INT, i), first + i);
    }
  }

  private static void propagate(
      Adjacency edges, int round, MemorySegment labels, MemorySegment next) {
    Parallel.forRanges(
        edges.destinationCount(),
        1,
        (from, to) -> {
          LabelVotes votes = new LabelVotes(edges, labels, next);
          for (long first = from; first < to; first += LabelVotes.NODES) {
            int count = (int) Math.min(LabelVotes.NODES, to - first);
            // Each round reads another run of a node's edges.
            int[] winners = votes.vote((int) first, count, round / (ROUNDS - 1.0));
            MemorySegment.copy(winners, 0, next, JAVA_INT, 4 * first, count);
          }
        });
  }
}
