package io.graphflux.dataset;

import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.items.ItemSet;
import java.util.List;
import java.util.Optional;

/**
 * What is to be learnt on a data set: three sets of nodes, links or graphs, with their labels.
 *
 * <p>Seeds are int32. Class ids are int32 or int64; all other labels are float32. A set is loaded
 * on first use, by any thread, and is valid until its data set closes. One that the data set does
 * not list is empty.
 *
 * <p>The sets share no item: one that is listed in several stays only in the last of them. Each has
 * the task's {@link ItemSet#visibility()}.
 */
public final class Task {
  private final TaskSets sets;

  Task(TaskSets sets) {
    this.sets = sets;
  }

  List<String> warnings() {
    return sets.warnings();
  }

  public String name() {
    return sets.data().name();
  }

  public ItemSet train() {
    return sets.set(0);
  }

  public ItemSet validation() {
    return sets.set(1);
  }

  public ItemSet test() {
    return sets.set(2);
  }

  /** {@code num_classes}, or for nodes what the labels imply; 0 if there are no classes. */
  public int classCount() {
    return sets.data().classCount();
  }

  /** {@code class_names}: what each class id stands for. It is empty if the task lists none. */
  public List<String> classNames() {
    return sets.data().classNames();
  }

  /** Whether a label is a row with a 0 or 1 for each class. */
  public boolean isMultilabel() {
    return sets.data().multilabel();
  }

  /**
   * Whether the labels are quantities, as float32 in one or several columns. Every link of such a
   * task exists, whatever its label.
   */
  public boolean isRegression() {
    return sets.data().regression();
  }

  /** Whether links have classes, and are not listed with negatives to rank them among. */
  public boolean classifiesLinks() {
    ItemSet links = train();
    return isLink()
        && !isRegression()
        && links.types().stream()
            .map(links::columns)
            .allMatch(columns -> columns.containsKey("labels") && !columns.containsKey("indexes"));
  }

  /** Whether the seeds are pairs of a source and a destination. */
  public boolean isLink() {
    return sets.isLink();
  }

  /**
   * Whether the items are whole graphs, which the data set's one graph holds side by side. A seed
   * is then a graph's number, and the int32 column {@code nodes} has its first node and one past
   * its last. Of a graph's several labels, a missing one is NaN.
   */
  public boolean isGraphLevel() {
    return sets.data().graphLevel();
  }

  /**
   * The task's {@code metric} key, such as {@code accuracy}, {@code micro_f1} or {@code roc_auc}.
   */
  public Optional<String> metric() {
    return Optional.of(sets.data().metric()).filter(metric -> !metric.isEmpty());
  }

  @Override
  public String toString() {
    return "Task[" + name() + "]";
  }
}
