package io.graphflux.internal.kernels;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Draws from a graph. Callers have checked that ids are in range and the graph is in reach. */
public interface SamplingKernels {
  static SamplingKernels on(Device device) {
    return Backend.of(device).kernels(SamplingKernels.class);
  }

  /**
   * Chooses in-edges for each of {@code nodes}.
   *
   * @param kept the edges of the first nodes, which keep them and are not sampled again
   */
  Picks sample(Adjacency graph, Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease);

  /**
   * For each of {@code nodes}, as int32, the number of its candidates that come from another node.
   *
   * @param loops false promises that the graph has no self-loop, which spares the search for them
   */
  Tensor degrees(
      Adjacency graph, Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease);

  /**
   * Negative links: for each row {@code (source, destination)} of int32 {@code pairs}, {@code
   * count} rows with the destination replaced. Where no true negative exists the destination is -1.
   *
   * @param byDegree draw destinations in proportion to their in-degree, not uniformly
   * @param trueOnly never give an edge of the graph, nor the positive itself
   */
  Tensor negatives(
      Adjacency graph,
      Tensor pairs,
      int count,
      boolean byDegree,
      boolean trueOnly,
      long key,
      TensorLease lease);

  /**
   * Random walks from the int32 {@code starts}: a row per walk, of one column more than there are
   * steps, with -1 after a dead end.
   *
   * @param steps for each step, the adjacency whose rows hold the nodes to move to
   */
  Tensor walks(List<Adjacency> steps, Tensor starts, WalkBias bias, long key, TensorLease lease);

  /**
   * node2vec's weights, as positive integers so that devices agree.
   *
   * @param back of returning to the previous node
   * @param near of a node that the previous node can also move to
   * @param far of any other node
   */
  record WalkBias(int back, int near, int far) {
    public boolean isUniform() {
      return back == near && near == far;
    }
  }
}
