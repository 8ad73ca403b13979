package io.graphflux.training;

import io.graphflux.dataset.Task;
import io.graphflux.internal.Checks;
import io.graphflux.items.ItemSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * What a model predicts for each seed, which decides its loss. Immutable, safe on any thread, and
 * with nothing to close.
 */
public sealed interface Objective {
  /** The objective that suits a data set's task. */
  static Objective of(Task task) {
    if (task.isLink()) {
      return new Links();
    }
    if (task.classCount() == 0) {
      throw Checks.refuse(
          "the task \"%s\" has no classes to predict; give its nodes class labels, or choose"
              + " another task",
          task.name());
    }
    return task.isMultilabel()
        ? new Labels(task.classCount(), allHaveALabel(task.train()))
        : new Classes(task.classCount());
  }

  private static boolean allHaveALabel(ItemSet items) {
    return items.types().stream()
        .map(type -> items.column(type, "labels"))
        .allMatch(
            labels ->
                LongStream.range(0, labels.rows())
                    .allMatch(
                        row ->
                            IntStream.range(0, labels.columns())
                                .anyMatch(column -> labels.getFloat(row, column) > 0.5f)));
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
   *
   * @param atLeastOne every node has a label, so the likeliest one is always predicted too
   */
  record Labels(int count, boolean atLeastOne) implements Objective {
    /** Labels of which a node may have none. */
    public Labels(int count) {
      this(count, false);
    }

    public Labels {
      Checks.atLeast("Objective", "the number of labels", count, 1);
    }
  }

  /** Whether a pair of nodes is a link, given as 1 or 0, by binary cross-entropy. */
  record Links() implements Objective {}
}
