package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.live.Answer;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveScoringTest {
  @Test
  void aNewNodeIsScoredAndSavedWithItsPlaceInTheLog(@TempDir Path folder) {
    Graph graph = Graph.of(2, new int[] {0, 1}, new int[] {1, 0});
    ItemSet both = ItemSet.of(0, 1).withColumn("labels", Tensor.of(0, 1));
    try (Dataset data =
            Dataset.builder("two", graph)
                .features(FeatureStore.of("feat", new float[][] {{1, 2}, {3, 4}}))
                .nodeIds("", List.of("alice", "bob"))
                .task(TaskSpec.of("fraud").classes(2), both, ItemSet.of(), ItemSet.of())
                .build();
        Model model = Model.builder(graph, data.features(), Objective.of(data.task())).build()) {
      model.saveTo(folder.resolve("model"));
      assertThat(LiveScoring.scoreDave(data, folder.resolve("model"), folder.resolve("state")))
          .isInstanceOfSatisfying(
              Answer.Scored.class, answer -> assertThat(answer.scores()).hasSize(2));
    }
    try (Dataset saved = Dataset.open(folder.resolve("state"))) {
      assertThat(saved.position().orElseThrow().offsets()).isEqualTo(Map.of("payments-0", 9L));
      assertThat(saved.graph().edgeCount()).isEqualTo(3);
    }
  }
}
