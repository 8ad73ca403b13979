package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.SharedData;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RealDatasetsTest {
  @ParameterizedTest
  @CsvSource({
    "cora, 2708, 10556, 1, 140, 500, 1000, 7, false, false, accuracy",
    "pubmed-nofeat, 19717, 88648, 0, 60, 500, 1000, 3, false, false, accuracy",
    "amazon-computers, 13752, 491722, 1, 1375, 1375, 11002, 10, false, false, accuracy",
    "tolokers, 11758, 1038000, 1, 5879, 2939, 2940, 2, false, false, roc_auc",
    "acm, 11246, 34852, 3, 180, 1000, 1000, 3, false, false, accuracy",
    "amazon-gatne, 10099, 227274, 0, 122081, 14567, 29492, 0, false, true, roc_auc",
    "collegemsg, 1899, 59835, 0, 41884, 17950, 17952, 0, false, true, roc_auc",
    "blogcatalog, 10312, 667966, 0, 1031, 1031, 8250, 39, true, false, micro_f1"
  })
  void opensWithThePublishedCounts(
      String name,
      long nodes,
      long edges,
      int features,
      long train,
      long validation,
      long test,
      int classes,
      boolean multilabel,
      boolean link,
      String metric) {
    try (Dataset data = Dataset.open(SharedData.unpack(name))) {
      Task task = data.task();
      assertThat(data.name()).isEqualTo(name);
      assertThat(List.of(data.graph().nodeCount(), data.graph().edgeCount()))
          .containsExactly(nodes, edges);
      assertThat(data.features().keys()).hasSize(features);
      assertThat(Stream.of(task.train(), task.validation(), task.test()).map(ItemSet::size))
          .containsExactly(train, validation, test);
      assertThat(task.classCount()).isEqualTo(classes);
      assertThat(List.of(task.isMultilabel(), task.isLink())).containsExactly(multilabel, link);
      assertThat(task.metric()).hasValue(metric);
    }
  }

  @Test
  void coraHasItsWords() {
    try (Dataset data = Dataset.open(SharedData.unpack("cora"))) {
      float[] words =
          data.features()
              .read(FeatureKey.node("feat"), IntStream.range(0, 2708).toArray())
              .toFloatArray();
      assertThat(IntStream.range(0, words.length).filter(i -> words[i] == 1).count())
          .isEqualTo(49_216);
      assertThat(data.warnings()).isEmpty();
    }
  }

  @Test
  void thePublishedLeaksAreFound() {
    try (Dataset data = Dataset.open(SharedData.unpack("amazon-gatne"))) {
      assertThat(
              data.warnings().stream()
                  .map(
                      text ->
                          text.replaceFirst(
                              "task \"link_prediction(.*)\": (\\d+ of \\d+).*", "$2$1")))
          .containsExactly(
              "904 of 65506",
              "3550 of 61029",
              "35 of 7618",
              "299 of 7618",
              "154 of 7138",
              "1164 of 7138",
              "605 of 15218",
              "2386 of 14274",
              "35 of 7319_clean",
              "154 of 5974_clean");
    }
  }

  @Test
  void graphFeatureDataBecomesAnAttribute() {
    try (Dataset data = Dataset.open(SharedData.unpack("collegemsg"))) {
      Tensor times = CscGraph.of(data.graph()).table(FeatureKey.edge("timestamp"));
      assertThat(times.toLongArray()).hasSize(59_835).isSorted();
      assertThat(data.warnings()).isEmpty();
    }
  }
}
