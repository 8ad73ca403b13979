package io.graphflux.sampling;

import io.graphflux.internal.items.NegativeOptions;

/**
 * How negative links are drawn. Each keeps a positive's source and replaces its destination.
 * Immutable, safe on any thread, and with nothing to close. Implemented only by GraphFlux.
 */
public interface Negatives {
  /** Every node of the destination type is as likely. A negative may happen to be an edge. */
  static Negatives uniform(int perPositive) {
    return new NegativeOptions(perPositive, false, false);
  }

  /**
   * Destinations in proportion to their in-degree in the link's edge type. A negative may happen to
   * be an edge.
   */
  static Negatives byDegree(int perPositive) {
    return new NegativeOptions(perPositive, true, false);
  }

  /**
   * Never gives an edge that the seeds may see, nor the positive itself. A source with no other
   * choice is an error.
   */
  Negatives trueOnly();
}
