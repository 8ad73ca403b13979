package io.graphflux.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.pipeline.Batches;
import io.graphflux.stages.Stages;
import org.junit.jupiter.api.Test;

class TestHelpersTest {
  @Test
  void theInvariantsCatchAnEdgeThatIsNotInTheGraph() {
    try (Batches<SampledBatch> batches =
        Batches.of(Pipelines.seeds(3).transform(Stages.inSubgraph(TinyGraphs.star())))) {
      SampledBatch batch = batches.iterator().next();
      BatchInvariants.check(batch);
      batch.blocks().getFirst().edges().indices().segment().setAtIndex(JAVA_INT, 1, 0);
      assertThatThrownBy(() -> BatchInvariants.check(batch))
          .hasMessageContaining("the edge 3>3 is not in the graph");
    }
  }

  @Test
  void theLeakCheckCatchesAnOpenBatch() {
    LeakCheck check = LeakCheck.start();
    try (SeedBatch _ = Pipelines.seeds(3).blockLast()) {
      assertThatThrownBy(check::close)
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("bytes, held by epoch 0, batch 0");
    }
    check.close();
  }
}
