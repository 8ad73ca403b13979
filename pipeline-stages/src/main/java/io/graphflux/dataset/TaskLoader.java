package io.graphflux.dataset;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.Lazy;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.TaskData;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Checks and loads the tasks of a data set, from files or from memory. */
final class TaskLoader {
  private TaskLoader() {}

  /** Checks a task's columns now, and loads them into {@code lease} when they are asked for. */
  static TaskData open(
      Metadata.TaskEntry task,
      Map<String, Integer> counts,
      TensorLease lease,
      List<String> warnings) {
    TaskSpec spec = task.spec();
    List<List<SetColumns>> splits =
        task.splits().stream()
            .map(
                sets ->
                    sets.stream()
                        .map(set -> SetColumns.open(set, counts, spec.graphLevel()))
                        .toList())
            .toList();
    List<SetColumns> all = splits.stream().flatMap(List::stream).toList();
    boolean link = all.stream().anyMatch(SetColumns::link);
    if (link && !all.stream().allMatch(SetColumns::link)) {
      throw Checks.refuse(
          "the task \"%s\" has both nodes and links as seeds; make it two tasks", spec.name());
    }
    Labels labels = new Labels(spec);
    all.forEach(set -> set.check(labels));
    boolean regression =
        labels.areQuantities(link) && all.stream().noneMatch(SetColumns::hasNegatives);
    if (link && spec.classCount() == 0 && !regression && !labels.isBinary()) {
      warnings.add(
          "the links of the task \"%s\" have labels other than 0 and 1; write 0 for a negative, or give the task regression: true"
              .formatted(spec.name()));
    } else if (!link && labels.areScattered()) {
      warnings.add(
          "the labels of the task \"%s\" are scattered whole numbers, and are taken for quantities; give the task num_classes or regression: true"
              .formatted(spec.name()));
    }
    int classCount = link ? spec.classCount() : labels.classCount();
    if (!spec.classNames().isEmpty() && spec.classNames().size() != classCount) {
      throw Checks.refuse(
          "the task \"%s\" has %d class_names for %d classes; list one name per class",
          spec.name(), spec.classNames().size(), classCount);
    }
    boolean classIds = !labels.isMultilabel() && classCount > (link ? 2 : 0);
    List<Supplier<Map<String, Map<String, Tensor>>>> loaders = new ArrayList<>();
    for (List<SetColumns> sets : splits) {
      Map<String, SetColumns> byType = new LinkedHashMap<>();
      sets.forEach(set -> byType.put(set.type(), set));
      loaders.add(
          new Lazy<>(lease, () -> Ordered.mapValues(byType, set -> set.load(classIds, lease))));
    }
    return new TaskData(
        spec.name(),
        classCount,
        spec.classNames(),
        labels.isMultilabel(),
        regression,
        link,
        spec.graphLevel(),
        spec.metric(),
        loaders);
  }
}
