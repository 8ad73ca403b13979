package io.graphflux.internal.inference;

import io.graphflux.batch.MiniBatch;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import java.util.Map;

/** The part of a model that turns input rows into output rows. Rows are keyed by node type. */
public interface Network {
  /** The number of blocks that it takes. */
  int layerCount();

  /**
   * From one row per input node to rows that start with those of the last block's destinations.
   *
   * @param hiddenOnly gives the rows from which the last layer would predict
   */
  Map<String, Value> forward(
      Tape tape, MiniBatch batch, Map<String, Value> inputs, boolean hiddenOnly);

  /**
   * The same over all edges, as tables that are yet to be computed. Of {@code features} it reads
   * those of edges.
   */
  Map<String, Table> plan(Map<String, Table> inputs, FeatureStore features, boolean hiddenOnly);
}
