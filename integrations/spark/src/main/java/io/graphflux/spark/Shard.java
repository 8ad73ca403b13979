package io.graphflux.spark;

import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;

/**
 * What one task sees of a {@link SparkDataset}. The graph and the features belong to the executor,
 * whose tasks share them. Any thread of the task may use it.
 */
public final class Shard {
  private final Storage storage;
  private final int rank;
  private final int worldSize;

  Shard(Storage storage, int rank, int worldSize) {
    this.storage = storage;
    this.rank = rank;
    this.worldSize = worldSize;
  }

  /** Counted from 0. */
  public int rank() {
    return rank;
  }

  /** The number of shards. */
  public int worldSize() {
    return worldSize;
  }

  /** The whole graph. Unless it is in Valkey, an executor's first call copies it to its disk. */
  public Graph graph() {
    return storage.graph();
  }

  /** The features of all nodes, which can only be read. */
  public FeatureStore features() {
    return storage.features(table -> storage.feature(storage.folder(), table));
  }

  /**
   * This rank's share of the split {@code train}, {@code validation} or {@code test}, with the
   * columns {@code seeds} and {@code labels}. For other items, call {@link Items#shard} yourself.
   */
  public Items items(String split) {
    return Items.of(storage.items(split)).shard(rank, worldSize);
  }
}
