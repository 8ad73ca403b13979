package io.graphflux.spark;

import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;

/** The one implementation of {@link Shard}. */
record TaskShard(Storage storage, int rank, int worldSize) implements Shard {
  @Override
  public Graph graph() {
    return storage.graph();
  }

  @Override
  public FeatureStore features() {
    return storage.features(table -> storage.feature(storage.folder(), table));
  }

  @Override
  public Items items(String split) {
    return Items.of(storage.items(split)).shard(rank, worldSize);
  }
}
