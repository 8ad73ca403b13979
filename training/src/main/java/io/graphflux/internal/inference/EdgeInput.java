package io.graphflux.internal.inference;

import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.autograd.Affine;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;

/**
 * An edge feature that a network reads, and what brings its columns to a mean of 0 and a deviation
 * of 1.
 */
public record EdgeInput(FeatureKey key, Affine standard) {
  public int width() {
    return standard.table().columns();
  }

  /** The rows for a block's edges. */
  public Value of(Tape tape, MiniBatch batch, int layer) {
    return standard.apply(tape, tape.constant(batch.edgeFeature(layer, key.type(), key.name())));
  }

  /** The rows for some edges, from a store. */
  public Value of(Tape tape, FeatureStore features, Edges edges) {
    return standard.apply(tape, tape.read(features.get(key), edges.edgeIds()));
  }
}
