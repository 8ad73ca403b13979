package io.graphflux.internal.importer;

import static io.graphflux.internal.dataset.FolderWriter.mapping;

import io.graphflux.dataset.Dataset;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.dataset.FolderDraft;
import io.graphflux.internal.dataset.IdTable;
import io.graphflux.internal.dataset.Metadata;
import io.graphflux.internal.dataset.NameLists;
import io.graphflux.internal.dataset.TaskData;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Collects what the data set's metadata.yaml will list. */
final class Manifest {
  /** Larger features are listed as staying on disk. */
  private static final long MOST_BYTES_IN_MEMORY = 8L << 30;

  /** A task's keys, and the columns of its sets by part and type. */
  static final class Task {
    private final Map<String, Object> keys;
    private final Map<Integer, Map<String, List<Object>>> sets = new TreeMap<>();

    private Task(Map<String, Object> keys) {
      this.keys = keys;
    }

    void add(int part, String type, String column, String path) {
      sets.computeIfAbsent(part, _ -> new TreeMap<>())
          .computeIfAbsent(type, _ -> new ArrayList<>())
          .add(mapping("name", column, "format", "numpy", "path", path));
    }

    private Map<String, Object> describe() {
      Map<String, Object> entry = new LinkedHashMap<>(keys);
      sets.forEach(
          (part, types) ->
              entry.put(
                  Metadata.SPLITS.get(part),
                  types.entrySet().stream()
                      .map(set -> mapping("type", set.getKey(), "data", set.getValue()))
                      .toList()));
      return entry;
    }
  }

  private final FolderDraft draft;
  private final ArrayWriter arrays;
  private final Map<String, Integer> nodes = new TreeMap<>();
  private final Map<String, IdTable.Entry> ids = new TreeMap<>();
  private final Map<String, String> edges = new TreeMap<>();
  private final Map<FeatureKey, String> features = new LinkedHashMap<>();
  private final Map<FeatureKey, String> attributes = new LinkedHashMap<>();
  private final Map<FeatureKey, Object> columnNames = new HashMap<>();
  private final Map<String, Task> tasks = new LinkedHashMap<>();

  Manifest(Context context, FolderDraft draft) {
    this.draft = draft;
    this.arrays = new ArrayWriter(context, draft);
  }

  ArrayWriter arrays() {
    return arrays;
  }

  Map<String, Integer> nodeCounts() {
    return Collections.unmodifiableMap(nodes);
  }

  void nodes(String type, NodeSet set) throws IOException {
    nodes.put(type, set.count());
    if (set.ids().isPresent()) {
      ids.put(type, arrays.ids(set.ids().get(), set.count(), set.text()));
    }
  }

  void edges(EdgeType type, String path) {
    edges.put(type.name(), path);
  }

  void feature(FeatureKey key, String path) {
    features.put(key, path);
  }

  void columnNames(FeatureKey key, List<Column> columns) throws IOException {
    columnNames.put(key, NameLists.store(columns.stream().map(Column::name).toList(), draft));
  }

  /** A value that samplers read, such as a weight or a time. */
  void attribute(FeatureKey key, String path) {
    attributes.put(key, path);
  }

  Task nodeTask(String type, NodeLabels labels) throws IOException {
    boolean classes = labels.classCount() > 0;
    return task(
        (type.isEmpty() ? "node" : type) + (classes ? "_classification" : "_regression"),
        mapping(
            "num_classes",
            classes ? labels.classCount() : "",
            "multilabel",
            classes && labels.width() > 1 ? true : "",
            "class_names",
            NameLists.store(labels.names(), draft)));
  }

  Task linkTask() {
    return task("link_prediction", Map.of());
  }

  private Task task(String name, Map<String, Object> keys) {
    return tasks.computeIfAbsent(
        name,
        _ -> {
          Map<String, Object> named = mapping("name", name);
          named.putAll(keys);
          return new Task(named);
        });
  }

  /** Writes the file, then reads it and its tasks as {@link Dataset} will. */
  void write() throws IOException {
    List<Object> ofGraph = new ArrayList<>();
    List<Object> apart = new ArrayList<>();
    features.forEach((key, path) -> apart.add(describe(key, path)));
    attributes.forEach(
        (key, path) -> (coversAllTypes(key) ? ofGraph : apart).add(describe(key, path)));
    Map<String, Object> metadata =
        mapping(
            "dataset_name",
            draft.name(),
            "graph",
            mapping(
                "nodes",
                    nodes.entrySet().stream()
                        .map(type -> mapping("type", type.getKey(), "num", type.getValue()))
                        .toList(),
                "edges",
                    edges.entrySet().stream()
                        .map(
                            type ->
                                mapping(
                                    "type",
                                    type.getKey(),
                                    "format",
                                    "numpy",
                                    "path",
                                    type.getValue()))
                        .toList(),
                "feature_data", ofGraph),
            "feature_data",
            apart,
            "tasks",
            tasks.values().stream().map(Task::describe).toList());
    metadata.putAll(IdTable.describe(ids));
    Metadata written = draft.describe(metadata);
    try (TensorLease lease = new TensorLease()) {
      written.tasks().forEach(task -> TaskData.open(task, written, lease, new ArrayList<>()));
    }
  }

  /**
   * GraphBolt refuses an attribute of the graph that some type lacks, so such is listed as a
   * feature.
   */
  private boolean coversAllTypes(FeatureKey key) {
    return (key.domain() == FeatureKey.Domain.NODE ? nodes : edges)
        .keySet().stream()
            .allMatch(
                type -> attributes.containsKey(new FeatureKey(key.domain(), type, key.name())));
  }

  private Map<String, Object> describe(FeatureKey key, String path) {
    boolean large = draft.folder().resolve(path).toFile().length() > MOST_BYTES_IN_MEMORY;
    return mapping(
        "domain",
        key.domain().toString(),
        "type",
        key.type(),
        "name",
        key.name(),
        "format",
        "numpy",
        "in_memory",
        large ? false : "",
        "column_names",
        columnNames.getOrDefault(key, ""),
        "path",
        path);
  }
}
