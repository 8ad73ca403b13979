package io.graphflux.dataset;

import io.graphflux.errors.Checks;
import java.util.List;
import java.util.Set;

/**
 * What a new {@link Task} is about. Start with {@link #of}: whatever is not said is taken from its
 * seeds and labels, as when a folder is opened.
 *
 * @param classCount 0 if it is not given
 * @param metric empty if none is named
 */
public record TaskSpec(
    String name,
    boolean graphLevel,
    int classCount,
    List<String> classNames,
    boolean multilabel,
    boolean regression,
    String metric) {
  public TaskSpec {
    Checks.atLeast("TaskSpec", "the number of classes", classCount, 0);
    classNames = List.copyOf(classNames);
  }

  /** A task about nodes or, if its seeds have two columns, about links. */
  public static TaskSpec of(String name) {
    return new TaskSpec(name, false, 0, List.of(), false, false, "");
  }

  /** A task about whole graphs; see {@link Task#isGraphLevel}. */
  public static TaskSpec ofGraphs(String name) {
    return new TaskSpec(name, true, 0, List.of(), false, false, "");
  }

  /** Labels are class ids below {@code count}, or rows of as many zeros and ones. */
  public TaskSpec classes(int count) {
    return new TaskSpec(name, graphLevel, count, List.of(), multilabel, false, metric);
  }

  /** The same, with what each class stands for. */
  public TaskSpec classes(List<String> names) {
    if (Set.copyOf(names).size() < names.size()) {
      throw Checks.refuse("TaskSpec: the classes %s repeat a name; give each its own", names);
    }
    return new TaskSpec(name, graphLevel, names.size(), names, multilabel, false, metric);
  }

  /** Labels are quantities, even if they are whole numbers. */
  public TaskSpec quantities() {
    return new TaskSpec(name, graphLevel, 0, List.of(), false, true, metric);
  }

  /** The {@link Task#metric}. */
  public TaskSpec metric(String key) {
    return new TaskSpec(name, graphLevel, classCount, classNames, multilabel, regression, key);
  }
}
