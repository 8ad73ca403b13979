package io.graphflux.training;

import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.items.ItemSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a model predicts for each seed, which decides its loss. */
public sealed interface Objective {
  /** The objective that suits a data set's task. */
  static Objective of(Task task) {
    if (!task.isLink()) {
      return task.isGraphLevel() ? new Graphs(ofLabels(task)) : ofLabels(task);
    }
    if (task.isRegression()) {
      return new LinkQuantity();
    }
    Stream.of(task.train(), task.validation(), task.test())
        .forEach(items -> requireYesOrNo(task, items));
    return new Links();
  }

  /** The numbers that a model gives for each seed. */
  default int count() {
    return 1;
  }

  /** This objective, or for {@link Graphs}, what is predicted of each. */
  default Objective each() {
    return this;
  }

  /** Whether the seeds are pairs of nodes. */
  default boolean isForLinks() {
    return this instanceof Links || this instanceof LinkQuantity;
  }

  /** Whether the labels are quantities. */
  default boolean isRegression() {
    return each() instanceof Quantities || this instanceof LinkQuantity;
  }

  /** A row of predictions as probabilities, or as it is if it holds quantities. */
  default float[] scores(float[] row) {
    float[] scores = row.clone();
    double top = IntStream.range(0, row.length).mapToDouble(i -> row[i]).max().orElse(0);
    double total =
        IntStream.range(0, row.length).mapToDouble(i -> StrictMath.exp(row[i] - top)).sum();
    for (int i = 0; i < row.length && !isRegression(); i++) {
      scores[i] =
          (float)
              (each() instanceof Classes
                  ? StrictMath.exp(row[i] - top) / total
                  : 1 / (1 + StrictMath.exp(-row[i])));
    }
    return scores;
  }

  private static Objective ofLabels(Task task) {
    if (task.isRegression()) {
      ItemSet train = task.train();
      return new Quantities(
          train.types().stream()
              .mapToInt(type -> train.column(type, "labels").columns())
              .max()
              .orElse(1));
    }
    if (task.classCount() == 0) {
      throw Checks.refuse(
          "the task \"%s\" has nothing to predict; give its items labels, or choose another task",
          task.name());
    }
    return task.isMultilabel() ? new Labels(task.classCount()) : new Classes(task.classCount());
  }

  private static void requireYesOrNo(Task task, ItemSet items) {
    for (String type : items.types()) {
      Tensor labels = items.columns(type).get("labels");
      for (long row = 0; labels != null && row < labels.rows(); row++) {
        float label = labels.getFloat(row, 0);
        if (label != 0 && label != 1) {
          throw Checks.refuse(
              "the task \"%s\" has a link with the label %s; label links 1 or 0, or to predict a quantity, give the task regression: true in place of num_classes, as import --label-kind quantity does",
              task.name(), label);
        }
      }
    }
  }

  /** One class of {@code count} for a node, by cross-entropy. A negative label means unknown. */
  record Classes(int count) implements Objective {
    public Classes {
      Checks.atLeast("Objective", "the number of classes", count, 1);
    }
  }

  /**
   * Any of {@code count} labels for a node, given as zeros and ones, by binary cross-entropy. A
   * label is predicted if its logit is positive.
   */
  record Labels(int count) implements Objective {
    public Labels {
      Checks.atLeast("Objective", "the number of labels", count, 1);
    }
  }

  /** {@code count} quantities for a node, in any unit, by squared error. NaN means unknown. */
  record Quantities(int count) implements Objective {
    public Quantities {
      Checks.atLeast("Objective", "the number of quantities", count, 1);
    }
  }

  /** Whether a pair of nodes is a link, given as 1 or 0, by binary cross-entropy. */
  record Links() implements Objective {}

  /** A quantity for a link, such as a rating, by squared error. */
  record LinkQuantity() implements Objective {}

  /** Classes, labels or quantities of whole graphs. Among labels, NaN means unknown. */
  record Graphs(Objective each) implements Objective {
    public Graphs {
      if (each.isForLinks() || each instanceof Graphs) {
        throw Checks.refuse(
            "Objective: a graph cannot have %s; give Classes, Labels or Quantities", each);
      }
    }

    @Override
    public int count() {
      return each.count();
    }
  }
}
