package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The losses, in double precision and with {@link StrictMath}, which no machine varies. */
final class CrossEntropy {
  /** The cost of an exponential, in the elements that {@link Parallel} counts. */
  private static final int EXP_COST = 16;

  private CrossEntropy() {}

  static void softmax(
      Matrix logits, Ids labels, float scale, MemorySegment losses, Matrix gradient) {
    int classes = logits.columns();
    for (int row = 0; row < logits.rows(); row++) {
      if (labels.get(row) >= classes) {
        throw Checks.refuse(
            "cross-entropy: the label %d is outside the range %s; give the model more classes, or correct the label",
            labels.get(row), Checks.range(classes));
      }
    }
    Parallel.forRanges(
        logits.rows(),
        (long) classes * EXP_COST,
        (from, to) -> {
          float[] values = Scratch.get().floats(0, classes);
          for (long row = from; row < to; row++) {
            long label = labels.get(row);
            float loss = 0;
            if (label < 0) {
              Arrays.fill(values, 0, classes, 0);
            } else {
              logits.read(logits.index(row, 0), values, 0, classes);
              loss = softmaxRow(values, classes, (int) label, scale);
            }
            losses.setAtIndex(JAVA_FLOAT, row, loss);
            gradient.write(gradient.index(row, 0), values, 0, classes);
          }
        });
  }

  static void sigmoid(
      Matrix logits,
      MemorySegment targets,
      float scale,
      MemorySegment losses,
      MemorySegment gradient) {
    for (long i = 0; i < logits.size(); i++) {
      float target = targets.getAtIndex(JAVA_FLOAT, i);
      if (!(target >= 0 && target <= 1)) {
        throw Checks.refuse(
            "binary cross-entropy: a label is %s; give 1 for yes and 0 for no, as this model predicts no quantities",
            target);
      }
    }
    Parallel.forRanges(
        logits.size(),
        2 * EXP_COST,
        (from, to) -> {
          for (long i = from; i < to; i++) {
            double x = logits.memory().getAtIndex(JAVA_FLOAT, i);
            double target = targets.getAtIndex(JAVA_FLOAT, i);
            double small = StrictMath.exp(-Math.abs(x));
            double probability = (x < 0 ? small : 1) / (1 + small);
            losses.setAtIndex(
                JAVA_FLOAT,
                i,
                (float) (scale * (Math.max(x, 0) - x * target + StrictMath.log1p(small))));
            gradient.setAtIndex(JAVA_FLOAT, i, (float) (scale * (probability - target)));
          }
        });
  }

  /** Turns a row of logits into its gradient, and returns its loss. */
  private static float softmaxRow(float[] values, int classes, int label, float scale) {
    float max = Float.NEGATIVE_INFINITY;
    for (int j = 0; j < classes; j++) {
      max = Math.max(max, values[j]);
    }
    double chosen = values[label] - max;
    double total = 0;
    for (int j = 0; j < classes; j++) {
      values[j] = (float) StrictMath.exp(values[j] - max);
      total += values[j];
    }
    for (int j = 0; j < classes; j++) {
      values[j] = (float) (scale * (values[j] / total - (j == label ? 1 : 0)));
    }
    return (float) (scale * (StrictMath.log(total) - chosen));
  }
}
