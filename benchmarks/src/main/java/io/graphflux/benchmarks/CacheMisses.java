package io.graphflux.benchmarks;

import io.graphflux.batch.MiniBatch;
import io.graphflux.cache.CachePolicy;
import io.graphflux.cache.CachedFeature;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.List;

/**
 * Prints each cache policy's miss rate over the first LABOR epoch of an untyped data set. The
 * caches see the same batches, and their rows are one byte wide, since width changes no miss.
 *
 * <p>Arguments: the folder, the rows in a cache, and the batch dependency.
 */
final class CacheMisses {
  private CacheMisses() {}

  static void main(String[] args) {
    try (Dataset data = Dataset.open(Path.of(args[0]));
        Lease lease = Lease.open()) {
      Feature table =
          Feature.of(lease.allocate(Device.cpu(), DataType.INT8, data.graph().nodeCount(), 1));
      List<CachePolicy> policies =
          List.of(
              CachePolicy.lru(), CachePolicy.hotNodes(data.graph(), ""), CachePolicy.lookahead());
      List<CachedFeature> caches =
          policies.stream()
              .map(
                  policy ->
                      CachedFeature.of(
                          table,
                          CachedFeature.bytesFor(table, Long.parseLong(args[1]), policy),
                          policy))
              .toList();
      FeatureStore store = FeatureStore.empty();
      for (int i = 0; i < caches.size(); i++) {
        store = store.with(FeatureKey.node(policies.get(i).toString()), caches.get(i));
      }
      Sampler labor = Sampler.labor().batchDependency(Integer.parseInt(args[2]));
      Items.of(data.task().train())
          .shuffle(0)
          .batches(1024)
          .dropLast()
          .epoch(0)
          .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(10, 10, 10), labor))
          .transform(caches.getLast().lookahead("", 16))
          .transform(Stages.fetchFeatures(store, List.copyOf(store.keys())))
          .doOnNext(MiniBatch::close)
          .then()
          .block();
      for (int i = 0; i < caches.size(); i++) {
        System.out.printf("%s %.3f%n", policies.get(i), caches.get(i).missRate());
        caches.get(i).close();
      }
    }
  }
}
