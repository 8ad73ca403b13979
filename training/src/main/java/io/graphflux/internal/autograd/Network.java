package io.graphflux.internal.autograd;

import io.graphflux.batch.BlockBatch;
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
      Tape tape, BlockBatch batch, Map<String, Value> inputs, boolean hiddenOnly);
}
