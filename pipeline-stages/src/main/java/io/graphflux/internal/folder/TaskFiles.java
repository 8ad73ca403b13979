package io.graphflux.internal.folder;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.TaskData;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads the tasks of a data set. */
public final class TaskFiles {
  private TaskFiles() {}

  /** Checks a task's files now, and loads them into {@code lease} when they are asked for. */
  public static TaskData open(
      Metadata.TaskEntry entry, Metadata metadata, TensorLease lease, List<String> warnings) {
    List<List<SetFiles>> splits =
        entry.splits().stream()
            .map(sets -> sets.stream().map(set -> SetFiles.open(set, metadata)).toList())
            .toList();
    List<SetFiles> all = splits.stream().flatMap(List::stream).toList();
    boolean link = all.stream().anyMatch(SetFiles::link);
    if (link && !all.stream().allMatch(SetFiles::link)) {
      throw Checks.refuse(
          "%s: the task \"%s\" has both nodes and links as seeds; make it two tasks",
          Metadata.FILE, entry.name());
    }
    Labels labels = new Labels(entry);
    all.forEach(set -> set.check(labels));
    if (link && entry.classCount() == 0 && !labels.isBinary()) {
      warnings.add("the links of the task \"" + entry.name() + "\" have labels other than 0 and 1");
    }
    int classCount = link ? entry.classCount() : labels.classCount();
    if (!entry.classNames().isEmpty() && entry.classNames().size() != classCount) {
      throw Checks.refuse(
          "%s: the task \"%s\" has %d class_names for %d classes; list one name per class",
          Metadata.FILE, entry.name(), entry.classNames().size(), classCount);
    }
    boolean classIds = !labels.isMultilabel() && classCount > (link ? 2 : 0);
    List<Supplier<Map<String, Map<String, Tensor>>>> loaders = new ArrayList<>();
    for (List<SetFiles> sets : splits) {
      Map<String, SetFiles> byType = new LinkedHashMap<>();
      sets.forEach(set -> byType.put(set.type(), set));
      loaders.add(
          new Lazy<>(lease, () -> Ordered.mapValues(byType, set -> set.load(classIds, lease))));
    }
    return new TaskData(
        entry.name(),
        classCount,
        entry.classNames(),
        labels.isMultilabel(),
        link,
        entry.metric(),
        loaders);
  }
}
