package io.graphflux.samples;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import reactor.core.publisher.Flux;

/** One loader for all six modes. With no argument it uses the GPU if there is one. */
public final class GpuPipeline {
  private GpuPipeline() {}

  public static void main(String[] args) {
    Mode mode = args.length > 0 ? Mode.of(args[0]) : Mode.preferred();
    try (Dataset data = CommunityGraph.of(10_000).generate()) {
      long rows = 0;
      try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
        Graph graph = placement.graph(data.graph());
        FeatureStore features = placement.features(data.features());
        Stage<SeedBatch, MiniBatch> loader =
            placement.loader(
                Stages.sampleNeighbors(graph, Fanouts.fromSeeds(10, 10)),
                Stages.fetchFeatures(features, "feat"));
        Flux<MiniBatch> epoch =
            Items.of(data.task().train())
                .shuffle(0)
                .batches(1024)
                .epoch(0)
                .transform(loader)
                .transform(Stages.prefetch(4));
        try (Batches<MiniBatch> batches = Batches.of(epoch)) {
          for (MiniBatch batch : batches) {
            rows += batch.nodeFeature("feat").rows();
          }
        }
      }
      System.out.println(rows + " feature rows reached the model in the mode " + mode);
    }
  }
}
