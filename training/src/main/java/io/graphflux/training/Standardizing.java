package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.autograd.Affine;
import io.graphflux.internal.visibility.TrainingChecks;
import java.util.List;
import java.util.stream.IntStream;

/** What brings a feature's columns to a mean of 0 and a deviation of 1, by a sample of its rows. */
final class Standardizing {
  /** The end of the name of the weights that hold it. */
  static final String NAME = "]/standard";

  /**
   * A column with a larger root mean square, such as of years or prices, drowns the others. Smaller
   * ones of nodes stay as they are, so that embeddings keep their proportions, zeros stay zeros,
   * and codes such as atomic numbers stay apart.
   */
  static final double LARGE = 16;

  private static final int NUMBERS = 1 << 20;

  private Standardizing() {}

  static boolean hasLargeColumns(Feature feature) {
    Tensor rows = sample(feature);
    float[] values = rows.toFloatArray();
    double[] squares = new double[rows.columns()];
    for (int i = 0; i < values.length; i++) {
      squares[i % squares.length] += Float.isFinite(values[i]) ? (double) values[i] * values[i] : 0;
    }
    return IntStream.range(0, squares.length)
        .anyMatch(column -> squares[column] > LARGE * LARGE * (double) rows.rows());
  }

  /** The factors and shifts, for the columns whose root mean square is above {@code least}. */
  static float[] of(Feature feature, double least) {
    int width = feature.columns();
    float[] moments = Affine.moments(List.of(sample(feature)), width);
    float[] values = identity(width);
    for (int column = 0; column < width; column++) {
      if (StrictMath.hypot(moments[column], moments[width + column]) > least) {
        values[column] = 1 / moments[column];
        values[width + column] = -moments[width + column] / moments[column];
      }
    }
    return values;
  }

  static float[] identity(int width) {
    float[] values = new float[2 * width];
    IntStream.range(0, width).forEach(column -> values[column] = 1);
    return values;
  }

  private static Tensor sample(Feature feature) {
    int count = Math.max(1024, NUMBERS / Math.max(1, feature.columns()));
    return FeatureRows.read(feature, TrainingChecks.spreadOver(feature.rows(), count));
  }
}
