package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.DeviceCache;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.testing.TinyGraphs;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** The GPU feature cache, over a pinned table and over a source that only the host can read. */
class CacheTest extends GpuTestBase {
  private static final FeatureKey KEY = FeatureKey.node("feat");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCacheSmallerThanARequestGivesEveryRow(boolean pin) {
    FeatureStore store = cached(TinyGraphs.features(TinyGraphs.star()).get(KEY), pin, 2);
    for (int round = 0; round < 2; round++) {
      assertThat(store.read(KEY, 4, 0, 3, 0, 1).toFloatArray())
          .containsExactly(4, 40, 0, 0, 3, 30, 0, 0, 1, 10);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsFollowUpdates(boolean pin) {
    SplittableRandom random = new SplittableRandom(1);
    FeatureStore plain = FeatureStore.empty().with(KEY, Feature.of(randomFloats(200, 37, 1)));
    FeatureStore store = cached(Feature.of(randomFloats(200, 37, 1)), pin, 70);
    for (int round = 0; round < 40; round++) {
      int[] read = random.ints(random.nextInt(90), 0, 200).toArray();
      assertThat(store.read(KEY, read).toFloatArray())
          .containsExactly(plain.read(KEY, read).toFloatArray());
      int[] written = random.ints(10, 0, 200).toArray();
      plain.update(KEY, written, randomFloats(10, 37, round));
      store.update(
          KEY,
          written,
          lease.on(round % 2 == 0 ? cuda : Device.cpu(), randomFloats(10, 37, round)));
    }
    assertThat(((DeviceCache) store.get(KEY)).missRate()).isBetween(0.5, 0.9);
  }

  @Test
  void theLeastRecentlyReadRowLeavesFirst() {
    FeatureStore store = cached(Feature.of(numberedRows(lease, 9, 2)), true, 2);
    for (int id : new int[] {1, 2, 1, 3, 1, 3, 2, 3}) {
      assertThat(store.read(KEY, id).getFloat(0, 1)).isEqualTo((float) id);
    }
    assertThat(((DeviceCache) store.get(KEY)).missRate()).isEqualTo(4 / 8.0);
  }

  @Test
  void workersShareTheCacheOfAPlacement() {
    Graph graph = TestGraphs.skewed();
    FeatureStore store = TinyGraphs.features(graph);
    Flux<SeedBatch> seeds = Items.of(ItemSet.range(TestGraphs.NODES)).batches(20).epoch(0);
    Function<Graph, Stage<SeedBatch, SampledBatch>> sample =
        from -> Stages.sampleNeighbors(from, Fanouts.fromSeeds(4));
    try (Placement placement =
        Placement.open(Mode.PINNED_PINNED_CUDA, AcceleratorOptions.defaults())) {
      Stage<SeedBatch, MiniBatch> loader =
          placement.loader(
              sample.apply(placement.graph(graph)),
              Stages.fetchFeatures(placement.features(store, 100), "feat"));
      assertThat(
              Contents.ofEach(
                  seeds.transform(loader).transform(Stages.prefetch(Prefetch.of(4).workers(4)))))
          .isEqualTo(
              Contents.ofEach(
                  seeds
                      .transform(sample.apply(graph))
                      .transform(Stages.fetchFeatures(store, "feat"))));
    }
  }

  @Test
  void aReadThatWaitsForItsSourceHoldsUpNoOther() throws InterruptedException {
    Feature table = Feature.of(numberedRows(lease, 9, 2));
    CountDownLatch entered = new CountDownLatch(1);
    Semaphore answer = new Semaphore(0);
    Feature slow =
        new Feature() {
          @Override
          public long rows() {
            return 9;
          }

          @Override
          public int columns() {
            return 2;
          }

          @Override
          public DataType dataType() {
            return DataType.FLOAT32;
          }

          @Override
          public void read(Tensor ids, Tensor out) {
            if (entered.getCount() > 0) {
              entered.countDown();
              answer.acquireUninterruptibly();
            }
            table.read(ids, out);
          }
        };
    FeatureStore store = cached(slow, false, 16);
    Executor newThread = work -> new Thread(work).start();
    var first = CompletableFuture.supplyAsync(() -> store.read(KEY, 3, 4), newThread);
    entered.await();
    try {
      assertThat(CompletableFuture.supplyAsync(() -> store.read(KEY, 4).getFloat(0, 0), newThread))
          .succeedsWithin(Duration.ofSeconds(60))
          .isEqualTo(4f);
    } finally {
      answer.release();
    }
    assertThat(first.join().toFloatArray()).containsExactly(3, 3, 4, 4);
    assertThat(store.read(KEY, 4, 3).toFloatArray()).containsExactly(4, 4, 3, 3);
    assertThat(((DeviceCache) store.get(KEY)).missRate()).isEqualTo(3 / 5.0);
  }

  @Test
  void aCacheOfFeaturesThatAreNotPinnedIsRefused() {
    try (Placement placement = Placement.open(Mode.CUDA_CUDA_CUDA, AcceleratorOptions.defaults())) {
      assertThatThrownBy(() -> placement.features(FeatureStore.empty(), 5))
          .hasMessageContainingAll("5 rows", "cuda-cuda-cuda", "pinned-pinned-cuda");
    }
  }

  private FeatureStore cached(Feature source, boolean pin, int rows) {
    return FeatureStore.empty()
        .with(KEY, accelerator.cache(pin ? source.to(pinned, lease) : source, rows, lease));
  }
}
