package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Fetched;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    Map<FeatureKey, Feature> versions = new HashMap<>();
    for (FeatureKey key : keys) {
      Feature feature = store.get(key).snapshot(batch.lease());
      versions.put(key, feature);
      graph.requireRows(key, feature.rows());
      if (key.domain() == FeatureKey.Domain.EDGE) {
        Times.of(graph.whole(), Sight.under(batch).time()).requireMatched(key.type());
      }
      // A table could be placed where the batch is, and would be much faster there.
      if (!batch.device().canRead(feature.device())
          && (feature.asTensor().isPresent() || !Device.cpu().canRead(feature.device()))) {
        Backend.of(batch.device()).requireReadable("the " + key, feature.device());
      }
    }
    for (FeatureKey key : keys) {
      Stream<Tensor> ids =
          switch (key.domain()) {
            case NODE -> Stream.of(batch.inputNodes(key.type()));
            case EDGE -> batch.blocks().stream().map(block -> block.edges(key.type()).edgeIds());
          };
      result =
          result.with(
              key, ids.map(rows -> read(requireNonNull(versions.get(key)), rows, batch)).toList());
    }
    return result;
  }

  private static Tensor read(Feature feature, Tensor ids, Batch batch) {
    TensorLease lease = BaseBatch.of(batch).lease();
    return lease.on(batch.device(), FeatureRows.read(lease, batch.device(), feature, ids));
  }
}
