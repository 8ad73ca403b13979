package io.graphflux.training;

import java.util.Locale;

/** How a {@link Model} scores a link from the rows of its two ends. */
public enum Decoder {
  /**
   * A small perceptron for each edge type. It can tell direction and relations apart, but its rows
   * are of no use in a vector index.
   */
  PERCEPTRON,
  /** The dot product, so that a search by inner product ranks as the model does. */
  DOT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
