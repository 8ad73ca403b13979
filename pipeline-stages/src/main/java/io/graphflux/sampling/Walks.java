package io.graphflux.sampling;

import io.graphflux.internal.Checks;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.sampling.WalkOptions;
import java.util.List;

/**
 * Random walks that follow edges from source to destination. Immutable, safe on any thread, and
 * with nothing to close. Implemented only by GraphFlux.
 */
public interface Walks {
  /** Walks of {@code steps} uniform steps, in a graph with one edge type. */
  static Walks of(int steps) {
    return new WalkOptions(
        Checks.atLeast("randomWalks", "the number of steps", steps, 1),
        List.of(),
        SamplingKernels.WalkBias.NONE);
  }

  /** Takes these edge types in turn, starting over until the walk has its steps. */
  Walks along(String... edgeTypes);

  /**
   * node2vec's second-order walk, along one edge type. Going back has weight {@code 1/p}, a node
   * that the previous one also links to has 1, and any other {@code 1/q}.
   */
  Walks node2vec(double p, double q);
}
