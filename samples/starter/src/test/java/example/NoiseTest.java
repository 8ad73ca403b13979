package example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.graphflux.batch.MiniBatch;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class NoiseTest {
  @Test
  void movesEachRowALittle() {
    Graph graph = TinyGraphs.star();
    Flux<MiniBatch> pipeline =
        Items.of(ItemSet.of(0, 4))
            .batches(1)
            .epoch(0)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(Fanouts.ALL)))
            .transform(Stages.fetchFeatures(TinyGraphs.features(graph), "feat"))
            .transform(Noise.on("feat", 0.1f));

    try (LeakCheck _ = LeakCheck.start()) {
      StepVerifier.create(pipeline)
          .assertNext(batch -> expectNear(batch, 0, 0, 3, 30))
          .assertNext(batch -> expectNear(batch, 4, 40))
          .verifyComplete();
    }
  }

  private static void expectNear(MiniBatch batch, float... stored) {
    try (batch) {
      float[] noisy = batch.nodeFeature("feat").toFloatArray();
      assertArrayEquals(stored, noisy, 0.1f);
      assertNotEquals(stored[0], noisy[0]);
    }
  }
}
