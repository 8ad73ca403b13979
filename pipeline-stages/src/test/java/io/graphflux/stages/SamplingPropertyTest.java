package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.Batch;
import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.testing.BatchInvariants;
import io.graphflux.testing.LeakCheck;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/**
 * Random typed graphs under random settings, checked against the edge lists that they were built
 * from.
 */
class SamplingPropertyTest {
  private static final List<EdgeType> TYPES =
      Stream.of("a:x:a", "a:y:b", "b:z:a").map(EdgeType::of).toList();

  private record EdgeList(int[] sources, int[] destinations, int[] weights, int[] times) {}

  private record Settings(
      int[] fanouts, boolean replace, boolean weighted, boolean temporal, boolean frontierOnly) {}

  @Test
  void everyEdgeIsAllowedAndEveryNodeGetsItsFanout() {
    try (LeakCheck _ = LeakCheck.start()) {
      for (int seed = 0; seed < 400; seed++) {
        check(new SplittableRandom(seed));
      }
    }
  }

  private static void check(SplittableRandom random) {
    int nodes = random.nextInt(1, 25);
    Graph.Builder builder = Graph.builder().nodes("a", nodes).nodes("b", nodes).nodes("empty", 0);
    Map<EdgeType, EdgeList> lists = new HashMap<>();
    for (EdgeType type : TYPES) {
      int count = random.nextInt(200);
      EdgeList list =
          new EdgeList(
              random.ints(count, 0, nodes).toArray(),
              random.ints(count, 0, nodes).toArray(),
              random.ints(count, 0, 4).toArray(),
              random.ints(count, -10, 10).toArray());
      builder
          .edges(type.name(), list.sources(), list.destinations())
          .edgeAttribute(type.name(), "w", Tensor.of(list.weights()))
          .edgeAttribute(type.name(), "t", Tensor.of(list.times()));
      lists.put(type, list);
    }
    Graph graph = builder.build();
    ItemSet.Builder items = ItemSet.builder();
    for (String type : List.of("a:x:a", "a:y:b", "b")) {
      int width = type.equals("b") ? 1 : 2;
      items.add(
          type,
          Map.of(
              "seeds",
              Tensor.of(random.ints(4L * width, 0, nodes).toArray()).reshape(4, width),
              "t",
              Tensor.of(random.ints(4, -10, 12).toArray())));
    }
    Settings settings =
        new Settings(
            random.ints(2, -1, 5).toArray(),
            random.nextBoolean(),
            random.nextBoolean(),
            random.nextBoolean(),
            random.nextInt(4) == 0);
    Flux<SampledBatch> pipeline =
        Items.of(items.build().withTimes(settings.temporal() ? Temporal.before("t") : null))
            .shuffle(random.nextLong())
            .batches(5)
            .epoch(0)
            .transform(Stages.sampleNegatives(graph, Negatives.uniform(1)))
            .transform(
                Stages.excludeSeedEdges(graph, ReverseEdges.sameType().with("a:y:b", "b:z:a")))
            .transform(
                Stages.sampleNeighbors(
                    graph, Fanouts.fromInput(settings.fanouts()), sampler(random, settings)));
    try (Batches<SampledBatch> batches = Batches.of(pipeline)) {
      for (SampledBatch batch : batches) {
        BatchInvariants.check(batch);
        lists.forEach(
            (type, list) ->
                IntStream.range(0, 2)
                    .forEach(layer -> checkLayer(batch, layer, type, list, settings)));
      }
    }
  }

  private static Sampler sampler(SplittableRandom random, Settings settings) {
    Sampler sampler =
        random.nextBoolean()
            ? Sampler.uniform()
            : Sampler.labor().batchDependency(random.nextInt(1, 4));
    sampler = settings.replace() ? sampler.withReplacement() : sampler;
    sampler = settings.weighted() ? sampler.weightedBy("w") : sampler;
    sampler = settings.frontierOnly() ? sampler.frontierOnly() : sampler;
    return settings.temporal() ? sampler.temporal(Temporal.before("t")) : sampler;
  }

  private static void checkLayer(
      SampledBatch batch, int layer, EdgeType type, EdgeList list, Settings settings) {
    Block block = batch.blocks().get(layer);
    Edges edges = block.edges(type.name());
    int[] indptr = edges.indptr().toIntArray();
    int[] rows = edges.indices().toIntArray();
    List<Integer> ids = Pipelines.ints(edges.edgeIds());
    int[] sources = block.sources(type.source()).toIntArray();
    int[] destinations = block.destinations(type.destination()).toIntArray();
    Set<List<Integer>> hidden = hidden(batch, type);
    List<Long> treeTimes = treeTimes(batch);
    for (int row = 0; row < destinations.length; row++) {
      int node = destinations[row];
      long now =
          settings.temporal()
              ? treeTimes.get(
                  (int) block.subgraphs(type.destination()).orElseThrow().getLong(row, 0))
              : Long.MAX_VALUE;
      List<Integer> allowed =
          IntStream.range(0, list.sources().length)
              .filter(
                  e ->
                      list.destinations()[e] == node
                          && list.times()[e] < now
                          && (!settings.weighted() || list.weights()[e] > 0)
                          && !hidden.contains(List.of(list.sources()[e], node)))
              .boxed()
              .toList();
      boolean kept =
          settings.frontierOnly()
              && row < batch.blocks().getLast().destinations(type.destination()).rows();
      int fanout = settings.fanouts()[kept ? 1 : layer];
      boolean replaces = settings.replace() && fanout >= 0 && !allowed.isEmpty();
      List<Integer> taken = ids.subList(indptr[row], indptr[row + 1]);
      assertThat(taken)
          .hasSize(
              replaces ? fanout : fanout < 0 ? allowed.size() : Math.min(fanout, allowed.size()))
          .allMatch(allowed::contains);
      assertThat(replaces || Set.copyOf(taken).size() == taken.size()).isTrue();
      for (int edge = indptr[row]; edge < indptr[row + 1]; edge++) {
        assertThat(sources[rows[edge]]).isEqualTo(list.sources()[ids.get(edge)]);
      }
    }
  }

  private static Set<List<Integer>> hidden(Batch batch, EdgeType type) {
    int[] ends = batch.seeds(type.relation().equals("x") ? "a:x:a" : "a:y:b").toIntArray();
    Set<List<Integer>> hidden = new HashSet<>();
    for (int i = 0; i < ends.length; i += 2) {
      if (!type.relation().equals("z")) {
        hidden.add(List.of(ends[i], ends[i + 1]));
      }
      if (!type.relation().equals("y")) {
        hidden.add(List.of(ends[i + 1], ends[i]));
      }
    }
    return hidden;
  }

  private static List<Long> treeTimes(Batch batch) {
    return batch.itemTypes().stream()
        .flatMap(
            type ->
                LongStream.of(batch.column(type, "t").toLongArray())
                    .boxed()
                    .flatMap(
                        time -> Collections.nCopies(batch.seeds(type).columns(), time).stream()))
        .toList();
  }
}
