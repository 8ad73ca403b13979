package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.cache.CachePolicy;
import io.graphflux.cache.CachedFeature;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HostLimit;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.testing.TinyGraphs;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** BlockHound rewrites the JDK for good, so it watches a JVM of its own. */
class BlockingTest {
  @Test
  void nothingBlocksAThreadThatMustNot(@TempDir Path folder) throws Exception {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+AllowRedefinitionToAddDeleteMethods",
                "-XX:+EnableDynamicAgentLoading",
                "-Djdk.attach.allowAttachSelf",
                "-cp",
                System.getProperty("java.class.path"),
                BlockingTest.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(jvm.waitFor()).as(output).isZero();
    assertThat(output).contains("24 pipelines ran");
  }

  public static void main(String[] args) {
    BlockHound.install();
    Graph graph = TinyGraphs.random(500, 5000, 1);
    Feature table = TinyGraphs.features(graph).get(FeatureKey.node("feat"));
    Feature server =
        new FeatureView(table) {
          @Override
          public void read(Tensor ids, Tensor out) {
            LockSupport.parkNanos(1000);
            table.read(ids, out);
          }
        };
    Flux<SampledBatch> sampled =
        Items.of(Pipelines.links("", IntStream.range(0, 400).toArray()))
            .shuffle(1)
            .batches(20)
            .epoch(0)
            .transform(Stages.sampleNegatives(graph, Negatives.uniform(1)))
            .transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 3), Sampler.labor()));
    int ran = 0;
    try (CachedFeature cache = CachedFeature.of(server, 3200, CachePolicy.lookahead())) {
      for (Feature feature : List.of(table, server, cache)) {
        FeatureStore store = FeatureStore.empty().with(FeatureKey.node("feat"), feature);
        Flux<MiniBatch> fetched =
            (feature.equals(cache) ? sampled.transform(cache.lookahead("", 2)) : sampled)
                .transform(Stages.fetchFeatures(store, "feat"));
        for (Flux<MiniBatch> pipeline :
            List.of(
                fetched,
                fetched.take(3),
                fetched.transform(Stages.prefetch(3)),
                fetched.transform(
                    Stages.prefetch(Prefetch.of(3).scheduler(Schedulers.parallel()))))) {
          Batches.consume(pipeline, _ -> {}).subscribeOn(Schedulers.parallel()).block();
          try (HostLimit _ = new HostLimit(1 << 30)) {
            pipeline.subscribeOn(Schedulers.parallel()).blockLast();
          }
          ran += 2;
        }
      }
    }
    Flux<SampledBatch> streamed =
        Items.ofNodes("", Flux.range(0, 9).delayElements(Duration.ofMillis(2)))
            .batches(4, Duration.ofMillis(1))
            .epoch(0)
            .transform(Stages.inSubgraph(graph));
    Batches.consume(streamed, _ -> {}).block();
    // Dropped batches are reclaimed without blocking, too.
    Items.of(ItemSet.range(3000))
        .batches(1)
        .epoch(0)
        .subscribeOn(Schedulers.parallel())
        .blockLast();
    Flux<MiniBatch> careless =
        sampled.transform(
            Stage.of(
                "careless",
                _ -> {
                  LockSupport.parkNanos(1000);
                  return null;
                }));
    assertThatThrownBy(careless.subscribeOn(Schedulers.parallel())::blockLast)
        .hasMessageContaining("Blocking call");
    System.out.println(ran + " pipelines ran");
  }
}
