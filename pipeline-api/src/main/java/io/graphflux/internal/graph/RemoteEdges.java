package io.graphflux.internal.graph;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.util.Map;

/** The edges of a graph that is too large to be here. Several threads fetch at once. */
public interface RemoteEdges {
  /** By edge type, in the graph's order. */
  Map<String, Long> edgeCounts();

  /**
   * For every edge type, a {@link Adjacency#fetched() fetched} adjacency on the CPU with all
   * in-edges of the given nodes, in stored order.
   *
   * @param nodes by node type, int32 ids in range, on the host
   */
  Map<String, Adjacency> fetch(Map<String, Tensor> nodes, TensorLease lease);
}
