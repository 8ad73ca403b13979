package io.graphflux.stages;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.cache.CachedFeature;
import io.graphflux.cache.Float32Feature;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.testing.TinyGraphs;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Closing an arena visits every thread, so a batch must do it only if it has to. */
class QuietCloseTest {
  private static final FeatureKey KEY = FeatureKey.node("feat");

  private final Graph graph = TinyGraphs.random(200, 2000, 1);
  private final Feature table = TinyGraphs.features(graph).get(KEY);

  static List<Sampler> samplers() {
    return List.of(
        Sampler.uniform(),
        Sampler.labor(),
        Sampler.uniform().frontierOnly(),
        Sampler.uniform().disjoint());
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void builtInStagesLeaveTheArenaOpenAndTheBatchThrowsAllTheSame(Sampler sampler) {
    Feature narrow = Float32Feature.of(Feature.of(Tensor.zeros(DataType.FLOAT16, 200, 2)));
    try (CachedFeature cache = CachedFeature.of(table, 1000)) {
      for (Feature feature : List.of(table, cache, cache, narrow)) {
        MiniBatch batch = batch(sampler, feature);
        Tensor rows = batch.nodeFeature("feat");
        MemorySegment.Scope arena = BriefAccess.call(() -> rows.segment().scope());
        assertThat(rows.toFloatArray()).hasSize(2 * (int) batch.inputNodeCount());
        batch.close();
        assertThat(arena.isAlive()).as("over %s", feature).isTrue();
        assertThatThrownBy(rows::toFloatArray).hasMessageContaining("closed");
        assertThatThrownBy(rows::segment).hasMessageContaining("closed");
      }
    }
  }

  @Test
  void aSegmentThatAUsersFeatureKeptBehindACacheDiesWithTheBatch() {
    List<MemorySegment> kept = new ArrayList<>();
    Feature keeper =
        new Feature() {
          @Override
          public long rows() {
            return table.rows();
          }

          @Override
          public int columns() {
            return 2;
          }

          @Override
          public DataType dataType() {
            return DataType.INT8;
          }

          @Override
          public void read(Tensor ids, Tensor out) {
            kept.add(out.segment().fill((byte) 1));
          }
        };
    try (CachedFeature cache = CachedFeature.of(keeper, 1000)) {
      batch(Sampler.uniform(), Float32Feature.of(cache)).close();
      batch(Sampler.uniform(), Float32Feature.of(cache)).close();
    }
    assertThat(kept)
        .hasSize(2)
        .allSatisfy(
            segment ->
                assertThatThrownBy(() -> segment.get(JAVA_BYTE, 0))
                    .isInstanceOf(IllegalStateException.class));
  }

  private MiniBatch batch(Sampler sampler, Feature feature) {
    return Items.of(ItemSet.of(3, 7, 11))
        .batches(3)
        .epoch(0)
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(5, 5), sampler))
        .transform(Stages.fetchFeatures(FeatureStore.empty().with(KEY, feature), List.of(KEY)))
        .blockLast();
  }
}
