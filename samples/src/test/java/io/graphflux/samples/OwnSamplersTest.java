package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class OwnSamplersTest {
  private static Flux<SampledBatch> sampled(Graph graph, Sampler sampler) {
    return Batches.scoped(
        Items.of(ItemSet.of(0))
            .epoch(0)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2, 5), sampler)));
  }

  @Test
  void theHeaviestEdgesAreTaken() {
    Graph graph =
        Graph.builder()
            .nodes("", 4)
            .edges("", new int[] {3, 1, 2}, new int[3])
            .edgeAttribute("", "weight", Tensor.ofFloats(9, 5, 1))
            .build();
    assertThat(
            sampled(graph, OwnSamplers.heaviest())
                .map(batch -> batch.blocks().getLast().edges().edgeIds().toIntArray())
                .blockLast())
        .containsExactly(0, 1);
  }

  @Test
  void theUniformOneGivesTheBuiltInBatches() {
    Graph graph = TinyGraphs.random(50, 500, 1);
    assertThat(sampled(graph, OwnSamplers.uniform()).map(Snapshot::of).blockLast())
        .isEqualTo(sampled(graph, Sampler.uniform()).map(Snapshot::of).blockLast());
  }
}
