package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.testing.TinyGraphs;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class FetchMeansTest {
  private static final Sampler UNIFORM = Sampler.uniform();

  @ParameterizedTest
  @CsvSource({"1, 5", "100, 10", "130, -1", "70000, 3"})
  void givesTheMeansOfTheUnfusedPipeline(int columns, int fanout) {
    int nodes = columns > 1000 ? 12 : 600;
    Graph graph = TinyGraphs.random(nodes, nodes * 8, 1);
    Feature table = randomTable(nodes, columns);
    FeatureStore store = storeOf(table);
    Flux<SeedBatch> seeds = Pipelines.seeds(IntStream.range(0, nodes / 3).toArray());

    List<float[]> expected =
        Pipelines.first(
            seeds
                .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(4, fanout)))
                .transform(Stages.fetchFeatures(store, "feat")),
            batch -> {
              Block outer = batch.blocks().getFirst();
              Tensor rows = batch.nodeFeature("feat");
              return List.of(
                  rows.slice(0, outer.destinations().rows()).toFloatArray(),
                  means(outer.edges(), rows));
            });
    List<float[]> actual =
        Pipelines.first(
            seeds.transform(fused(graph, 4, fanout, store)),
            batch -> {
              assertThat(batch.blocks()).hasSize(1);
              return List.of(
                  batch.nodeFeature("feat").toFloatArray(),
                  batch.nodeFeature("feat_mean").toFloatArray());
            });

    assertThat(actual.getFirst()).isEqualTo(expected.getFirst());
    assertThat(actual.getLast()).isEqualTo(expected.getLast());
    assertThat(fusedMeans(seeds, graph, fanout, inChunks(table))).isEqualTo(expected.getLast());
  }

  @Test
  void meansFromATableHaveTheBitsOfThoseFromChunksAtEveryWidth() {
    Graph graph = TinyGraphs.random(40, 100, 3);
    Flux<SeedBatch> seeds = Pipelines.seeds(IntStream.range(0, 40).toArray());
    for (int columns = 1; columns <= 280; columns++) {
      Feature table = randomTable(40, columns);
      assertThat(fusedMeans(seeds, graph, -1, table))
          .as("%d columns", columns)
          .isEqualTo(fusedMeans(seeds, graph, -1, inChunks(table)));
    }
  }

  @Test
  void namesAMeanForEachEdgeTypeAndWidensIntegers() {
    Graph graph =
        Graph.builder()
            .nodes("user", 3)
            .nodes("item", 2)
            .edges("user:buys:item", new int[] {0, 1, 2}, new int[] {0, 0, 1})
            .edges("item:suits:user", new int[] {1}, new int[] {0})
            .build();
    FeatureStore store =
        FeatureStore.empty()
            .with(FeatureKey.node("user", "feat"), Feature.of(Tensor.of(10, 21, 40)))
            .with(FeatureKey.node("item", "feat"), Feature.of(Tensor.of(5, 7)));
    ItemSet items = ItemSet.builder().add("item", Map.of("seeds", Tensor.of(0))).build();

    List<float[]> means =
        Pipelines.first(
            Items.of(items).epoch(0).transform(fused(graph, -1, -1, store)),
            batch ->
                List.of(
                    batch.nodeFeature("item", "feat_mean:user:buys:item").toFloatArray(),
                    batch.nodeFeature("user", "feat_mean:item:suits:user").toFloatArray()));

    assertThat(means).containsExactly(new float[] {15.5f}, new float[] {7, 0});
  }

  @Test
  void refusesABatchThatWouldHaveNoBlockLeft() {
    Graph graph = TinyGraphs.random(10, 30, 1);
    FeatureStore store = storeOf(randomTable(10, 1));
    StepVerifier.create(
            Pipelines.seeds(1)
                .transform(Stages.sampleLayer(graph, Fanouts.fromSeeds(2), UNIFORM))
                .transform(Stages.fetchMeans(store, "feat")))
        .verifyErrorSatisfies(
            error -> assertThat(error).hasMessageContainingAll("fetchMeans", "sample another"));
  }

  private static Feature randomTable(int nodes, int columns) {
    float[] values = new float[nodes * columns];
    SplittableRandom random = new SplittableRandom(2);
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat(-1, 1);
    }
    return Feature.of(Tensor.ofFloats(values).reshape(nodes, columns));
  }

  /** Hides the table, so that its rows must be read. */
  private static Feature inChunks(Feature table) {
    return new FeatureView(table) {
      @Override
      public void read(Tensor ids, Tensor out) {
        source().read(ids, out);
      }
    };
  }

  private static FeatureStore storeOf(Feature feature) {
    return FeatureStore.empty().with(FeatureKey.node("feat"), feature);
  }

  private static float[] fusedMeans(
      Flux<SeedBatch> seeds, Graph graph, int fanout, Feature feature) {
    return Pipelines.first(
        seeds.transform(fused(graph, 4, fanout, storeOf(feature))),
        batch -> batch.nodeFeature("feat_mean").toFloatArray());
  }

  private static Stage<SeedBatch, MiniBatch> fused(
      Graph graph, int inner, int outer, FeatureStore store) {
    return Stages.<SeedBatch>sampleNeighbors(graph, Fanouts.fromSeeds(inner))
        .then(Stages.sampleLayer(graph, Fanouts.fromSeeds(outer), UNIFORM))
        .then(Stages.fetchMeans(store, "feat"));
  }

  private static float[] means(Edges edges, Tensor rows) {
    int[] indptr = edges.indptr().toIntArray();
    int[] sources = edges.indices().toIntArray();
    int columns = rows.columns();
    float[] values = rows.toFloatArray();
    float[] means = new float[(indptr.length - 1) * columns];
    for (int at = 0; at < means.length; at++) {
      int node = at / columns;
      for (int edge = indptr[node]; edge < indptr[node + 1]; edge++) {
        means[at] += values[sources[edge] * columns + at % columns];
      }
      means[at] /= (float) Math.max(1, indptr[node + 1] - indptr[node]);
    }
    return means;
  }
}
