package io.graphflux.sampling;

import io.graphflux.errors.Checks;

/** How negative links are drawn. Each keeps a positive's source and replaces its destination. */
public record Negatives(int perPositive, boolean byDegree, boolean noEdges) {
  public Negatives {
    Checks.atLeast("sampleNegatives", "the number of negatives per link", perPositive, 1);
  }

  /** Every node of the destination type is as likely. A negative may happen to be an edge. */
  public static Negatives uniform(int perPositive) {
    return new Negatives(perPositive, false, false);
  }

  /**
   * Destinations in proportion to their in-degree in the link's edge type. A negative may happen to
   * be an edge.
   */
  public static Negatives byDegree(int perPositive) {
    return new Negatives(perPositive, true, false);
  }

  /**
   * Never gives an edge that the seeds may see, nor the positive itself. A source with no other
   * choice is an error.
   */
  public Negatives trueOnly() {
    return new Negatives(perPositive, byDegree, true);
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return perPositive + (byDegree ? " byDegree" : " uniform") + (noEdges ? " trueOnly" : "");
  }
}
