package io.graphflux.internal.visibility;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import io.graphflux.stages.ItemsOnGraph;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingChecksTest {
  private static final int NODES = 300;
  private static final String REFUSAL = "column 2 of the node feature \"feat\" is the label";

  private final double[] prices = new Random(1).doubles(NODES, 1, 900).toArray();
  private final double[] noise = new Random(2).doubles(NODES).toArray();

  private static Tensor table(int rows, IntToDoubleFunction... columns) {
    float[] values = new float[rows * columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) columns[i % columns.length].applyAsDouble(i / columns.length);
    }
    return Tensor.ofFloats(values).reshape(rows, columns.length);
  }

  private static ItemSet nodes(IntToDoubleFunction... labels) {
    return ItemSet.range(NODES).withColumn("labels", table(NODES, labels));
  }

  private static void check(ItemSet items, IntToDoubleFunction... columns) {
    int[] all = IntStream.range(0, NODES).toArray();
    CscGraph graph = CscGraph.of(Graph.of(NODES, all, all));
    Feature feature = Feature.of(table(NODES, columns));
    TrainingChecks.check(items, Sight.OWN, graph, Map.of(FeatureKey.node("feat"), feature));
  }

  @ParameterizedTest
  @ValueSource(strings = {"same", "standardised", "logarithm", "rounded"})
  void aColumnThatRepeatsAQuantityIsRefused(String form) {
    IntToDoubleFunction copy =
        switch (form) {
          case "same" -> i -> prices[i];
          case "standardised" -> i -> (prices[i] - 450) / 260;
          case "logarithm" -> i -> Math.log(prices[i]);
          default -> i -> Math.rint(prices[i]);
        };
    assertThatThrownBy(() -> check(nodes(i -> prices[i]), i -> noise[i], copy))
        .hasMessageContaining(REFUSAL);
  }

  @Test
  void aCopyOfAClassOfOneInAThousandIsFound() {
    int[] all = IntStream.range(0, 20_000).toArray();
    IntToDoubleFunction fraud = i -> i % 1000 == 7 ? 1 : 0;
    ItemSet items = ItemSet.range(all.length).withColumn("labels", table(all.length, fraud));
    Map<FeatureKey, Feature> inputs =
        Map.of(FeatureKey.node("feat"), Feature.of(table(all.length, i -> i % 7, fraud)));

    assertThatThrownBy(
            () ->
                TrainingChecks.check(
                    items, Sight.OWN, CscGraph.of(Graph.of(all.length, all, all)), inputs))
        .hasMessageContaining(REFUSAL);
  }

  @Test
  void aGoodPredictorIsNoCopy() {
    assertThatCode(
            () ->
                check(
                    nodes(i -> prices[i]),
                    i -> prices[i] + 20 * noise[i],
                    i -> prices[i] > 450 ? 1 : 0,
                    _ -> 7,
                    _ -> Double.NaN))
        .doesNotThrowAnyException();
  }

  @Test
  void aOneHotCodeOfTheNodesIsNoneOfTheirQuantities() {
    IntToDoubleFunction[] identity =
        IntStream.range(0, NODES)
            .<IntToDoubleFunction>mapToObj(node -> i -> i == node ? 1 : 0)
            .toArray(IntToDoubleFunction[]::new);
    assertThatCode(() -> check(nodes(i -> prices[i]), identity)).doesNotThrowAnyException();
  }

  @Test
  void aNumberingOfNodesThatAreSortedByClassIsNoLabel() {
    assertThatCode(() -> check(nodes(i -> i < 100 ? 0 : 1), i -> i)).doesNotThrowAnyException();
  }

  @Test
  void missingLabelsNeitherHideACopyNorMakeOne() {
    ItemSet gaps = nodes(i -> i % 3 == 0 ? Double.NaN : prices[i]);
    assertThatThrownBy(() -> check(gaps, i -> noise[i], i -> i % 3 == 0 ? 0 : prices[i]))
        .hasMessageContaining(REFUSAL);
    assertThatCode(() -> check(nodes(i -> i % 3 == 0 ? Double.NaN : 1), i -> i % 3 == 0 ? 0 : 1))
        .doesNotThrowAnyException();
    assertThatCode(() -> check(nodes(_ -> Double.NaN), i -> noise[i])).doesNotThrowAnyException();
  }

  @Test
  void theNumbersOfGraphsAreNotTakenForNodes() {
    // 150 graphs of two nodes, and then 250 of none.
    int[] ranges = IntStream.range(0, 800).map(i -> Math.min(NODES, i + i % 2)).toArray();
    ItemSet graphs =
        ItemSet.range(400)
            .withColumn("nodes", Tensor.of(ranges).reshape(400, 2))
            .withColumn("labels", table(400, i -> prices[i % NODES]));
    assertThatCode(() -> check(graphs, i -> noise[i], i -> prices[i])).doesNotThrowAnyException();
    assertThatThrownBy(() -> check(graphs, i -> noise[i], i -> prices[i >> 1]))
        .hasMessageContaining(REFUSAL);
  }

  @Test
  void aModelOfYourOwnGetsTheChecksAndALoneColumnIsFoundOnTwoHundredNodes() {
    int[] all = IntStream.range(0, 200).toArray();
    ItemSet train = ItemSet.range(200).withColumn("labels", table(200, i -> i < 10 ? 1 : 0));
    ItemsOnGraph items = new ItemsOnGraph(train, Graph.of(200, all, all));
    Function<IntToDoubleFunction, Map<FeatureKey, Feature>> input =
        column -> Map.of(FeatureKey.node("feat"), Feature.of(table(200, column)));

    assertThatCode(() -> items.requireFairTraining(train, input.apply(i -> noise[i])))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> items.requireFairTraining(train, input.apply(i -> i < 10 ? 3 : 7)))
        .hasMessageContaining("column 1 of the node feature \"feat\" is the label");
  }
}
