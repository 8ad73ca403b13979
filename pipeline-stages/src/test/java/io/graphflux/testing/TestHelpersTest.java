package io.graphflux.testing;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.pipeline.Batches;
import io.graphflux.stages.Stages;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;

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

  @Test
  void theLeakCheckCatchesAWorkerThatStillRuns() {
    LeakCheck check = LeakCheck.start();
    try (Gate gate = new Gate()) {
      Disposable running =
          Batches.scoped(
                  Pipelines.seeds(3)
                      .transform(gate.<SeedBatch>stage())
                      .transform(Stages.prefetch(1)))
              .subscribe();
      gate.awaitArrivals(1);
      running.dispose();
      assertThatThrownBy(check::close).hasMessageContaining("work that is still running");
    }
    check.close();
  }
}
