package io.graphflux.internal.sage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.math.Matrices;
import io.graphflux.testing.LeakCheck;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResidentInferenceTest {
  private static final int NODES = 33_001;
  private static final FeatureKey FEAT = FeatureKey.node("n", "feat");

  private final Graph graph =
      Graph.builder()
          .nodes("n", NODES)
          .edges("n:cites:n", ids(100_000, 1), ids(100_000, 2))
          .edges("n:knows:n", ids(9_000, 3), ids(9_000, 4))
          .edges("n:never:n", new int[0], new int[0])
          .build();

  @ParameterizedTest
  @CsvSource({"1,5,1", "2,33,2", "3,5,8"})
  void itHasTheBitsOfThePlainSweep(int layers, int width, int threads) {
    Feature loaded = Feature.of(Matrices.random(NODES, width, 5));
    Feature elsewhere =
        new FeatureView(loaded) {
          @Override
          public void read(Tensor ids, Tensor out) {
            loaded.read(ids, out);
          }

          @Override
          public void update(Tensor ids, Tensor values) {
            throw new AssertionError("inference only reads");
          }
        };
    Sweep sweep = new Sweep(graph, Device.cpu(), Device.cpu(), null);
    assertThat(ResidentInference.suits(sweep, Map.of("n", loaded))).isTrue();
    assertThat(ResidentInference.suits(sweep, Map.of("n", elsewhere))).isFalse();

    try (LeakCheck _ = LeakCheck.start();
        Model model = builder(loaded).layers(layers).threads(threads).build();
        Lease lease = Lease.open()) {
      assertThat(rows(model.infer(graph, store(loaded), Device.cpu(), lease)))
          .isEqualTo(rows(model.infer(graph, store(elsewhere), Device.cpu(), lease)));
      assertThat(rows(model.embed(graph, store(loaded), Device.cpu(), lease)))
          .isEqualTo(rows(model.embed(graph, store(elsewhere), Device.cpu(), lease)));
    }
  }

  @Test
  void featuresOfAnotherWidthAreRefusedAndNothingLeaks() {
    FeatureStore narrow = store(Feature.of(Matrices.random(NODES, 2, 5)));
    try (LeakCheck _ = LeakCheck.start();
        Model model = builder(Feature.of(Matrices.random(NODES, 3, 5))).build();
        Lease lease = Lease.open()) {
      assertThatThrownBy(() -> model.infer(graph, narrow, Device.cpu(), lease))
          .hasMessageContaining("rows of 3 numbers, not 2");
    }
  }

  private Model.Builder builder(Feature feature) {
    return Model.builder(graph, store(feature), new Objective.Classes(3)).hidden(20);
  }

  private static FeatureStore store(Feature feature) {
    return FeatureStore.empty().with(FEAT, feature);
  }

  private static float[] rows(FeatureStore outputs) {
    return outputs
        .read(FeatureKey.node("n", Model.OUTPUT), IntStream.range(0, NODES).toArray())
        .toFloatArray();
  }

  private static int[] ids(int count, long seed) {
    return new SplittableRandom(seed).ints(count, 0, NODES).toArray();
  }
}
