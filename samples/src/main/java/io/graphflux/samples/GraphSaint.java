package io.graphflux.samples;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import java.util.Map;
import java.util.Random;
import reactor.core.publisher.Flux;

/**
 * GraphSAINT (Zeng et al., 2020): a batch is the subgraph that {@code roots} random walks visit,
 * and its seeds are the training nodes in it.
 */
public record GraphSaint(Graph graph, ItemSet train, int roots, Walks walks) {
  public GraphSaint {
    Checks.oneTo("GraphSaint", "roots", roots, graph.nodeCount(""));
  }

  /**
   * Counts nodes and edges in {@code draws} subgraphs, and gives a stage that corrects for their
   * chances. Sum the seeds' losses times the column {@code loss_weight}, for an estimate of the
   * mean loss; and multiply each message by the edge feature {@code norm}.
   */
  public Stage<SampledBatch, MiniBatch> normalization(int draws) {
    Checks.atLeast("GraphSaint", "draws", draws, 1);
    int[] nodeCounts = new int[graph.nodeCount("")];
    int[] edgeCounts = new int[Math.toIntExact(graph.edgeCount())];
    int[] destinations = new int[edgeCounts.length];
    Flux<SampledBatch> trials = subgraphs(1, draws, 0).transform(Stages.prefetch(4));
    try (Batches<SampledBatch> batches = Batches.of(trials)) {
      for (SampledBatch batch : batches) {
        int[] nodes = batch.inputNodes().toIntArray();
        int[] edges = batch.blocks().getFirst().edges().edgeIds().toIntArray();
        int[] into = batch.blocks().getFirst().edges().expandIndptr().toIntArray();
        for (int node : nodes) {
          nodeCounts[node]++;
        }
        for (int i = 0; i < edges.length; i++) {
          edgeCounts[edges[i]]++;
          destinations[edges[i]] = nodes[into[i]];
        }
      }
    }
    // What no draw met counts as met once, and such an edge is not scaled.
    float[] norms = new float[edgeCounts.length];
    for (int edge = 0; edge < norms.length; edge++) {
      norms[edge] =
          edgeCounts[edge] == 0 ? 1 : (float) nodeCounts[destinations[edge]] / edgeCounts[edge];
    }
    int[] seeds = train.column("seeds").toIntArray();
    float[] weights = new float[seeds.length];
    for (int row = 0; row < seeds.length; row++) {
      weights[row] = (float) draws / Math.max(1, nodeCounts[seeds[row]]) / seeds.length;
    }
    FeatureStore store =
        FeatureStore.empty().with(FeatureKey.edge("", "norm"), Feature.of(Tensor.ofFloats(norms)));
    return Stages.findItems(graph, train.withColumn("loss_weight", Tensor.ofFloats(weights)))
        .then(Stages.fetchEdgeFeatures(store, "norm"));
  }

  /** An epoch of {@code steps} subgraphs. */
  public Flux<SampledBatch> epoch(int epoch, int steps) {
    return subgraphs(0, steps, epoch).transform(Stages.findItems(graph, train));
  }

  private Flux<SampledBatch> subgraphs(long seed, int steps, int epoch) {
    return Items.of(ItemSet.range(steps).with(train.visibility()))
        .seed(seed)
        .batches(1)
        .epoch(epoch)
        .transform(Stage.<SeedBatch, SeedBatch>of("roots", this::drawRoots))
        .transform(Stages.randomWalks(graph, walks))
        .transform(Stages.addNodes(graph, "", "walks", /* disjoint= */ false))
        .transform(Stages.inducedSubgraph(graph, Sampler.uniform()));
  }

  private SeedBatch drawRoots(SeedBatch batch) {
    Random random = new Random(batch.position().randomSeed("roots"));
    int[] nodes = random.ints(0, graph.nodeCount("")).distinct().limit(roots).toArray();
    return batch.withItems("", Map.of("seeds", Tensor.of(nodes)));
  }
}
