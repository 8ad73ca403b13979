package io.graphflux.internal.visibility;

import static io.graphflux.features.FeatureKey.Domain.NODE;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.dataset.TaskData;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.sampling.TemporalOptions;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task's three sets, made fit to train and score on. An item that several list stays only in the
 * last of them, and nodes that are split by time get their times.
 */
public final class TaskSets {
  public static final int SPLITS = 3;

  private static final List<String> NAMES = List.of("training", "validation", "test");

  private final TaskData data;
  private final CscGraph graph;

  TaskSets(TaskData data, CscGraph graph) {
    this.data = data;
    this.graph = graph;
  }

  public TaskData data() {
    return data;
  }

  boolean isLink() {
    return data.link();
  }

  /** The training, validation or test set. */
  public ItemSet set(int split) {
    return graph.derived(List.of(this, split), ItemSet.class, () -> build(split));
  }

  /** What had to be left out of the sets, or is hidden from the graph. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    HeldOutLinks leaks = new HeldOutLinks(this, Times.of(graph, sight().time()));
    for (Listed items : listed(0, SPLITS)) {
      String what =
          NAMES.get(items.split())
              + (data.link() ? " links" : " nodes")
              + Checks.ofType(items.type());
      String task = "task \"" + data.name() + "\": ";
      long dropped = items.seeds().rows() - set(items.split()).size(items.type());
      if (dropped > 0) {
        warnings.add(
            task
                + dropped
                + " of "
                + items.seeds().rows()
                + " "
                + what
                + " are also in a later set, and are used only there");
      }
      long hidden = data.link() && items.split() > 0 ? leaks.countIn(items) : 0;
      if (hidden > 0) {
        warnings.add(
            task
                + hidden
                + " of "
                + items.positives().count()
                + " positive "
                + what
                + " are in the graph, as given or reversed, and are hidden from this task");
      }
    }
    return warnings;
  }

  /** The links of a type that the sets {@code from} up to {@code to} list, also in a mirror. */
  public Links known(String type, int from, int to) {
    List<String> mirrors = Mirrors.of(graph, type);
    return graph.derived(
        List.of(this, type, from, to), Links.class, () -> links(type, mirrors, listed(from, to)));
  }

  static Links links(String type, List<String> mirrors, List<Listed> sets) {
    LongStream own =
        sets.stream().filter(set -> set.type().equals(type)).flatMapToLong(set -> set.links(false));
    LongStream reversed =
        sets.stream()
            .filter(set -> mirrors.contains(set.type()))
            .flatMapToLong(set -> set.links(true));
    return new Links(LongStream.concat(own, reversed).sorted().toArray());
  }

  List<Listed> listed(int from, int to) {
    List<Listed> all = new ArrayList<>();
    for (int split = from; split < to; split++) {
      for (Map.Entry<String, Map<String, Tensor>> set : data.splits().get(split).get().entrySet()) {
        all.add(
            new Listed(
                split, set.getKey(), set.getValue(), requireNonNull(set.getValue().get("seeds"))));
      }
    }
    return all;
  }

  private Sight sight() {
    return graph.derived(this, Sight.class, this::findSight);
  }

  private Sight findSight() {
    List<Listed> all = listed(0, SPLITS);
    Optional<String> time =
        Times.attributeFor(
                name -> all.stream().anyMatch(set -> set.columns().containsKey(name)), graph)
            .or(() -> Times.NAMES.stream().filter(this::isSplitBy).findFirst());
    return new Sight(this, Sight.Role.TRAINING, null, false).before(time);
  }

  /** Whether the nodes have this attribute, and by it a held-out set follows the training set. */
  private boolean isSplitBy(String name) {
    DoubleSummaryStatistics[] spans = new DoubleSummaryStatistics[SPLITS];
    Arrays.setAll(spans, _ -> new DoubleSummaryStatistics());
    for (Listed set : listed(0, SPLITS)) {
      if (data.link() || Times.keys(graph).noneMatch(FeatureKey.node(set.type(), name)::equals)) {
        return false;
      }
      Times times = Times.of(graph, (TemporalOptions) Temporal.before(name));
      Tensor own = requireNonNull(times.table(NODE, set.type()));
      for (int node : own.columns() == 1 ? set.seeds().toIntArray() : new int[0]) {
        spans[set.split()].accept(Elements.getDouble(own.segment(), own.dataType(), node));
      }
    }
    return Stream.of(spans)
        .skip(1)
        .anyMatch(
            later -> later.getMin() >= spans[0].getMax() && later.getMax() > spans[0].getMin());
  }

  private ItemSet build(int split) {
    Times times = Times.of(graph, sight().time());
    List<Listed> own = listed(split, split + 1);
    // Validation may share negatives with the test set, but training may not.
    boolean negativesToo =
        split == 0 && own.stream().anyMatch(set -> set.columns().containsKey("labels"));
    LongStream.Builder identities = LongStream.builder();
    for (Listed set : listed(split + 1, SPLITS)) {
      int[] rows = (negativesToo ? set.rows() : set.positives()).toArray();
      IntStream.of(rows).mapToLong(identity(set, set.type(), false, times)).forEach(identities);
      for (String mirror : data.link() ? Mirrors.of(graph, set.type()) : List.<String>of()) {
        IntStream.of(rows).mapToLong(identity(set, mirror, true, times)).forEach(identities);
      }
    }
    long[] later = identities.build().sorted().toArray();
    ItemSet.Builder items = ItemSet.builder();
    for (Listed set : own) {
      IntToLongFunction identity = identity(set, set.type(), false, times);
      int[] kept =
          set.rows()
              .filter(row -> Arrays.binarySearch(later, identity.applyAsLong(row)) < 0)
              .toArray();
      items.add(set.type(), columns(set, kept, times.table(NODE, set.type())));
    }
    Sight.Role role = split == 0 ? Sight.Role.TRAINING : Sight.Role.HELD_OUT;
    return (own.isEmpty() ? ItemSet.of() : items.build())
        .with(new Sight(this, role, sight().time(), false));
  }

  /** By row, a hash of what makes two items the same. At another time, an item is another. */
  private static IntToLongFunction identity(
      Listed set, String type, boolean reversed, Times times) {
    long positive = Hash.of(1, type);
    long negative = Hash.of(0, type);
    LongUnaryOperator time = times.ofItems(set);
    return row ->
        Hash.of(
            Hash.of(set.isPositive(row) ? positive : negative, set.key(row, reversed)),
            time.applyAsLong(row));
  }

  private Map<String, Tensor> columns(Listed set, int[] kept, @Nullable Tensor nodeTimes) {
    Map<String, Tensor> columns = new HashMap<>(set.columns());
    Tensor labels = columns.get("labels");
    // Labels would tell sampleNegatives that the links have their own negatives.
    if (data.link() && labels != null && set.rows().allMatch(row -> labels.getFloat(row, 0) == 1)) {
      columns.remove("labels");
    }
    if (!data.link() && nodeTimes != null && Times.NAMES.stream().noneMatch(columns::containsKey)) {
      columns.put("timestamp", select(nodeTimes, set.seeds()));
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
