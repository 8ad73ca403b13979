package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Block;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SameInEveryBatchTest {
  private static final int NODES = 40;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Graph graph =
      Graph.builder()
          .nodes("", NODES)
          .edges("", random.ints(600, 0, NODES).toArray(), random.ints(600, 0, NODES).toArray())
          .edgeAttribute("", "weight", Tensor.of(random.ints(600, 0, 4).toArray()))
          .nodeAttribute("", "born", Tensor.of(random.ints(NODES, 0, 99).toArray()))
          .build();
  private final Items items = Items.of(ItemSet.range(NODES).ignoringTimes()).seed(7);

  static Stream<Sampler> samplers() {
    Sampler one =
        Sampler.choosing("one", (edges, _, own) -> new int[] {own.nextInt(edges.count())});
    return Stream.concat(
        Stream.of(Sampler.uniform().weightedBy("weight"), Sampler.labor().layerDependency()),
        Stream.of(Sampler.uniform(), Sampler.labor(), one)
            .flatMap(
                plain ->
                    Stream.of(
                        plain,
                        plain.withReplacement(),
                        plain.disjoint(),
                        plain.frontierOnly(),
                        plain.temporal(Temporal.before("born")))));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void aSeedHasOneNeighbourhoodWhoeverSharesItsBatch(Sampler sampler) {
    Sampler same = sampler.sameInEveryBatch();
    Map<Integer, String> alone = trees(items.batches(1), 0, same);

    assertThat(trees(items.shuffle(7).batches(13), 5, same)).isEqualTo(alone);
    assertThat(alone).containsAllEntriesOf(trees(items.shard(1, 2), 0, same));
    assertThat(trees(items.seed(8).batches(1), 0, same)).isNotEqualTo(alone);
    assertThat(trees(items.batches(13), 0, sampler))
        .isNotEqualTo(trees(items.batches(1), 0, sampler));
  }

  @Test
  void aBatchDependencyIsRefused() {
    assertThatThrownBy(() -> Sampler.labor().sameInEveryBatch().batchDependency(4))
        .hasMessageContaining("sameInEveryBatch");
  }

  /** By seed, all that a model's output for it is computed from. */
  private Map<Integer, String> trees(Items seeds, int epoch, Sampler sampler) {
    Map<Integer, String> trees = new TreeMap<>();
    Pipelines.collect(
        seeds
            .epoch(epoch)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 2, 2), sampler)),
        (SampledBatch batch) -> {
          int[] ids = batch.seeds().toIntArray();
          IntStream.range(0, ids.length)
              .forEach(row -> trees.put(ids[row], tree(batch.blocks(), 2, row)));
          return ids;
        });
    return trees;
  }

  private static String tree(List<Block> blocks, int layer, int row) {
    if (layer < 0) {
      return "" + blocks.getFirst().sources().getLong(row, 0);
    }
    Tensor indptr = blocks.get(layer).edges().indptr();
    Tensor indices = blocks.get(layer).edges().indices();
    return tree(blocks, layer - 1, row)
        + IntStream.range((int) indptr.getLong(row, 0), (int) indptr.getLong(row + 1, 0))
            .mapToObj(edge -> tree(blocks, layer - 1, (int) indices.getLong(edge, 0)))
            .toList();
  }
}
