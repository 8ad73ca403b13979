package io.graphflux.internal.visibility;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Ordered;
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
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A task's three sets, made fit to train and score on. An item that several list stays only in the
 * last of them, and nodes that are split by time get their times.
 */
public final class TaskSets {
  public static final int SPLITS = 3;

  static final List<String> NAMES = List.of("training", "validation", "test");

  private record SetKey(TaskSets task, int split) {}

  private record TimeKey(TaskSets task) {}

  private record LinksKey(TaskSets task, String type, int from, int to) {}

  private final TaskData data;
  private final CscGraph graph;

  TaskSets(TaskData data, CscGraph graph) {
    this.data = data;
    this.graph = graph;
  }

  public TaskData data() {
    return data;
  }

  /** The training, validation or test set. */
  public ItemSet set(int split) {
    return graph.derived(new SetKey(this, split), ItemSet.class, () -> build(split));
  }

  /** What had to be left out of the sets, or is hidden from the graph. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    TemporalOptions time = sight().time();
    String name = time == null ? null : time.attribute();
    for (int split = 0; split < SPLITS; split++) {
      long listed =
          listed(split).values().stream().mapToLong(columns -> seeds(columns).rows()).sum();
      if (set(split).size() < listed) {
        warnings.add(
            String.format(
                Locale.ROOT,
                "%d of %d %s %s are also in the %s set, and are used only there",
                listed - set(split).size(),
                listed,
                NAMES.get(split),
                data.link() ? "links" : "nodes",
                split == 0 ? "validation or test" : "test"));
      }
      if (split > 0 && data.link()) {
        warnings.addAll(
            new HeldOutLinks(this, name == null ? graph : Times.complete(graph, name), name)
                .describe(split));
      }
    }
    return warnings.stream().map(text -> "task \"" + data.name() + "\": " + text).toList();
  }

  /** The links of a type that the sets {@code from} up to {@code to} list, also in a mirror. */
  public Links known(String type, int from, int to) {
    return graph.derived(
        new LinksKey(this, type, from, to),
        Links.class,
        () ->
            Links.of(
                LongStream.concat(
                    links(type, from, to),
                    Mirrors.of(graph, type).stream()
                        .flatMapToLong(mirror -> links(mirror, from, to))
                        .map(Links::reversed))));
  }

  /** As the files have it: the columns by item type, then by name. */
  Map<String, Map<String, Tensor>> listed(int split) {
    return data.splits().get(split).get();
  }

  LongStream links(String type, int from, int to) {
    return IntStream.range(from, data.link() ? to : from)
        .mapToObj(split -> listed(split).get(type))
        .filter(Objects::nonNull)
        .flatMapToLong(columns -> positives(columns).mapToLong(row -> key(columns, row)));
  }

  static Tensor seeds(Map<String, Tensor> columns) {
    return requireNonNull(columns.get("seeds"));
  }

  static IntStream positives(Map<String, Tensor> columns) {
    return rows(columns).filter(row -> isPositive(columns, row));
  }

  /** A node, or a link as {@link Links} keys it. */
  static long key(Map<String, Tensor> columns, int row) {
    Tensor seeds = seeds(columns);
    return Links.key(seeds.getLong(row, 0), seeds.columns() == 2 ? seeds.getLong(row, 1) : 0);
  }

  private static IntStream rows(Map<String, Tensor> columns) {
    return IntStream.range(0, (int) seeds(columns).rows());
  }

  private static boolean isPositive(Map<String, Tensor> columns, int row) {
    Tensor labels = columns.get("labels");
    return labels == null || seeds(columns).columns() == 1 || labels.getFloat(row, 0) != 0;
  }

  private Sight sight() {
    return graph.derived(
        new TimeKey(this),
        Sight.class,
        () -> {
          TemporalOptions time =
              Times.namedBy(
                  IntStream.range(0, SPLITS)
                      .boxed()
                      .flatMap(split -> listed(split).values().stream())
                      .toList(),
                  graph);
          for (String name : Times.NAMES) {
            time = time == null && isSplitBy(name) ? (TemporalOptions) Temporal.before(name) : time;
          }
          return new Sight(this, Sight.Role.TRAINING, time, false);
        });
  }

