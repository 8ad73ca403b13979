package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.math.Matrices;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The bounds of GraphSAGE's first weights. */
class FirstWeightsTest {
  private static final int WIDTH = 64;

  private final Graph graph =
      Graph.builder()
          .nodes("user", 2)
          .nodes("item", 2)
          .edges("user:likes:item", new int[] {0}, new int[] {1})
          .edges("item:like:item", new int[] {0}, new int[] {1})
          .build();

  private Model model(FeatureStore features) {
    return Model.builder(graph, features, new Objective.Classes(2)).layers(2).hidden(WIDTH).build();
  }

  private static void assertShares(Model model, String name, int terms) {
    float[] values = Objects.requireNonNull(model.save().get("layer1/" + name)).toFloatArray();
    assertThat(IntStream.range(0, values.length).mapToDouble(i -> values[i]).max().orElseThrow())
        .as(name)
        .isCloseTo(Math.sqrt(6.0 / terms / WIDTH), withinPercentage(1));
  }

  @Test
  void theTermsOfASumShareHesVariance() {
    FeatureStore features =
        FeatureStore.empty()
            .with(FeatureKey.node("item", "feat"), Feature.of(Matrices.random(2, 3, 1)))
            .with(FeatureKey.edge("user:likes:item", "feat"), Feature.of(Matrices.random(1, 3, 2)));
    try (Model model = model(features)) {
      assertShares(model, "nodes[user]/weights", 1);
      assertShares(model, "nodes[item]/weights", 4);
      assertShares(model, "edges[item:like:item]/weights", 4);
      assertShares(model, "edges[item:like:item]/projection", 1);
    }
  }

  @Test
  void onEmbeddingsAloneEachTermHasAllOfIt() {
    try (Model model = model(FeatureStore.empty())) {
      assertShares(model, "nodes[item]/weights", 1);
      assertShares(model, "edges[item:like:item]/weights", 1);
    }
  }
}
