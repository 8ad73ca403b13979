package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Batches;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetrievalTest {
  private static final String LIKES = "user:likes:item";

  private static ItemSet links(int... ends) {
    return ItemSet.builder()
        .add(LIKES, Map.of("seeds", Tensor.of(ends).reshape(ends.length / 2, 2)))
        .build();
  }

  @Test
  void aSourceWithNothingRelevantIsLeftOut() {
    Retrieval found =
        Retrieval.top(3)
            .add(new int[] {7, 2, 9}, new int[] {2, 5})
            .add(new int[] {1, 2, 3}, new int[0]);

    assertThat(found.recall()).isEqualTo(0.5);
    assertThat(found.ndcg()).isCloseTo(0.387, within(5e-4));
    assertThat(found.sourceCount()).isEqualTo(1);
    assertThat(Retrieval.top(3).recall()).isNaN();
  }

  @Test
  void knownLinksAreNotOfferedAndTiesGoToTheLowerNode() {
    Graph graph =
        Graph.builder()
            .nodes("user", 2)
            .nodes("item", 6)
            .edges(LIKES, new int[] {0}, new int[] {0})
            .build();
    Map<String, Feature> rows =
        Map.of(
            "user",
            Feature.of(Tensor.ofFloats(1, 0)),
            "item",
            Feature.of(Tensor.ofFloats(9, 8, 7, 6, 5, 4)));
    try (Dataset data =
        Dataset.builder("shop", graph)
            .task(TaskSpec.of("likes"), links(0, 1), links(0, 2), links(0, 4, 1, 2))
            .build()) {
      // User 0 is offered 3 and 4, and user 1, to whom all are alike, 0 and 1.
      Retrieval found = Retrieval.top(2).add(data.graph(), data.task().test(), rows::get);

      assertThat(found.recall()).isEqualTo(0.5);
      assertThat(found.ndcg()).isCloseTo(Math.log(2) / Math.log(3) / 2, within(1e-12));
    }
  }

  @Test
  void theDotProductOfEmbeddedRowsIsTheLogit() {
    Exercise links = Exercise.links();
    try (Model model = links.builder().decoder(Decoder.DOT).build();
        Model perceptron = links.builder().build();
        Lease lease = Lease.open();
        Batches<MiniBatch> batches = Batches.of(links.whole(model))) {
      Tensor logits = model.predict(batches.iterator().next()).get(LIKES);
      FeatureStore rows = model.embed(links.graph(), links.features(), Device.cpu(), lease);
      int[] ends = links.items().column("seeds").toIntArray();
      for (int link = 0; link < logits.rows(); link++) {
        float[] user =
            rows.read(FeatureKey.node("user", Model.OUTPUT), ends[2 * link]).toFloatArray();
        float[] item =
            rows.read(FeatureKey.node("item", Model.OUTPUT), ends[2 * link + 1]).toFloatArray();
        assertThat(IntStream.range(0, user.length).mapToDouble(i -> user[i] * item[i]).sum())
            .isCloseTo(logits.getFloat(link, 0), within(1e-5));
      }
      assertThatThrownBy(
              () -> perceptron.retrieve(links.graph(), links.features(), links.items(), 3))
          .hasMessageContaining("Decoder.DOT");
    }
  }
}
