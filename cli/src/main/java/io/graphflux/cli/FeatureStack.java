package io.graphflux.cli;

import io.graphflux.accelerator.DeviceCache;
import io.graphflux.batch.SampledBatch;
import io.graphflux.cache.CachePolicy;
import io.graphflux.cache.CachedFeature;
import io.graphflux.cache.Float32Feature;
import io.graphflux.device.Lease;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.pipeline.Stage;
import io.graphflux.valkey.ValkeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Function;

/** A data set's features behind whatever {@link DataOptions} put before them. */
final class FeatureStack implements AutoCloseable {
  private final List<CachedFeature> caches = new ArrayList<>();
  private final List<Stage<SampledBatch, SampledBatch>> lookaheads = new ArrayList<>();
  private final Lease lease = Lease.open();
  private final boolean streamed;
  private FeatureStore store;

  FeatureStack(FeatureStore store, boolean streamed) {
    this.store = store;
    this.streamed = streamed;
  }

  /** Whether the user asked for the rows not to be held whole in memory. */
  boolean isStreamed() {
    return streamed;
  }

  FeatureStore store() {
    return store;
  }

  /** The stage to put between sampling and fetching. Without a lookahead cache it does nothing. */
  Stage<SampledBatch, SampledBatch> lookahead() {
    return lookaheads.stream().reduce(batches -> batches, Stage::then);
  }

  /** Of the caches nearest the model, if any was read. */
  OptionalDouble missRate(FeatureStore placed) {
    OptionalDouble onDevice =
        placed.keys().stream()
            .map(placed::get)
            .filter(DeviceCache.class::isInstance)
            .mapToDouble(feature -> ((DeviceCache) feature).missRate())
            .average();
    return onDevice.isPresent() ? onDevice : hostMissRate();
  }

  private OptionalDouble hostMissRate() {
    long misses = caches.stream().mapToLong(CachedFeature::misses).sum();
    long hits = caches.stream().mapToLong(CachedFeature::hits).sum();
    return hits + misses == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) misses / (hits + misses));
  }

  /** Puts a server's features in place of the data set's, and closes the connection with this. */
  void readFrom(ValkeyStore remote) {
    lease.onClose(remote::close);
    store = remote.features();
  }

  void widen(float scale) {
    for (FeatureKey key : nodeKeys()) {
      store = store.with(key, Float32Feature.of(store.get(key), scale));
    }
  }

  /** Shares {@code bytes} among the node features, in proportion to their sizes. */
  void cache(long bytes, Function<String, CachePolicy> policyOfType, OptionalInt lookahead) {
    double total =
        Math.max(1, nodeKeys().stream().map(store::get).mapToDouble(FeatureStack::size).sum());
    for (FeatureKey key : nodeKeys()) {
      long share = (long) (bytes * (size(store.get(key)) / total));
      CachedFeature cache = CachedFeature.of(store.get(key), share, policyOfType.apply(key.type()));
      lease.onClose(cache::close);
      caches.add(cache);
      lookahead.ifPresent(batches -> lookaheads.add(cache.lookahead(key.type(), batches)));
      store = store.with(key, cache);
    }
  }

  @Override
  public void close() {
    lease.close();
  }

  private List<FeatureKey> nodeKeys() {
    return store.keys().stream().filter(key -> key.domain() == FeatureKey.Domain.NODE).toList();
  }

  private static double size(Feature feature) {
    return (double) feature.rows() * FeatureRows.bytesPerRow(feature);
  }
}
