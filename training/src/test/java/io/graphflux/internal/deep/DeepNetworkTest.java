package io.graphflux.internal.deep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class DeepNetworkTest {
  private static final int NODES = 12;
  private static final int LAYERS = 3;

  /** Directed, with repeated edges and self-loops, and the last node isolated. */
  private static final int[] SOURCES = new SplittableRandom(1).ints(40, 0, NODES - 1).toArray();

  private static final int[] DESTINATIONS =
      new SplittableRandom(2).ints(40, 0, NODES - 1).toArray();
  private static final Graph GRAPH = Graph.of(NODES, SOURCES, DESTINATIONS);

  private final Parameters parameters = new Parameters(Device.cpu(), 5);
  private final Tensor features = Tensor.zeros(DataType.FLOAT32, NODES, 5);

  @BeforeEach
  void drawFeatures() {
    new Init(0, 1).fill(features, 3);
  }

  @AfterEach
  void closeParameters() {
    parameters.close();
  }

  private DeepNetwork network(String model, int layers) {
    Shape shape = new Shape(layers, 16, 3, 0.25, 0, 0);
    DeepNetwork network =
        switch (model) {
          case "gcn" -> new Gcn(parameters, 5, shape);
          case "gat" -> new Gat(parameters, 5, shape);
          case "appnp" -> new Appnp(parameters, 5, shape);
          default -> new Gcnii(parameters, 5, shape);
        };
    // Biases that start at zero would hide a missing one.
    parameters.weights().forEach((name, values) -> new Init(0, 0.6f).fill(values, name.hashCode()));
    return network;
  }

  private static SampledBatch sample(int layers, int fanout, int... seeds) {
    Fanouts fanouts = Fanouts.fromSeeds(IntStream.range(0, layers).map(_ -> fanout).toArray());
    return Items.of(ItemSet.of(seeds))
        .epoch(0)
        .transform(Stages.sampleNeighbors(GRAPH, fanouts))
        .blockLast();
  }

  private Value forward(Tape tape, DeepNetwork network, SampledBatch batch) {
    Value inputs = tape.constant(RowKernels.select(features, batch.inputNodes(), tape.lease()));
    return network.forward(tape, ((Layered) batch).asFetched(), Map.of("", inputs), false).get("");
  }

  @ParameterizedTest
  @CsvSource({"gcn,1", "gcn,3", "gat,1", "gat,3", "appnp,1", "appnp,3", "gcnii,1", "gcnii,3"})
  void fullBlocksGiveThePapersFormula(String model, int layers) {
    DeepNetwork network = network(model, layers);
    int[] seeds = {7, 11, 2, 7};
    double[][] expected =
        DenseReference.of(NODES, SOURCES, DESTINATIONS, parameters.weights())
            .run(model, layers, features);
    try (SampledBatch batch = sample(layers, -1, seeds);
        Tape tape = Tape.inference(Device.cpu())) {
      Tensor out = forward(tape, network, batch).tensor();
      for (int i = 0; i < seeds.length * 3; i++) {
        assertThat((double) out.getFloat(i / 3, i % 3))
            .isCloseTo(expected[seeds[i / 3]][i % 3], within(1e-5));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gcn", "gat", "appnp", "gcnii"})
  void gradientsOnSampledBlocksMatchDifferences(String model) {
    DeepNetwork network = network(model, LAYERS);
    try (SampledBatch batch = sample(LAYERS, 2, 0, 4, 9, 11)) {
      checkGradients(tape -> forward(tape, network, batch));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gcn", "gat", "appnp", "gcnii"})
  void gradientsWithAHaloAndSparseFeaturesMatchDifferences(String model) {
    DeepNetwork network = network(model, LAYERS);
    try (SampledBatch batch = sample(1, -1, 0, 4, 9, 5)) {
      long rows = batch.inputNodeCount();
      Input input =
          new Input.Sparse(
              Tensor.of(new SplittableRandom(4).ints(rows * 5, 0, 5).toArray()).reshape(rows, 5),
              features.slice(0, rows));
      Tensor halo = Tensor.zeros(DataType.FLOAT32, rows - 4, network.width());
      new Init(0, 1).fill(halo, 9);
      checkGradients(
          tape ->
              network.run(
                  tape,
                  input,
                  Collections.nCopies(LAYERS, new Neighborhood(batch, 0, tape.lease())),
                  (_, _) -> halo));
    }
  }

  @Test
  void sampledEdgesStandInForThoseLeftOut() {
    Graph star = Graph.of(4, new int[] {1, 2, 3}, new int[] {0, 0, 0});
    try (SampledBatch batch =
            Items.of(ItemSet.of(0))
                .epoch(0)
                .transform(Stages.sampleNeighbors(star, Fanouts.fromSeeds(1)))
                .blockLast();
        TensorLease lease = new TensorLease()) {
      assertThat(new Neighborhood(batch, 0, lease).weights(1).toFloatArray())
          .containsExactly(1.5f, 0.25f);
    }
  }

  /** The weights of the edges into the first seed, its self-loop last. */
  private static float[] weights(Flux<SampledBatch> batches) {
    return Pipelines.first(
        batches,
        batch -> {
          Neighborhood edges = new Neighborhood(batch, 0, BaseBatch.of(batch).lease());
          return edges.weights(1).slice(0, edges.indptr().getLong(1, 0)).toFloatArray();
        });
  }

  @Test
  void aNodeWithASelfLoopGetsNoSecond() {
    Graph pair = Graph.of(2, new int[] {0, 1, 0, 1, 1}, new int[] {1, 0, 0, 1, 1});
    assertThat(weights(Pipelines.seeds(0).transform(Stages.inSubgraph(pair))))
        .containsExactly(0.5f, 0.5f);
  }

  @Test
  void degreesCountOnlyTheEdgesThatMayBeDrawn() {
    // Apart from 0 and 1 being joined, each has an edge from 2 that is late, and weighs nothing.
    Graph graph =
        Graph.builder()
            .nodes("", 3)
            .edges("", new int[] {0, 1, 2, 2}, new int[] {1, 0, 0, 1})
            .edgeAttribute("", "t", Tensor.of(1, 1, 9, 9))
            .edgeAttribute("", "w", Tensor.of(1, 1, 0, 0))
            .build();
    Fanouts all = Fanouts.fromSeeds(-1);
    Flux<SeedBatch> early = Items.of(ItemSet.of(0).withColumn("t", Tensor.of(5))).epoch(0);
    Flux<SeedBatch> excluded =
        Items.of(Pipelines.links("", 2, 0, 2, 1))
            .epoch(0)
            .transform(Stages.excludeSeedEdges(graph, ReverseEdges.none()));

    assertThat(
            List.of(
                early.transform(
                    Stages.sampleNeighbors(
                        graph, all, Sampler.uniform().temporal(Temporal.before("t")))),
                Pipelines.seeds(0)
                    .transform(
                        Stages.sampleNeighbors(graph, all, Sampler.uniform().weightedBy("w"))),
                excluded.transform(Stages.sampleNeighbors(graph, all))))
        .allSatisfy(batches -> assertThat(weights(batches)).containsExactly(0.5f, 0.5f));
  }

  @Test
  void headsMustShareTheHiddenWidth() {
    assertThatThrownBy(() -> new Gat(parameters, 5, new Shape(2, 12, 3, 0, 0, 0)))
        .hasMessageContaining("use a multiple of 8");
  }

  private void checkGradients(Function<Tape, Value> logits) {
    float step = 1e-3f;
    try (Tape tape = Tape.training(Device.cpu(), 8)) {
      double here = loss(tape, logits);
      tape.backward();
      for (Parameter parameter : parameters.all()) {
        Tensor values = parameter.values().reshape(parameter.values().bytes() / Float.BYTES, 1);
        float[] gradient = tape.of(parameter).gradient().toFloatArray();
        for (int i = 0; i < gradient.length; i += 1 + gradient.length / 12) {
          float old = values.getFloat(i, 0);
          double right = (lossWith(values, i, old + step, logits) - here) / step;
          double left = (here - lossWith(values, i, old - step, logits)) / step;
          values.setFloat(i, 0, old);
          // Next to a kink the gradient is that of one side.
          assertThat((double) gradient[i])
              .as("%s[%d]", parameter.name(), i)
              .isBetween(Math.min(left, right) - 1e-3, Math.max(left, right) + 1e-3);
        }
      }
    }
  }

  private static double lossWith(
      Tensor values, int index, float value, Function<Tape, Value> logits) {
    values.setFloat(index, 0, value);
    try (Tape tape = Tape.training(Device.cpu(), 8)) {
      return loss(tape, logits);
    }
  }

  private static double loss(Tape tape, Function<Tape, Value> logits) {
    Tensor total = Tensor.ofFloats(0);
    Value rows = logits.apply(tape);
    Losses.crossEntropy(tape, rows, Tensor.of(0, 2, 1, 2), 0.25f).addTo(tape, rows, total);
    return total.getFloat(0, 0);
  }
}