  /** Whether the nodes have this attribute, and by it a held-out set follows the training set. */
  private boolean isSplitBy(String name) {
    if (data.link()
        || !listed(0).keySet().stream()
            .allMatch(type -> Times.keys(graph).anyMatch(FeatureKey.node(type, name)::equals))) {
      return false;
    }
    DoubleSummaryStatistics training = ownTimes(0, name);
    return Stream.of(ownTimes(1, name), ownTimes(2, name))
        .anyMatch(
            later -> later.getMin() >= training.getMax() && later.getMax() > training.getMin());
  }

  private DoubleSummaryStatistics ownTimes(int split, String name) {
    DoubleSummaryStatistics all = new DoubleSummaryStatistics();
    listed(split)
        .forEach(
            (type, columns) -> {
              Tensor own =
                  Times.complete(graph, name).attributes().get(FeatureKey.node(type, name));
              if (own != null && own.columns() == 1) {
                rows(columns)
                    .forEach(
                        row ->
                            all.accept(
                                Elements.getDouble(
                                    own.segment(), own.dataType(), key(columns, row))));
              }
            });
    return all;
  }

  private ItemSet build(int split) {
    TemporalOptions time = sight().time();
    boolean labelled =
        listed(split).values().stream().anyMatch(columns -> columns.containsKey("labels"));
    long[] later =
        IntStream.range(split + 1, SPLITS)
            .boxed()
            .flatMap(other -> listed(other).entrySet().stream())
            .flatMapToLong(set -> spellings(set.getKey(), set.getValue(), split == 0 && labelled))
            .sorted()
            .toArray();
    ItemSet.Builder items = ItemSet.builder();
    listed(split)
        .forEach(
            (type, listed) -> {
              int[] kept =
                  rows(listed)
                      .filter(
                          row ->
                              later.length == 0
                                  || Arrays.binarySearch(
                                          later,
                                          identity(
                                              type, key(listed, row), listed, row, time != null))
                                      < 0)
                      .toArray();
              Map<String, Tensor> columns =
                  new HashMap<>(
                      kept.length == seeds(listed).rows()
                          ? listed
                          : Ordered.mapValues(listed, column -> select(column, Tensor.of(kept))));
              Tensor labels = columns.get("labels");
              if (data.link()
                  && labels != null
                  && data.classCount() <= 2
                  && rows(columns).allMatch(row -> labels.getFloat(row, 0) == 1)) {
                // Labels would tell sampleNegatives that the set has its own negatives.
                columns.remove("labels");
              }
              Tensor own =
                  time == null
                      ? null
                      : Times.complete(graph, time.attribute())
                          .attributes()
                          .get(FeatureKey.node(type, time.attribute()));
              if (!data.link()
                  && own != null
                  && Times.NAMES.stream().noneMatch(columns::containsKey)) {
                columns.put("timestamp", select(own, seeds(columns)));
              }
              items.add(type, columns);
            });
    return (listed(split).isEmpty() ? ItemSet.of() : items.build())
        .with(new Sight(this, split == 0 ? Sight.Role.TRAINING : Sight.Role.HELD_OUT, time, false));
  }

  /** The identities of the items, and of links also as their mirrors would list them. */
  private LongStream spellings(String type, Map<String, Tensor> columns, boolean negativesToo) {
    List<String> mirrors = data.link() ? Mirrors.of(graph, type) : List.of();
    boolean timed = sight().time() != null;
    return (negativesToo ? rows(columns) : positives(columns))
        .asLongStream()
        .mapMulti(
            (row, out) -> {
              long key = key(columns, (int) row);
              out.accept(identity(type, key, columns, (int) row, timed));
              mirrors.forEach(
                  mirror ->
                      out.accept(identity(mirror, Links.reversed(key), columns, (int) row, timed)));
            });
  }

  /** A hash of what makes two items the same. At another time, a node or link is another item. */
  private static long identity(
      String type, long key, Map<String, Tensor> columns, int row, boolean timed) {
    Tensor times = columns.getOrDefault(Times.NAMES.getFirst(), columns.get(Times.NAMES.getLast()));
    long time = times == null || !timed ? 0 : times.getLong(row, 0);
    return Hash.of(
        Hash.of(Hash.of(Hash.key(type.hashCode()), key), time), isPositive(columns, row) ? 1 : 0);
  }

  private Tensor select(Tensor column, Tensor rows) {
    Tensor out =
        graph.lease().allocateTable(Device.cpu(), column.dataType(), rows.rows(), column.columns());
    RowKernels.on(Device.cpu()).gather(column, rows, out);
    return out;
  }
}
