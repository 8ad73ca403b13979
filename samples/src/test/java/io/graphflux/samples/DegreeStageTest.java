package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.SampledBatch;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.BatchInvariants;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.test.StepVerifier;

class DegreeStageTest {
  @Test
  void countsTheNeighborsOfEachSeed() {
    Flux<SampledBatch> pipeline =
        Items.of(ItemSet.of(3, 0, 4))
            .batches(2)
            .epoch(0)
            .transform(Stages.sampleNeighbors(TinyGraphs.star(), Fanouts.fromSeeds(2)))
            .transform(DegreeStage.sampledDegrees());

    try (LeakCheck _ = LeakCheck.start()) {
      StepVerifier.create(Batches.scoped(pipeline), 0)
          .thenRequest(1)
          .assertNext(
              batch -> assertThat(batch.column("degree").toIntArray()).containsExactly(2, 1))
          .thenRequest(1)
          .assertNext(BatchInvariants::check)
          .verifyComplete();
    }
    StepVerifier.create(Batches.scoped(pipeline).map(batch -> batch.column("degree").getLong(0, 0)))
        .expectNext(2L, 0L)
        .verifyComplete();
  }
}
