package io.graphflux.internal.kernels;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.function.UnaryOperator;

/**
 * The in-edges chosen for a list of nodes, still in the graph's ids.
 *
 * @param indptr int32, one more than there are nodes
 * @param positions int64, where each edge is in its {@link Adjacency}
 * @param sources each edge's source, in its destination's tree if there are trees
 */
public record Picks(Tensor indptr, Tensor positions, Nodes sources) {
  /** The most edges of one type in one layer, so that an int32 can count them. */
  public static final int MAX_EDGES = Integer.MAX_VALUE - 64;

  /** Refuses a layer that is too large, before it is allocated. */
  public static int checkedCount(long edges) {
    if (edges > MAX_EDGES) {
      throw Checks.refuse(
          "one layer would hold %d edges or more, and the limit is %d; lower the batch size or the fanout",
          edges, MAX_EDGES);
    }
    return (int) edges;
  }

  public int nodeCount() {
    return (int) indptr.rows() - 1;
  }

  public Picks map(UnaryOperator<Tensor> function) {
    return new Picks(function.apply(indptr), function.apply(positions), sources.map(function));
  }

  /** As {@link #map}, but the positions stay on the device that can read their adjacency. */
  public Picks moved(UnaryOperator<Tensor> move) {
    return new Picks(move.apply(indptr), positions, sources.map(move));
  }
}
