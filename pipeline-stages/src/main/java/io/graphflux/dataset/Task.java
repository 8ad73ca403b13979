package io.graphflux.dataset;

import io.graphflux.device.Tensor;
import io.graphflux.internal.dataset.Lazy;
import io.graphflux.internal.dataset.TaskData;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is to be learnt on a data set: three sets of nodes or links, with their labels.
 *
 * <p>Seeds are int32. Class ids are int32 or int64; all other labels are float32. A set is loaded
 * on first use, by any thread, and is valid until its data set closes. One that the data set does
 * not list is empty. It is not closed itself.
 */
public final class Task {
  private final TaskData data;
  private final List<Lazy<ItemSet>> sets;

  Task(TaskData data, TensorLease lease) {
    this.data = data;
    this.sets =
        data.splits().stream().map(split -> new Lazy<>(lease, () -> items(split.get()))).toList();
  }

  public String name() {
    return data.name();
  }

  public ItemSet train() {
    return sets.get(0).get();
  }

  public ItemSet validation() {
    return sets.get(1).get();
  }

  public ItemSet test() {
    return sets.get(2).get();
  }

  /** {@code num_classes}, or for nodes what the labels imply; 0 if there are no classes. */
  public int classCount() {
    return data.classCount();
  }

  /** {@code class_names}: what each class id stands for. It is empty if the task lists none. */
  public List<String> classNames() {
    return data.classNames();
  }

  /** Whether a label is a row with a 0 or 1 for each class. */
  public boolean isMultilabel() {
    return data.multilabel();
  }

  /** Whether the seeds are pairs of a source and a destination. */
  public boolean isLink() {
    return data.link();
  }

  /**
   * The task's {@code metric} key, such as {@code accuracy}, {@code micro_f1} or {@code roc_auc}.
   */
  public Optional<String> metric() {
    return Optional.of(data.metric()).filter(metric -> !metric.isEmpty());
  }

  @Override
  public String toString() {
    return "Task[" + name() + "]";
  }

  private static ItemSet items(Map<String, Map<String, Tensor>> columnsByType) {
    if (columnsByType.isEmpty()) {
      return ItemSet.of();
    }
    var builder = ItemSet.builder();
    columnsByType.forEach(builder::add);
    return builder.build();
  }
}
