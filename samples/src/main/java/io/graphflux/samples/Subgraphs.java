package io.graphflux.samples;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.history.HistoryStages;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import reactor.core.publisher.Flux;

/** Batches that are one subgraph, made of built-in stages alone. */
public final class Subgraphs {
  private Subgraphs() {}

  /** ShaDow (Zeng et al., 2021): for each seed, a sampled neighbourhood with all edges in it. */
  public static Stage<SeedBatch, SampledBatch> shadow(Graph graph, Fanouts fanouts) {
    Sampler perSeed = Sampler.uniform().frontierOnly().disjoint();
    return Stages.<SeedBatch>sampleNeighbors(graph, fanouts, perSeed)
        .then(Stages.inducedSubgraph(graph, perSeed));
  }

  /** Cluster-GCN (Chiang et al., 2019): some parts, with all edges in and between them. */
  public static Flux<SampledBatch> clusters(
      Graph graph, Partition partition, ItemSet train, int partsPerBatch, int epoch) {
    return Items.of(ItemSet.range(partition.partCount()).with(train.visibility()))
        .shuffle(0)
        .batches(partsPerBatch)
        .epoch(epoch)
        .transform(HistoryStages.expandParts(partition))
        .transform(Stages.inducedSubgraph(graph, Sampler.uniform()))
        .transform(Stages.findItems(graph, train));
  }

  /** The sum of each graph's rows, for a batch from {@link Stages#wholeGraphs} on the CPU. */
  public static float[][] sumPool(MiniBatch batch, Tensor rows) {
    int[] graphOf = batch.blocks().getFirst().subgraphs("").orElseThrow().toIntArray();
    float[][] sums = new float[batch.seedCount()][rows.columns()];
    for (int node = 0; node < graphOf.length; node++) {
      for (int column = 0; column < rows.columns(); column++) {
        sums[graphOf[node]][column] += rows.getFloat(node, column);
      }
    }
    return sums;
  }
}
