package io.graphflux.internal.math;

import static io.graphflux.internal.math.Matrices.random;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.kernels.DenseLayer.Sums;
import io.graphflux.internal.kernels.DenseLayer.Term;
import io.graphflux.internal.kernels.DenseLayer.TermSums;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Sum;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FusedLayerTest {
  private static final int ROWS = 2301;

  private final MathKernels math = MathKernels.on(Device.cpu());

  static Stream<DenseLayer> layers() {
    return Stream.of(
        layer(100, Activation.GELU, Dropout.of(0.5, 3), 101, 37),
        layer(256, Activation.RELU, Dropout.NONE, 256),
        layer(1, Activation.ELU, Dropout.NONE, 1, 2, 3),
        new DenseLayer(
            List.of(new Term(random(ROWS, 9, 1), random(9, 47, 2))),
            null,
            Activation.IDENTITY,
            Dropout.NONE));
  }

  private static DenseLayer layer(
      int columns, Activation activation, Dropout dropout, int... widths) {
    return new DenseLayer(
        Arrays.stream(widths)
            .mapToObj(width -> new Term(random(ROWS, width, width), random(width, columns, -width)))
            .toList(),
        random(1, columns, 5),
        activation,
        dropout);
  }

  @ParameterizedTest
  @MethodSource("layers")
  void theResultHasTheBitsOfThePlainForm(DenseLayer layer) {
    Tensor expected = random(ROWS, layer.columns(), 6);
    Tensor expectedSlope = slopeOf(layer, 7);
    Tensor out = random(ROWS, layer.columns(), 8);
    Tensor slope = slopeOf(layer, 9);
    layer.forward(math, expected, expectedSlope);
    math.dense(layer, out, slope);

    assertThat(FusedLayer.suits(layer)).isTrue();
    assertThat(out.toFloatArray()).isEqualTo(expected.toFloatArray());
    if (slope != null) {
      assertThat(slope.toFloatArray()).isEqualTo(expectedSlope.toFloatArray());
    }
  }

  @ParameterizedTest
  @MethodSource("layers")
  void gradientsAreThoseOfThePlainFormOverEachPartAddedInOrder(DenseLayer layer) {
    for (Write write : Write.values()) {
      Sums expected = sums(layer, write);
      plainByParts(layer, expected);
      for (int threads : new int[] {1, 8}) {
        Sums sums = sums(layer, write);
        try (TensorLease lease = new TensorLease()) {
          Parallel.withThreads(
              threads,
              () -> {
                math.denseGradients(
                    layer, random(ROWS, layer.columns(), 10), slopeOf(layer, 11), sums, lease);
                return sums;
              });
        }
        assertThat(values(sums)).isDeepEqualTo(values(expected));
      }
    }
  }

  @Test
  void sparseWideAndShortLayersAreLeftToThePlainForm() {
    for (Tensor input :
        List.of(random(ROWS, 100, 0.1, 1), random(ROWS, 257, 1), random(100, 100, 1))) {
      List<Term> terms = List.of(new Term(input, random(input.columns(), 64, 2)));
      assertThat(FusedLayer.suits(new DenseLayer(terms, null, Activation.GELU, Dropout.NONE)))
          .isFalse();
    }
  }

  private void plainByParts(DenseLayer layer, Sums sums) {
    Tensor gradient = random(ROWS, layer.columns(), 10);
    Tensor slope = slopeOf(layer, 11);
    int parts = FusedGradients.partsOf(ROWS);
    for (int part = 0; part < parts; part++) {
      int first = ROWS * part / parts;
      int count = ROWS * (part + 1) / parts - first;
      Sums own = sums(layer, Write.REPLACE);
      List<Term> terms = new ArrayList<>();
      List<TermSums> targets = new ArrayList<>();
      for (int i = 0; i < layer.terms().size(); i++) {
        Term term = layer.terms().get(i);
        Sum input = sums.terms().get(i).input();
        terms.add(new Term(term.input().slice(first, count), term.weights()));
        targets.add(
            new TermSums(
                input == null ? null : new Sum(input.tensor().slice(first, count), input.write()),
                own.terms().get(i).weights()));
      }
      new DenseLayer(terms, layer.bias(), layer.activation(), layer.dropout())
          .backward(
              math,
              gradient.slice(first, count),
              slope == null ? null : slope.slice(first, count),
              new Sums(targets, own.bias()));
      for (int i = 0; i < terms.size(); i++) {
        add(own.terms().get(i).weights(), sums.terms().get(i).weights(), part);
      }
      if (own.bias() != null) {
        add(own.bias(), sums.bias(), part);
      }
    }
  }

  private void add(Sum own, Sum total, int part) {
    math.scale(1, own.tensor(), total.tensor(), part == 0 ? total.write() : Write.ADD);
  }

  /** The second input is a constant. */
  private static Sums sums(DenseLayer layer, Write write) {
    List<TermSums> terms = new ArrayList<>();
    for (Term term : layer.terms()) {
      int width = term.input().columns();
      terms.add(
          new TermSums(
              terms.size() == 1 ? null : new Sum(random(ROWS, width, 12), write),
              new Sum(random(width, layer.columns(), 13), write)));
    }
    return new Sums(
        terms, layer.bias() == null ? null : new Sum(random(1, layer.columns(), 14), write));
  }

  private static float[][] values(Sums sums) {
    return Stream.concat(
            sums.terms().stream().flatMap(term -> Stream.of(term.input(), term.weights())),
            Stream.of(sums.bias()))
        .filter(Objects::nonNull)
        .map(sum -> sum.tensor().toFloatArray())
        .toArray(float[][]::new);
  }

  private static Tensor slopeOf(DenseLayer layer, long seed) {
    return layer.bends() ? random(ROWS, layer.columns(), seed) : null;
  }
}
