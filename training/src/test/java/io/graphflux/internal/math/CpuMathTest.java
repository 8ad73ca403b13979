package io.graphflux.internal.math;

import static io.graphflux.internal.math.Matrices.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Groups;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpuMathTest {
  private final MathKernels math = MathKernels.on(Device.cpu());

  @ParameterizedTest
  @CsvSource({
    "1,1,1,1",
    "7,5,3,1",
    "0,4,4,1",
    "5,0,70,1",
    "250,263,19,1",
    "13,20,271,1",
    "200,101,67,0.3",
    "9,800,130,0.02",
    "3,9,1600,0.2"
  })
  void productsAreOneChainOfFmasOnAnyThreads(int rows, int depth, int columns, double density) {
    for (Transpose transpose : Transpose.values()) {
      boolean leftTurned = transpose == Transpose.LEFT;
      boolean rightTurned = transpose == Transpose.RIGHT;
      Tensor left = leftTurned ? random(depth, rows, density, 1) : random(rows, depth, density, 1);
      Tensor right = rightTurned ? random(columns, depth, 2) : random(depth, columns, 2);
      float[] a = left.toFloatArray();
      float[] b = right.toFloatArray();
      for (Write write : Write.values()) {
        float[] expected =
            write == Write.ADD
                ? random(rows, columns, 3).toFloatArray()
                : new float[rows * columns];
        for (int at = 0; at < expected.length; at++) {
          int i = at / columns;
          int j = at % columns;
          for (int k = 0; k < depth; k++) {
            expected[at] =
                Math.fma(
                    a[leftTurned ? k * rows + i : i * depth + k],
                    b[rightTurned ? j * depth + k : k * columns + j],
                    expected[at]);
          }
        }
        for (int threads : new int[] {1, 8}) {
          Tensor out = random(rows, columns, 3);
          Parallel.withThreads(
              threads,
              () -> {
                math.matmul(left, right, transpose, out, write);
                return out;
              });
          assertThat(out.toFloatArray()).as("%s %s", transpose, write).isEqualTo(expected);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 8, 16, 17, 39, 64, 100, 131, 256, 1100})
  void rowSumsFollowTheEdgesInOrder(int columns) {
    int[] indptr = {0, 0, 3, 653};
    int[] indices = new SplittableRandom(1).ints(653, 0, 20).toArray();
    Tensor weights = random(653, 1, 2);
    Tensor x = random(20, columns, 3);
    Tensor out = random(3, columns, 4);
    float[] expected = out.toFloatArray();
    for (int at = 0; at < expected.length; at++) {
      for (int e = indptr[at / columns]; e < indptr[at / columns + 1]; e++) {
        expected[at] =
            Math.fma(weights.getFloat(e, 0), x.getFloat(indices[e], at % columns), expected[at]);
      }
    }
    math.sumRows(Tensor.of(indptr), Tensor.of(indices), weights, x, out, Write.ADD);
    assertThat(out.toFloatArray()).isEqualTo(expected);
  }

  @Test
  void groupingIsStable() {
    try (TensorLease lease = new TensorLease()) {
      Groups groups = math.group(Tensor.of(2, 0, 2, 3, 0), 5, lease);
      assertThat(groups.indptr().toIntArray()).containsExactly(0, 2, 2, 4, 5, 5);
      assertThat(groups.positions().toIntArray()).containsExactly(1, 4, 0, 2, 3);
    }
  }

  @Test
  void geluIsTheExactOneAndNotItsTanhApproximation() {
    Tensor x = Tensor.ofFloats(-30, -3, -1, 0, 0.5f, 2, 30);
    Tensor slope = random(7, 1, 0);
    math.activate(x, null, Activation.GELU, Dropout.NONE, x, slope);
    assertThat(x.toFloatArray())
        .containsExactly(
            new float[] {0, -0.004049694f, -0.15865526f, 0, 0.34573123f, 1.9544997f, 30},
            within(1e-6f));
    assertThat(slope.toFloatArray())
        .containsExactly(
            new float[] {0, -0.011945647f, -0.08331547f, 0.5f, 0.8674951f, 1.0852318f, 1},
            within(1e-6f));
  }

  @Test
  void vectorGeluHasTheBitsOfTheScalarOne() {
    float[] scalar = random(4096, 1, 5).toFloatArray();
    for (int i = 0; i < scalar.length; i++) {
      scalar[i] *= i % 13;
    }
    float[] vector = scalar.clone();
    float[][] slopes = new float[2][scalar.length];
    new ScalarFloatOps().gelu(scalar, slopes[0], scalar.length);
    VectorFloatOps.create().gelu(vector, slopes[1], vector.length);
    assertThat(vector).isEqualTo(scalar);
    assertThat(slopes[1]).isEqualTo(slopes[0]);
  }

  @Test
  void dropoutFollowsPositionAndDropsItsShare() {
    Dropout dropout = Dropout.of(0.75, Hash.key(9));
    Tensor x = random(400, 101, 0);
    math.fill(x, 1);
    math.activate(x, null, Activation.IDENTITY, dropout, x, null);
    float[] values = x.toFloatArray();
    assertThat(IntStream.range(0, values.length)).allMatch(i -> values[i] == dropout.factor(i));
    assertThat(IntStream.range(0, values.length).filter(i -> values[i] == 4).count())
        .isBetween(9800L, 10400L);
  }

  @Test
  void largeSumsCoverEveryRow() {
    Tensor x = random(70_001, 3, 0);
    math.fill(x, 2);
    Tensor sums = Tensor.ofFloats(1, 2, 3).reshape(1, 3);
    Tensor total = Tensor.ofFloats(1);
    math.columnSums(x, sums, Write.ADD);
    math.addSum(x, true, total);
    assertThat(sums.toFloatArray()).containsExactly(140_003, 140_004, 140_005);
    assertThat(total.toFloatArray()).containsExactly(840_013);
  }

  @Test
  void aLabelPastTheLastClassIsRefused() {
    assertThatThrownBy(
            () ->
                math.softmaxLoss(
                    random(1, 3, 0),
                    Tensor.ofLongs(4294967297L),
                    1,
                    random(1, 1, 0),
                    random(1, 3, 0)))
        .hasMessageContaining("the label 4294967297 is outside the range 0..2");
  }

  @Test
  void theVectorSumsHaveTheBitsOfThePlainOnes() {
    SplittableRandom random = new SplittableRandom(3);
    for (int columns = 1; columns < 200; columns++) {
      float[] rows = new float[9 * columns];
      for (int i = 0; i < rows.length; i++) {
        rows[i] = (float) random.nextGaussian();
      }
      float[] weights = Arrays.copyOf(rows, 100);
      RowSums.Terms terms =
          new RowSums.Terms(
              MemorySegment.ofArray(rows), 4L * columns, random.ints(100, 0, 9).toArray(), weights);
      float[] plain = Arrays.copyOf(rows, columns);
      float[] tuned = plain.clone();
      RowSums.addPlainly(terms, 2, 100, 0, columns, plain, 0);
      new RowSums(columns).add(terms, 2, 100, tuned, 0);
      assertThat(tuned).isEqualTo(plain);
    }
  }
}
