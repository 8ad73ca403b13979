package io.graphflux.sampling;

import io.graphflux.graph.Neighbors;
import java.util.random.RandomGenerator;

/** A rule of your own for which in-edges a node gets; see {@link Sampler#choosing}. */
@FunctionalInterface
public interface NeighborChooser {
  /**
   * The numbers among {@code edges} of those to take, in the order that the block is to list them.
   * Several threads call this at once, and the result must depend on the arguments alone.
   *
   * @param edges those that the seed may see, and at least one
   * @param most how many may be taken: the fanout, or all edges if that is -1 or, without
   *     replacement, more. It is at least 1.
   * @param random this node's own numbers in this layer and batch
   */
  int[] choose(Neighbors edges, int most, RandomGenerator random);
}
