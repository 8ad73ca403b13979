package io.graphflux.internal.visibility;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import io.graphflux.sampling.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task's three sets, made fit to train and score on. An item that several list stays only in the
 * last of them.
 */
public final class TaskSets {
  public static final int SPLITS = 3;

  private static final List<String> NAMES = List.of("training", "validation", "test");

  private final TaskData data;
  private final CscGraph graph;

  public TaskSets(TaskData data, CscGraph graph) {
    this.data = data;
    this.graph = graph;
  }

  public TaskData data() {
    return data;
  }

  public boolean isLink() {
    return data.link();
  }

  /** Refuses work that would take the numbers of graphs for node ids. */
  void requireNodesOrLinks() {
    if (data.graphLevel()) {
      throw Checks.refuse(
          "the task \"%s\" is about whole graphs, so its seeds are no nodes; choose another task, or batch its graphs in Java with Stages.wholeGraphs",
          data.name());
    }
  }

  /** The training, validation or test set. */
  public ItemSet set(int split) {
    return graph.derived(List.of(this, split), ItemSet.class, () -> build(split));
  }

  /** What had to be left out of the sets, or is hidden from the graph. */
  public List<String> warnings() {
    try {
      return warnings(time());
    } catch (Refusal doubt) {
      return Stream.concat(Stream.of(doubt.getMessage()), warnings(null).stream()).toList();
    }
  }

  /** The same, for items under this bound. */
  public List<String> warnings(@Nullable Temporal time) {
    List<String> warnings = new ArrayList<>();
    HeldOutLinks leaks = new HeldOutLinks(this, Times.of(graph, time));
    for (Listed items : listed(0, SPLITS)) {
      long count = items.seeds().rows();
      String of =
          " of "
              + count
              + " "
              + NAMES.get(items.split())
              + (isLink() ? " links" : data.graphLevel() ? " graphs" : " nodes");
      of += Checks.ofType(items.type()) + " are ";
      long dropped = count - set(items.split()).size(items.type());
      if (dropped > 0) {
        warnings.add(dropped + of + "also in a later set, and are used only there");
      }
      long hidden = isLink() && items.split() > 0 ? leaks.countIn(items) : 0;
      if (hidden > 0) {
        warnings.add(
            hidden + of + "in the graph, as given or reversed, and are hidden from this task");
      }
    }
    return warnings.stream().map(text -> "task \"" + data.name() + "\": " + text).toList();
  }

  /** The links that the sets {@code from} up to {@code to} list as true, also in a mirror. */
  public Links known(@Nullable String time, int from, int to) {
    return graph.derived(
        Arrays.asList(this, time, from, to),
        Links.class,
        () -> Links.of(listed(from, to), false, this::mirrors, time));
  }

  List<Listed> listed(int from, int to) {
    List<Listed> all = new ArrayList<>();
    for (int next = from; next < to; next++) {
      int split = next;
      data.splits()
          .get(split)
          .get()
          .forEach((type, own) -> all.add(new Listed(split, type, own, data.regression())));
    }
    return all;
  }

  /** The bound that the sets obey unless told otherwise. It is a refusal if that is in doubt. */
  @Nullable Temporal time() {
    if (data.graphLevel()) {
      return null;
    }
    Supplier<Optional<?>> find = () -> Optional.ofNullable(TimeNames.ofTask(this, graph));
    return (Temporal) graph.derived(this, Optional.class, find::get).orElse(null);
  }

  /** The columns that may be times, {@code timestamp} first. */
  List<String> timeColumns() {
    return listed(0, SPLITS).stream()
        .flatMap(set -> TimeNames.ofItems(set.columns(), graph))
        .distinct()
        .sorted(Comparator.comparing(name -> !name.equals("timestamp")))
        .toList();
  }

  private ItemSet build(int split) {
    List<Listed> own = listed(split, split + 1);
    String time = timeColumns().isEmpty() ? null : String.join(",", timeColumns());
    // Validation may share negatives with the test set, but training may not.
    boolean negativesToo =
        split == 0 && own.stream().anyMatch(set -> set.columns().containsKey("labels"));
    Links later = Links.of(listed(split + 1, SPLITS), negativesToo, this::mirrors, time);
    ItemSet.Builder items = ItemSet.builder();
    own.forEach(set -> items.add(set.type(), columns(set, later.absent(set, time))));
    Sight.Role role = split == 0 ? Sight.Role.TRAINING : Sight.Role.HELD_OUT;
    return (own.isEmpty() ? ItemSet.of() : items.build())
        .with(new Visibility(new Sight(this, role, null, false), null, false));
  }

  private List<String> mirrors(String type) {
    return isLink() ? Mirrors.of(graph, type) : List.of();
  }

  private Map<String, Tensor> columns(Listed set, int[] kept) {
    Map<String, Tensor> columns = new HashMap<>(set.columns());
    Tensor labels = columns.get("labels");
    boolean described = data.regression() || data.classCount() > 2 || !data.classNames().isEmpty();
    // Labels would tell sampleNegatives that the links have their own negatives.
    if (isLink()
        && !described
        && labels != null
        && set.rows().allMatch(row -> labels.getFloat(row, 0) == 1)) {
      columns.remove("labels");
    }
    if (kept.length < set.seeds().rows()) {
      columns.replaceAll((_, column) -> select(column, Tensor.of(kept)));
    }
    return columns;
  }

  private Tensor select(Tensor column, Tensor rows) {
    Tensor out =
        graph.lease().allocateTable(Device.cpu(), column.dataType(), rows.rows(), column.columns());
    RowKernels.on(Device.cpu()).gather(column, rows, out);
    return out;
  }
}
