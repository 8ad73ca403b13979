package io.graphflux.internal.items;

import io.graphflux.internal.Checks;
import io.graphflux.sampling.Negatives;

/** The settings behind {@link Negatives}. */
public record NegativeOptions(int perPositive, boolean byDegree, boolean noEdges)
    implements Negatives {
  public NegativeOptions {
    Checks.atLeast("sampleNegatives", "the number of negatives per link", perPositive, 1);
  }

  @Override
  public Negatives trueOnly() {
    return new NegativeOptions(perPositive, byDegree, true);
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return perPositive + (byDegree ? " byDegree" : " uniform") + (noEdges ? " trueOnly" : "");
  }
}
