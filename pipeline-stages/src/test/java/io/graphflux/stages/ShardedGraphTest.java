package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.batch.SingleGraph;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.RemoteEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** A graph whose rows are fetched layer by layer gives the batches of one that is at hand. */
class ShardedGraphTest {
  private static final List<String> EDGE_TYPES = List.of("a:x:a", "a:y:b", "b:z:a");

  private final CscGraph local = randomGraph();
  private final AtomicInteger fetches = new AtomicInteger();
  private final Graph sharded =
      new CscGraph(
          Ordered.copy(new TreeMap<>(Map.of("a", 90, "b", 90))), new Excerpts(), local.lease());

  static Stream<Sampler> samplers() {
    return Stream.of(
        Sampler.uniform(),
        Sampler.uniform().withReplacement(),
        Sampler.uniform().frontierOnly(),
        Sampler.uniform().disjoint(),
        Sampler.labor(),
        Sampler.labor().withReplacement().frontierOnly(),
        Sampler.labor().layerDependency().batchDependency(3));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void nodeAndLinkBatchesAreTheSame(Sampler sampler) {
    ItemSet nodes =
        ItemSet.builder().add("a", Map.of("seeds", Tensor.of(7, 3, 3, 88, 41, 0))).build();
    int[] ends =
        IntStream.range(0, 40)
            .flatMap(i -> IntStream.of(local.adjacency("a:x:a").indices().toIntArray()[i], 0))
            .toArray();
    for (ItemSet items : List.of(nodes, Pipelines.links("a:x:a", ends))) {
      assertThat(batches(sharded, items, sampler)).isEqualTo(batches(local, items, sampler));
    }
  }

  @Test
  void eachLayerIsOneFetch() {
    ItemSet one = ItemSet.builder().add("a", Map.of("seeds", Tensor.of(5))).build();
    assertThat(batches(sharded, one, Sampler.uniform())).hasSize(1);
    assertThat(fetches).hasValue(3);
  }

  @Test
  void whatNeedsAllEdgesIsRefused() {
    Fanouts fanouts = Fanouts.fromSeeds(2);
    assertThatThrownBy(
            () -> Stages.sampleNeighbors(sharded, fanouts, Sampler.uniform().weightedBy("w")))
        .hasMessageContaining(
            "sampleNeighbors: a sharded graph does not support weighted sampling");
    assertThatThrownBy(
            () ->
                Stages.sampleNeighbors(
                    sharded, fanouts, Sampler.uniform().temporal(Temporal.before("t"))))
        .hasMessageContaining("does not support temporal sampling");
    assertThatThrownBy(
            () ->
                Pipelines.first(
                    Items.of(Pipelines.links("a:x:a", 1, 2))
                        .epoch(0)
                        .transform(Stages.sampleNegatives(sharded, Negatives.uniform(1))),
                    Batch::seedCount))
        .hasMessageContaining("a sharded graph does not support");
  }

  private static List<List<Object>> batches(Graph graph, ItemSet items, Sampler sampler) {
    Flux<SeedBatch> seeds = Items.of(items).shuffle(3).batches(4).epoch(1);
    if (items.types().contains("a:x:a")) {
      seeds = seeds.transform(Stages.excludeSeedEdges(graph, ReverseEdges.none()));
    }
    return Pipelines.collect(
        seeds.transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 2, 4), sampler)),
        batch ->
            List.of(
                Pipelines.fingerprint(batch),
                Pipelines.ints(batch.toSingleGraph(SingleGraph.Repeats.DROP).edgeIndex("a:x:a"))));
  }

  private static CscGraph randomGraph() {
    SplittableRandom random = new SplittableRandom(1);
    Graph.Builder builder = Graph.builder().nodes("a", 90).nodes("b", 90);
    EDGE_TYPES.forEach(
        type ->
            builder.edges(
                type, random.ints(700, 0, 90).toArray(), random.ints(700, 0, 85).toArray()));
    return CscGraph.of(builder.build());
  }

  private final class Excerpts implements RemoteEdges {
    @Override
    public Map<String, Long> edgeCounts() {
      return new TreeMap<>(
          EDGE_TYPES.stream().collect(Collectors.toMap(type -> type, local::edgeCount)));
    }

    @Override
    public Map<String, Adjacency> fetch(Map<String, Tensor> nodes, TensorLease lease) {
      fetches.incrementAndGet();
      return EDGE_TYPES.stream()
          .collect(
              Collectors.toMap(
                  type -> type,
                  type ->
                      excerpt(
                          local.adjacency(type),
                          nodes.get(EdgeType.of(type).destination()).toIntArray(),
                          lease)));
    }

    private Adjacency excerpt(Adjacency all, int[] nodes, TensorLease lease) {
      int[] offsets = all.indptr().toIntArray();
      long[] indptr = new long[nodes.length + 1];
      for (int i = 0; i < nodes.length; i++) {
        indptr[i + 1] = indptr[i] + offsets[nodes[i] + 1] - offsets[nodes[i]];
      }
      Tensor positions =
          Tensor.of(
              IntStream.of(nodes)
                  .flatMap(node -> IntStream.range(offsets[node], offsets[node + 1]))
                  .toArray());
      return new Adjacency(
          Tensor.ofLongs(indptr),
          RowKernels.select(all.indices(), positions, lease),
          RowKernels.select(all.edgeIds(), positions, lease),
          null,
          all.sourceCount(),
          true);
    }
  }
}
