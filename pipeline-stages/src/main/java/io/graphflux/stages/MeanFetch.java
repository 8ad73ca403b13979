package io.graphflux.stages;

import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.PickedLayer;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.features.WidenedFeature;
import io.graphflux.internal.memory.Backend;
import java.util.List;
import java.util.function.Function;

/** Fetches one node feature for a sampled layer's destinations, and its mean over their sources. */
record MeanFetch(FeatureFetch own) implements Function<LayerBatch, MiniBatch> {
  static MeanFetch named(String stage, FeatureStore store, String name) {
    List<FeatureKey> keys = FeatureRows.keysNamed(stage, store, FeatureKey.Domain.NODE, name);
    FeatureStore floats = FeatureStore.empty();
    for (FeatureKey key : keys) {
      FeatureRows.requireOnHost(stage, store.get(key));
      floats = floats.with(key, WidenedFeature.of(stage, store.get(key), 1));
    }
    return new MeanFetch(new FeatureFetch(floats, keys));
  }

  @Override
  public MiniBatch apply(LayerBatch batch) {
    PickedLayer layer = (PickedLayer) batch;
    if (!Backend.of(batch.device()).onHost()) {
      throw Checks.refuse(
          "the batch is on %s, and means are taken on the CPU; put copyTo after this stage",
          batch.device().name());
    }
    if (layer.layers().blocks().isEmpty()) {
      throw Checks.refuse(
          "the batch has only the layer to be averaged; sample another before it, or use compact"
              + " and fetchFeatures");
    }
    MiniBatch result = own.apply(new Sampled(layer.core(), layer.layers()));
    for (FeatureKey key : own.keys()) {
      for (PickedLayer.TypedPicks typed : layer.picks().values()) {
        EdgeType type = typed.type();
        if (type.source().equals(key.type())) {
          result =
              result.withNodeFeature(
                  type.destination(),
                  key.name() + "_mean" + (type.name().isEmpty() ? "" : ":" + type.name()),
                  NeighborMeans.of(
                      own.store().get(key).snapshot(batch.lease()), typed.picks(), batch));
        }
      }
    }
    return result;
  }
}
