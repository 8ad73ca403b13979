package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.batch.Fetched;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Fetches a fixed list of node or edge features, on the device that the batch is on. */
record FeatureFetch(FeatureStore store, List<FeatureKey> keys)
    implements Function<BlockBatch, MiniBatch> {
  static FeatureFetch exactly(String stage, FeatureStore store, Collection<FeatureKey> keys) {
    for (FeatureKey key : keys) {
      if (!store.keys().contains(key)) {
        throw Checks.refuse("%s: the store has no %s; use one of %s", stage, key, store.keys());
      }
    }
    return new FeatureFetch(store, store.keys().stream().filter(keys::contains).toList());
  }

  /** Whether a read may wait for a disk, a server or a lock. */
  boolean blocks() {
    return keys.stream().anyMatch(key -> store.get(key).mayBlock());
  }

  @Override
  public MiniBatch apply(BlockBatch batch) {
    Fetched result = ((Layered) batch).asFetched();
    CscGraph graph = result.layers().graph();
    for (FeatureKey key : keys) {
      Feature feature = store.get(key);
      graph.requireRows(key, feature.rows());
      if (key.domain() == FeatureKey.Domain.EDGE) {
        Times.of(graph.whole(), Sight.under(batch).time()).requireMatched(key.type());
      }
      Backend.of(batch.device()).requireReadable("the " + key, feature.device());
    }
    for (FeatureKey key : keys) {
      Stream<Tensor> ids =
          switch (key.domain()) {
            case NODE -> Stream.of(batch.inputNodes(key.type()));
            case EDGE -> batch.blocks().stream().map(block -> block.edges(key.type()).edgeIds());
          };
      result = result.with(key, ids.map(rows -> read(store.get(key), rows, batch)).toList());
    }
    return result;
  }

  private static Tensor read(Feature feature, Tensor ids, Batch batch) {
    Tensor rows = batch.allocate(feature.dataType(), ids.rows(), feature.columns());
    feature.read(ids, rows);
    return rows;
  }
}
