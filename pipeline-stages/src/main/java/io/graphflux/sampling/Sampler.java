package io.graphflux.sampling;

import io.graphflux.internal.sampling.SamplerOptions;

/**
 * How neighbours are chosen. Each setting returns a new sampler. Immutable, safe on any thread, and
 * with nothing to close. Implemented only by GraphFlux.
 */
public interface Sampler {
  /** Each node draws its neighbours independently, without replacement. */
  static Sampler uniform() {
    return SamplerOptions.of(false);
  }

  /**
   * LABOR (layer-neighbour sampling). Each node's neighbours are as likely as with {@link
   * #uniform()}, but nodes tend to pick the same ones, so a batch has far fewer input nodes. It
   * reads every in-edge of a node.
   */
  static Sampler labor() {
    return SamplerOptions.of(true);
  }

  /**
   * A node with any neighbour gets exactly the fanout, perhaps with repeats. A fanout of -1 is
   * unaffected.
   */
  Sampler withReplacement();

  /**
   * Draws in proportion to an edge attribute of the graph. An edge of weight 0 is never taken, even
   * at fanout -1.
   */
  Sampler weightedBy(String edgeAttribute);

  /**
   * Samples only for the nodes that the last layer added, as PyG does. The others keep the edges
   * they have, so every block is still complete. By default each layer samples again for all nodes.
   */
  Sampler frontierOnly();

  /** Gives each seed, and each end of a link, a subgraph of its own. */
  Sampler disjoint();

  /** Takes only edges from before each seed's time. It implies {@link #disjoint()}. */
  Sampler temporal(Temporal temporal);

  /** For LABOR: all layers share their random numbers, which lowers the input nodes further. */
  Sampler layerDependency();

  /**
   * For LABOR: each node keeps its random number for this many batches, so consecutive batches
   * reach the same nodes and feature caches miss less. The default, 1, makes batches independent.
   */
  Sampler batchDependency(int batches);
}
