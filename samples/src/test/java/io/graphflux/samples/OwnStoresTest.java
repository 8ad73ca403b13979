package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.EmulatedJvm;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's graph store and feature serve every model, in every mode. */
class OwnStoresTest {
  private static final Graph LOADED = TinyGraphs.random(300, 3000, 1);
  private static final FeatureStore TABLES = TinyGraphs.features(LOADED);
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  /** It works on the host only, as a user's would. */
  record Own(Feature table, long rows, int columns, DataType dataType) implements Feature {
    static FeatureStore store() {
      Feature table = TABLES.get(FEAT);
      return TABLES.with(FEAT, new Own(table, table.rows(), table.columns(), table.dataType()));
    }

    @Override
    public void read(Tensor ids, Tensor out) {
      out.segment().copyFrom(FeatureRows.read(table, ids.toIntArray()).segment());
    }
  }

  @Test
  void everyModeGivesTheBatchesOfTheLoadedTables(@TempDir Path scratch) throws IOException {
    EmulatedJvm.run(OnGpu.class, scratch);
  }

  static final class OnGpu {
    static void main() {
      List<Snapshot> expected = batches(Mode.CPU_CPU_CPU, LOADED, TABLES);
      for (Mode mode : Mode.values()) {
        assertThat(batches(mode, Graph.of(new CopiedStore(LOADED)), Own.store()))
            .as("%s", mode)
            .isEqualTo(expected);
      }
    }

    private static List<Snapshot> batches(Mode mode, Graph given, FeatureStore store) {
      try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
        Graph graph = placement.graph(given);
        Stage<SeedBatch, SampledBatch> links =
            Stages.sampleNegatives(graph, Negatives.uniform(2).trueOnly())
                .then(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
                .then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 3)));
        Stage<SeedBatch, SampledBatch> walks =
            Stages.randomWalks(graph, Walks.of(3)).then(Stages.inSubgraph(graph));
        Stage<SampledBatch, MiniBatch> fetch =
            Stages.fetchFeatures(placement.features(store), "feat");
        return Pipelines.collect(
            Items.of(Pipelines.links("", IntStream.range(0, 40).toArray()))
                .batches(8)
                .epoch(0)
                .transform(placement.loader(links, fetch))
                .concatWith(Pipelines.seeds(4, 9).transform(placement.loader(walks, fetch))),
            batch -> {
              assertThat(batch.nodeFeature("feat").device()).isEqualTo(placement.modelDevice());
              return Snapshot.of(batch);
            });
      }
    }
  }
}
