package io.graphflux.spark;

import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;

/**
 * What one task sees of a {@link SparkDataset}. The graph and the features belong to the executor,
 * whose tasks share them. Any thread of the task may use it. Implemented only by GraphFlux.
 */
public interface Shard {
  /** Counted from 0. */
  int rank();

  /** The number of shards. */
  int worldSize();

  /** The whole graph. Unless it is in Valkey, an executor's first call copies it to its disk. */
  Graph graph();

  /** The features of all nodes, which can only be read. */
  FeatureStore features();

  /**
   * This rank's share of the split {@code train}, {@code validation} or {@code test}, with the
   * columns {@code seeds} and {@code labels}. For other items, call {@link Items#shard} yourself.
   */
  Items items(String split);
}
