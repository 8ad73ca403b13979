package io.graphflux.training;

import java.util.Locale;

/** The network of a {@link Model}. */
public enum Architecture {
  /**
   * GraphSAGE. A layer projects the sources (linear, GELU), takes their mean, and adds a linear map
   * of that to a linear map of the destination; then GELU and dropout. A linear layer follows the
   * last. On a typed graph it is relational: each node and edge type has its own weights.
   */
  SAGE,
  /**
   * Kipf and Welling's graph convolution. Like those below, it takes one node and one edge type.
   */
  GCN,
  /** Graph attention, with eight heads that share the hidden width. */
  GAT,
  /** A perceptron whose logits spread by personalised PageRank, a step per layer. */
  APPNP,
  /** Graph convolution with initial residuals and identity maps, for many layers. */
  GCNII;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
