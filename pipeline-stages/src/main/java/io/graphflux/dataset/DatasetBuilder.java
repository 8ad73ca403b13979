package io.graphflux.dataset;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.TaskData;
import io.graphflux.items.ItemSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Makes a {@link Dataset} that is checked, and behaves, as if it had been saved and opened. It
 * shares the graph's and the features' memory, which must outlive it, and copies the sets and ids.
 * A graph on a store is read whole, in one version. Not thread-safe.
 */
public final class DatasetBuilder {
  private record Sets(TaskSpec spec, List<ItemSet> splits) {}

  private final String name;
  private final CscGraph given;
  private final Map<String, Sets> tasks = new LinkedHashMap<>();
  private final Map<String, Function<TensorLease, IdTable>> ids = new TreeMap<>();
  private FeatureStore features = FeatureStore.empty();

  DatasetBuilder(String name, Graph graph) {
    this.name = name;
    this.given = CscGraph.of(graph).host();
    List<String> types = graph.nodeTypes();
    if (graph.edgeTypes().isEmpty() || (types.contains("") && types.size() > 1)) {
      throw Checks.refuse(
          "Dataset: the graph has no edge type, or a node type without a name among others; give it both");
    }
  }

  /** All features, each with one row per node or edge. */
  public DatasetBuilder features(FeatureStore store) {
    features = store;
    return this;
  }

  /** Your own id for each node of a type, in the order of the nodes. No two may be equal. */
  public DatasetBuilder nodeIds(String type, long... numbers) {
    return add(ids, type, lease -> IdTable.of(numbers, lease));
  }

  /** The same, as text. */
  public DatasetBuilder nodeIds(String type, List<String> names) {
    return add(ids, type, lease -> IdTable.of(names, lease));
  }

  /** Adds a task. Give {@code ItemSet.of()} for a set that it lacks. */
  public DatasetBuilder task(TaskSpec spec, ItemSet train, ItemSet validation, ItemSet test) {
    List<ItemSet> splits = List.of(train, validation, test);
    if (splits.stream()
        .map(ItemSet::visibility)
        .anyMatch(sight -> sight.time() != null || sight.ignoresTimes())) {
      throw Checks.refuse(
          "Dataset: a set of the task \"%s\" has a time bound of its own, which no data set stores; set it on the finished task's sets",
          spec.name());
    }
    return add(tasks, spec.name(), new Sets(spec, splits));
  }

  private <V> DatasetBuilder add(Map<String, V> entries, String key, V value) {
    DatasetDraft.addOnce(entries, key, value);
    return this;
  }

  /** Checks every id and label. The caller closes the data set. */
  public Dataset build() {
    return Dataset.owning(this::contents);
  }

  /** Types and tasks come in the order that a folder gives them, on which batches depend. */
  Contents contents(TensorLease lease) {
    CscGraph graph = given.snapshot(lease).loaded();
    if (graph.edgeCount() != graph.whole().edgeCount()) {
      throw Checks.refuse(
          "Dataset: the graph hides edges, or leaves edge ids unused; give a whole graph whose edges are numbered from 0 without gaps");
    }
    features.keys().forEach(key -> graph.requireRows(key, features.get(key).rows()));
    Map<FeatureKey, Tensor> attributes = new LinkedHashMap<>();
    graph.attributes().forEach(key -> attributes.put(key, requireNonNull(graph.table(key))));
    Map<String, Integer> counts = new TreeMap<>();
    graph.nodeTypes().forEach(type -> counts.put(type, graph.nodeCount(type)));
    Map<String, Adjacency> edges = new TreeMap<>();
    graph.edgeTypes().forEach(type -> edges.put(type.name(), graph.adjacency(type.name())));
    Map<String, IdTable> tables = Ordered.mapValues(ids, table -> table.apply(lease));
    tables.forEach((type, table) -> table.requireCount(type, graph.nodeCount(type)));
    List<String> warnings = new ArrayList<>();
    List<TaskData> loaded =
        tasks.values().stream()
            .sorted(Comparator.comparing(task -> task.spec().graphLevel()))
            .map(task -> TaskLoader.open(entry(task, lease), counts, lease, warnings))
            .toList();
    return new Contents(
        name,
        new CscGraph(counts, edges, attributes, lease),
        features,
        Map.of(),
        loaded,
        tables,
        warnings,
        List.of(),
        Optional.empty(),
        lease);
  }

  private static Metadata.TaskEntry entry(Sets task, TensorLease lease) {
    return new Metadata.TaskEntry(
        task.spec(), IntStream.range(0, 3).mapToObj(split -> sets(task, split, lease)).toList());
  }

  private static List<Metadata.SetEntry> sets(Sets task, int split, TensorLease lease) {
    ItemSet items = task.splits().get(split);
    List<Metadata.SetEntry> sets = new ArrayList<>();
    for (String type : items.types().stream().filter(type -> items.size(type) > 0).toList()) {
      String place =
          "Dataset: the %s%s of the task \"%s\""
              .formatted(Metadata.SPLITS.get(split), Checks.ofType(type), task.spec().name());
      Map<String, Supplier<SetColumn>> columns = new LinkedHashMap<>();
      for (Map.Entry<String, Tensor> column : items.columns(type).entrySet()) {
        Tensor given = column.getValue();
        DenseTensor copy =
            lease.allocateTable(Device.cpu(), given.dataType(), given.rows(), given.columns());
        copy.copyFrom(given);
        String origin = place + ", column \"" + column.getKey() + "\"";
        columns.put(column.getKey(), () -> SetColumn.of(origin, copy));
      }
      sets.add(new Metadata.SetEntry(place, type, columns));
    }
    return sets;
  }
}
