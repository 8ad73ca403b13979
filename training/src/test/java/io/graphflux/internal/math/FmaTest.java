package io.graphflux.internal.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FmaTest {
  private static final int WIDTH = 37;
  private static final float[] SPECIAL = {
    0, -0f, 1, -1, Float.MIN_VALUE, Float.MAX_VALUE, Float.NaN, Float.NEGATIVE_INFINITY
  };

  /** The last two have a subnormal result, and one at the edge of overflow. */
  @ParameterizedTest
  @CsvSource({
    "0x1.000002p-12, 0x1.fffffcp-13, 0x1.000002p0",
    "-0x1.000002p-12, 0x1.fffffcp-13, 0x1.000002p0",
    "0x1.001p0, 0x1.001p0, 0x1p-80",
    "0x1.000002p-75, 0x1.fffffcp-76, 0x0.400002p-126",
    "0x1.000002p52, 0x1.fffffcp50, 0x1.fffffep127"
  })
  void sumsThatRoundingTwiceGetsWrongAreRight(float a, float b, float c) {
    assertThat((float) ((double) a * b + c)).isNotEqualTo(Math.fma(a, b, c));
    for (int place = 0; place < WIDTH; place++) {
      float[] row = new float[WIDTH];
      float[] sums = new float[WIDTH];
      row[place] = b;
      sums[place] = c;
      Fma.addRow(a, row, 0, sums, 0, WIDTH);
      assertThat(sums[place]).isEqualTo(Math.fma(a, b, c));
    }
  }

  @Test
  void rowsOfAnyNumbersHaveTheBitsOfTheInstruction() {
    Random random = new Random(1);
    float[] row = new float[WIDTH + 2];
    float[] sums = new float[WIDTH + 1];
    for (int round = 0; round < 20_000; round++) {
      float factor = any(random);
      for (int i = 0; i < WIDTH; i++) {
        row[i + 2] = any(random);
        sums[i + 1] = any(random);
      }
      float[] expected = sums.clone();
      for (int i = 0; i < WIDTH; i++) {
        expected[i + 1] = Math.fma(factor, row[i + 2], sums[i + 1]);
      }
      Fma.addRow(factor, row, 2, sums, 1, WIDTH);
      assertThat(Arrays.mismatch(sums, expected)).as("round %d", round).isEqualTo(-1);
    }
  }

  /** Few bits make sums that lie halfway. */
  private static float any(Random random) {
    return switch (random.nextInt(8)) {
      case 0 -> SPECIAL[random.nextInt(SPECIAL.length)];
      case 1 -> Float.intBitsToFloat(random.nextInt());
      case 2, 3 -> Math.scalb((float) random.nextInt(-8192, 8192), random.nextInt(-90, 10));
      default -> (float) random.nextGaussian();
    };
  }
}
