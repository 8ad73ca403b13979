package io.graphflux.dataset;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Elements;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;

/** Checks the labels of all of a task's sets against each other, and learns what they are. */
final class Labels {
  private static final String ERRORS =
      "(?i)r?msl?e|map?e|r2(_score)?|(root_)?mean_(squared|absolute)_error";

  /** Fewer different numbers are class ids, however far apart, as is a stray one among them. */
  private static final int FEW = 20;

  private static final int MOST_COUNTED = 1 << 24;

  private final TaskSpec task;
  private final boolean declared;
  private final BitSet used = new BitSet();
  private long width = -1;
  private boolean classes;
  private boolean signs;
  private double largest = -1;

  Labels(TaskSpec task) {
    this.task = task;
    declared = task.multilabel() || task.classCount() > 0;
    classes = declared || !(task.regression() || task.metric().matches(ERRORS));
    signs = classes;
  }

  void check(Object file, Tensor labels) {
    if (labels.rows() == 0) {
      return;
    }
    if (width >= 0 && labels.columns() != width) {
      throw Checks.refuse(
          "%s has %d labels a row but other sets of the task \"%s\" have %d; give all the same",
          file, labels.columns(), task.name(), width);
    }
    width = labels.columns();
    boolean perClass = task.multilabel() || width != 1;
    if (width == 0 || (perClass && task.classCount() > 0 && width != task.classCount())) {
      throw Checks.refuse(
          "%s has %d labels a row but num_classes is %d; give one class id a row, or one 0 or 1 for each class",
          file, width, task.classCount());
    }
    int bound = perClass ? 2 : task.classCount() > 0 ? task.classCount() : Integer.MAX_VALUE;
    Extent extent = Extent.of(labels);
    largest = Math.max(largest, extent.greatest());
    if (extent.isBelow(declared ? bound : 2)) {
      return;
    }
    MemorySegment values = labels.segment();
    DataType type = labels.dataType();
    for (long i = 0, count = labels.rows() * width; i < count; i++) {
      double value = Elements.getDouble(values, type, i);
      if (Double.isNaN(value) && (task.graphLevel() || task.regression()) && width > 1) {
        continue; // One of several labels is missing.
      }
      signs &= value == 0 || Math.abs(value) == 1;
      if (value >= 0 && value < bound && value == Math.rint(value)) {
        used.set((int) Math.min(value, MOST_COUNTED));
      } else {
        if (declared || !Double.isFinite(value)) {
          throw Checks.refuse(
              "%s: row %d has the label %s, %s; correct the label or num_classes, and leave unlabelled items out of the set",
              file,
              i / width,
              type.isFloat() ? value : String.valueOf((long) value),
              declared
                  ? "outside the range " + Checks.range(bound)
                  : "which is not a finite number");
        }
        classes = false;
      }
    }
  }

  boolean isMultilabel() {
    return task.multilabel() || (width > 1 && classes);
  }

  /** Whether nothing says that the labels are classes, and class ids would be mostly unused. */
  boolean areScattered() {
    return classes
        && !declared
        && task.metric().isEmpty()
        && used.cardinality() >= FEW
        && 2L * used.cardinality() <= largest;
  }

  /** A link's -1 may mark a negative or a foe, so it takes more than that to make a quantity. */
  boolean areQuantities(boolean link) {
    return width > 0 && !declared && (link ? !signs : !classes || areScattered());
  }

  /** Whether every label seen is 0 or 1. */
  boolean isBinary() {
    return classes && largest <= 1;
  }

  /** The declared count, else what the labels imply, or 0 if they are not classes. */
  int classCount() {
    if (task.classCount() > 0 || areQuantities(false) || width < 0) {
      return task.classCount();
    }
    return isMultilabel() ? (int) width : (int) largest + 1;
  }
}
