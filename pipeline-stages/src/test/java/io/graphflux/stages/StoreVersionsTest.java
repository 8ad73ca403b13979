package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.cache.CachedFeature;
import io.graphflux.cache.Float32Feature;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partitioner;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.testing.TinyGraphs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** A batch reads one version of its stores, in all its stages, however they change meanwhile. */
class StoreVersionsTest {
  private final AtomicInteger version = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();

  private final class Reading implements AutoCloseable {
    final int seen = version.get();

    Reading() {
      open.incrementAndGet();
    }

    @Override
    public void close() {
      open.decrementAndGet();
    }
  }

  /** Version {@code v} has the nodes 0 to {@code v + 1}, and one edge from the last into each. */
  private class Edges implements GraphStore {
    private final int seen;

    Edges(int seen) {
      this.seen = seen;
    }

    @Override
    public int nodeCount(String nodeType) {
      return seen + 2;
    }

    @Override
    public long edgeCount(String edgeType) {
      return seen + 2L;
    }

    @Override
    public void inEdges(List<EdgeRequest> requests) {
      IntStream.of(requests.getFirst().nodes())
          .forEach(node -> requests.getFirst().add(seen + 1, node, node));
      version.incrementAndGet();
    }

    @Override
    public GraphStore snapshot(Lease lease) {
      return new Edges(lease.once(version, Reading.class, Reading::new).seen);
    }
  }

  /** Every row is the number of its version. */
  private class Rows implements Feature {
    private final int seen;

    Rows(int seen) {
      this.seen = seen;
    }

    @Override
    public long rows() {
      return seen + 2L;
    }

    @Override
    public int columns() {
      return 1;
    }

    @Override
    public DataType dataType() {
      return DataType.INT32;
    }

    @Override
    public void read(Tensor ids, Tensor out) {
      LongStream.range(0, ids.rows()).forEach(row -> out.setLong(row, 0, seen));
    }

    @Override
    public Feature snapshot(Lease lease) {
      return new Rows(lease.once(version, Reading.class, Reading::new).seen);
    }
  }

  @Test
  void allLayersAndFeaturesOfABatchAreOfOneVersion() {
    Graph graph = Graph.of(new Edges(0));
    FeatureStore store =
        FeatureStore.empty().with(FeatureKey.node("v"), Float32Feature.of(new Rows(0)));
    List<String> batches =
        Pipelines.collect(
            Items.of(ItemSet.of(0, 3))
                .batches(1)
                .epoch(0)
                .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(1)))
                .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(1)))
                .transform(Stages.fetchFeatures(store, "v")),
            batch ->
                Pipelines.edges(batch.blocks().getFirst(), "")
                    + " "
                    + Pipelines.ints(batch.nodeFeature("v"))
                    + " "
                    + graph.snapshot(batch.lease()).nodeCount()
                    + " "
                    + open);
    assertThat(batches).containsExactly("[1>0, 1>1] [0, 0] 2 1", "[3>3] [2] 4 1");
    assertThat(open).hasValue(0);
  }

  @Test
  void outsideABatchEachCallReadsTheStoreAsItIsThen() {
    Graph graph =
        Graph.of(
            new Edges(0) {
              @Override
              public int nodeCount(String nodeType) {
                return version.get() + 2;
              }
            });
    version.set(5);
    assertThat(graph.nodeCount()).isEqualTo(7);
    assertThat(graph.inEdges(6).source(0)).isEqualTo(6);
    assertThat(Partitioner.into(2).partition(graph).nodeCount()).isEqualTo(8);
    assertThat(open).hasValue(0);
  }

  @Test
  void aCancelEndsTheVersionsOfBatchesThatWereMadeAhead() {
    Flux<SampledBatch> many =
        Items.of(ItemSet.of(new int[50]))
            .batches(1)
            .epoch(0)
            .transform(Stages.inSubgraph(Graph.of(new Edges(0))));
    assertThat(
            Pipelines.<SampledBatch, Integer>first(
                many.transform(Stages.prefetch(8)), _ -> open.get()))
        .isPositive();
    assertThat(open).hasValue(0);
  }

  @Test
  void aFailedBatchEndsItsVersion() {
    Flux<SampledBatch> beyond =
        Pipelines.seeds(7).transform(Stages.inSubgraph(Graph.of(new Edges(0))));
    assertThatThrownBy(() -> Pipelines.first(beyond, Batch::seedCount))
        .hasMessageContaining("0..1");
    assertThat(open).hasValue(0);
  }

  @Test
  void aCacheRefusesToMixVersions() {
    try (CachedFeature cache = CachedFeature.of(new Rows(0), 1000)) {
      Flux<MiniBatch> batches =
          Pipelines.seeds(0)
              .transform(Stages.inSubgraph(Graph.of(new Edges(0))))
              .transform(
                  Stages.fetchFeatures(
                      FeatureStore.empty().with(FeatureKey.node("v"), cache), "v"));
      assertThatThrownBy(() -> Pipelines.first(batches, Batch::seedCount))
          .hasMessageContaining("a cache would mix the versions");
    }
  }

  @Test
  void aPrefetchWaitsForAsManyBatchesAsItHoldsHoweverFewTheCores() {
    int depth = Runtime.getRuntime().availableProcessors() + 6;
    Phaser all = new Phaser(depth);
    Graph graph =
        Graph.of(
            new CopiedStore(TinyGraphs.star()) {
              @Override
              public void inEdges(List<EdgeRequest> requests) {
                // The prefetch learns the size of a batch from the first.
                if (requests.getFirst().nodes()[0] > 0) {
                  all.arriveAndAwaitAdvance();
                }
                super.inEdges(requests);
              }
            });
    Flux<SampledBatch> batches =
        Items.of(ItemSet.of(IntStream.rangeClosed(0, depth).map(Integer::signum).toArray()))
            .batches(1)
            .epoch(0)
            .transform(Stages.inSubgraph(graph))
            .transform(Stages.prefetch(depth));
    try {
      Batches.consume(batches, _ -> {}).block(Duration.ofSeconds(30));
      assertThat(all.getPhase()).isEqualTo(1);
    } finally {
      all.forceTermination();
    }
  }
}
