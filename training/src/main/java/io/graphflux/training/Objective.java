package io.graphflux.training;

import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.items.ItemSet;
import java.util.stream.Stream;

/** What a model predicts for each seed, which decides its loss. */
public sealed interface Objective {
  /** The objective that suits a data set's task. */
  static Objective of(Task task) {
    if (task.isLink()) {
      Stream.of(task.train(), task.validation(), task.test())
          .forEach(items -> requireYesOrNo(task, items));
      return new Links();
    }
    if (task.classCount() == 0) {
      throw Checks.refuse(
          "the task \"%s\" has no classes to predict; give its nodes class labels, or choose"
              + " another task",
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
              "the task \"%s\" has a link with the label %s, and a model predicts only whether a link exists; label links 1 or 0, or list only those that exist, without labels",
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

  /** Whether a pair of nodes is a link, given as 1 or 0, by binary cross-entropy. */
  record Links() implements Objective {}
}
