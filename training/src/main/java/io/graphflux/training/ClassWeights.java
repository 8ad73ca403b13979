package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.items.ItemSet;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** Weights for {@link Model.Builder#classWeights}. */
public final class ClassWeights {
  private ClassWeights() {}

  /**
   * Makes every class that {@code items} have count alike in all, as scikit-learn's "balanced"
   * does. Of {@link Objective.Labels}, each label's ones then count as much as its zeros.
   */
  public static double[] balanced(Objective objective, ItemSet items) {
    long[] counts = counts(objective, items);
    long all = LongStream.of(counts).sum();
    long present = LongStream.of(counts).filter(count -> count > 0).count();
    double[] weights = new double[places(objective)];
    boolean labels = objective.each() instanceof Objective.Labels;
    Arrays.setAll(
        weights,
        i -> labels ? ratio(counts[2 * i], counts[2 * i + 1]) : ratio(all, present * counts[i]));
    return weights;
  }

  /** The items of each class; for labels, the zeros and then the ones of each. */
  static long[] counts(Objective objective, ItemSet items) {
    int columns = objective.each() instanceof Objective.Labels ? objective.count() : 1;
    int classes = objective.each() instanceof Objective.Labels ? 2 : places(objective);
    long[] counts = new long[columns * classes];
    for (String type : items.types()) {
      if (!items.columns(type).containsKey("labels")) {
        throw Checks.refuse(
            "class weights: the items%s have no labels to count; give the weights as numbers",
            Checks.ofType(type));
      }
      Tensor labels = items.column(type, "labels");
      for (long row = 0; row < labels.rows(); row++) {
        for (int column = 0; column < Math.min(columns, labels.columns()); column++) {
          float label = labels.getFloat(row, column);
          if (label >= 0 && label < classes) {
            counts[column * classes + (int) label]++;
          }
        }
      }
    }
    return counts;
  }

  static double[] checked(Objective objective, double[] weights) {
    if (weights.length != places(objective)
        || !DoubleStream.of(weights).allMatch(weight -> weight >= 0 && weight <= Float.MAX_VALUE)
        || DoubleStream.of(weights).sum() == 0) {
      throw Checks.refuse(
          "model: the class weights are %s; give %d finite numbers of 0 or more, not all 0",
          Io.excerpt(Arrays.toString(weights)), places(objective));
    }
    return weights.clone();
  }

  private static int places(Objective objective) {
    if (objective.isRegression()) {
      throw Checks.refuse(
          "model: quantities have no classes to weigh; leave out the class weights");
    }
    return objective.isForLinks() ? 2 : objective.count();
  }

  private static double ratio(long above, long below) {
    return above == 0 || below == 0 ? 1 : (double) above / below;
  }
}
