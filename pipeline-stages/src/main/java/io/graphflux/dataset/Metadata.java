package io.graphflux.dataset;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import io.graphflux.files.YamlNode;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.csc.EdgeFile;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a metadata.yaml says, checked for form. No table has been opened yet. */
record Metadata(
    String name,
    Map<String, Integer> nodeCounts,
    List<EdgeFile> edges,
    Map<FeatureKey, ArrayEntry> attributes,
    Map<FeatureKey, ArrayEntry> features,
    List<TaskEntry> tasks,
    Map<String, IdTable.Entry> ids,
    List<String> warnings,
    List<Path> files,
    Optional<StreamPosition> position) {
  static final String FILE = Dataset.METADATA_FILE;

  /** GraphBolt and older releases would take graphs for nodes, and they ignore this key. */
  static final String GRAPH_TASKS = "graph_tasks";

  static final int GRAPH_TASKS_VERSION = 1;

  /** The keys of a task's training, validation and test sets. */
  static final List<String> SPLITS = List.of("train_set", "validation_set", "test_set");

  private static final int MOST_FEATURES = 4096;
  private static final int MOST_NODES = Integer.MAX_VALUE - 16;

  /** One listed .npy file, with the names of its columns if they are known. */
  record ArrayEntry(Path path, boolean inMemory, boolean bfloat16, List<String> columns) {
    NpyFile open() {
      return bfloat16 ? NpyFile.openBfloat16(path) : NpyFile.open(path);
    }
  }

  /** The columns of the items of one type, and where they are listed. */
  record SetEntry(String place, String type, Map<String, Supplier<SetColumn>> columns) {}

  /** A task, with its training, validation and test sets. */
  record TaskEntry(TaskSpec spec, List<List<SetEntry>> splits) {}

  static Metadata read(Path folder) {
    if (!Files.exists(folder.resolve(FILE))) {
      throw Checks.refuse(
          "%s %s; give a data set's folder, with a %s in it",
          folder, Files.exists(folder) ? "has no " + FILE : "does not exist", FILE);
    }
    YamlNode root = YamlNode.read(folder.resolve(FILE));
    YamlNode graph = root.get("graph");
    if (graph.isAbsent() && !root.get("graph_topology").isAbsent()) {
      throw root.get("graph_topology")
          .refuse(
              "graph_topology is GraphBolt's preprocessed form, which only PyTorch reads; open the"
                  + " folder that lists the edges under graph");
    }
    Map<String, Integer> nodeCounts = nodes(graph.get("nodes"));
    List<String> warnings = new ArrayList<>();
    Path last = folder.toAbsolutePath().normalize().getFileName();
    return new Metadata(
        root.get("dataset_name").textOr(Objects.toString(last, "")),
        nodeCounts,
        edges(graph.get("edges"), nodeCounts),
        features(graph.get("feature_data"), warnings),
        features(root.get("feature_data"), warnings),
        tasks(root),
        IdTable.listed(root.get(IdTable.KEY), nodeCounts),
        warnings,
        files(root).toList(),
        StreamPosition.read(root.get(StreamPosition.KEY)));
  }

  /** Every file that is listed at or below a value. */
  private static Stream<Path> files(YamlNode node) {
    return switch (node.value()) {
      case List<?> _ -> node.items().stream().flatMap(Metadata::files);
      case String _
          when node.key().matches("path|numbers|ends|text")
              && node.text().matches("\\P{Cc}{1,4096}") ->
          Stream.of(path(node));
      case null, default -> node.keys().stream().map(node::get).flatMap(Metadata::files);
    };
  }

  /** Types are sorted by name, as in GraphBolt, so their order in the file changes no batch. */
  private static Map<String, Integer> nodes(YamlNode list) {
    Map<String, Integer> counts = new TreeMap<>();
    if (list.items().isEmpty()) {
      throw list.expected("at least one entry, such as \"- num: 100\"");
    }
    for (YamlNode node : list.items()) {
      String type = typeOf(node);
      if (type.contains(":") || (type.isEmpty() && list.items().size() > 1)) {
        throw node.get("type").expected("each node type a name without a colon");
      }
      if (node.get("num").count() > MOST_NODES) {
        throw node.get("num").expected("at most " + MOST_NODES + " nodes of one type");
      }
      addOnce(counts, type, node.get("num").count(), node, "the node type");
    }
    return counts;
  }

  private static List<EdgeFile> edges(YamlNode list, Map<String, Integer> nodeCounts) {
    Map<String, EdgeFile> files = new TreeMap<>();
    if (list.items().isEmpty()) {
      throw list.expected("at least one entry, with a format and a path");
    }
    for (YamlNode node : list.items()) {
      String name = typeOf(node);
      EdgeType type = at(node, () -> EdgeType.of(name));
      int sources = at(node, () -> Checks.known("node type", type.source(), nodeCounts));
      int destinations = at(node, () -> Checks.known("node type", type.destination(), nodeCounts));
      boolean csv = format(node, "numpy", "csv").equals("csv");
      Path path = path(node.get("path"));
      EdgeFile file = new EdgeFile(name, path, csv ? null : path, sources, destinations);
      addOnce(files, name, file, node, "the edge type");
    }
    return List.copyOf(files.values());
  }

  private static Map<FeatureKey, ArrayEntry> features(YamlNode list, List<String> warnings) {
    if (list.items().size() > MOST_FEATURES) {
      throw list.refuse(
          "there are more than " + MOST_FEATURES + " features; join some into wider ones");
    }
    Map<FeatureKey, ArrayEntry> entries = new LinkedHashMap<>();
    for (YamlNode node : list.items()) {
      String name = node.get("name").text();
      switch (node.get("domain").text()) {
        case "node" ->
            addOnce(entries, FeatureKey.node(typeOf(node), name), array(node), node, "the entry");
        case "edge" ->
            addOnce(entries, FeatureKey.edge(typeOf(node), name), array(node), node, "the entry");
        case "graph" ->
            warnings.add(
                "the feature \"" + name + "\" describes the whole graph, and is not loaded");
        default -> throw node.get("domain").expected("node or edge");
      }
    }
    return entries;
  }

  private static List<TaskEntry> tasks(YamlNode root) {
    List<TaskEntry> tasks = new ArrayList<>();
    root.get("tasks").items().forEach(node -> tasks.add(task(node, tasks.size(), false)));
    if (hasVersion(root.get(GRAPH_TASKS), GRAPH_TASKS_VERSION)) {
      for (YamlNode node : root.get(GRAPH_TASKS).get("tasks").items()) {
        tasks.add(task(node, tasks.size(), true));
      }
    }
    return tasks;
  }

  private static TaskEntry task(YamlNode node, int number, boolean graphLevel) {
    YamlNode classes = node.get("num_classes");
    TaskSpec spec =
        new TaskSpec(
            node.get("name").textOr("task" + number),
            graphLevel,
            classes.isAbsent() ? 0 : classes.count(),
            NameLists.read(node.get("class_names")),
            node.get("multilabel").flagOr(false),
            node.get("regression").flagOr(false),
            node.get("metric").textOr(""));
    boolean labelled = spec.classCount() > 0 || spec.multilabel() || spec.regression();
    return new TaskEntry(
        spec, SPLITS.stream().map(split -> sets(node.get(split), labelled)).toList());
  }

  private static List<SetEntry> sets(YamlNode list, boolean labelled) {
    Map<String, SetEntry> sets = new LinkedHashMap<>();
    for (YamlNode node : list.items()) {
      Map<String, Supplier<SetColumn>> columns = new LinkedHashMap<>();
      List<YamlNode> listed = node.get("data").items();
      for (YamlNode column : listed) {
        String name = columnName(column, columns.size(), labelled && listed.size() == 2);
        boolean olderName = name.equals("seed_nodes") || name.equals("node_pairs");
        ArrayEntry array = array(column);
        Supplier<SetColumn> open = () -> SetColumn.of(array.open(), array.inMemory());
        addOnce(columns, olderName ? "seeds" : name, open, column, "the column");
      }
      if (!columns.containsKey("seeds")) {
        throw node.refuse("this set has the columns " + columns.keySet() + "; add one named seeds");
      }
      String place = node.file() + ", line " + node.line();
      addOnce(
          sets, typeOf(node), new SetEntry(place, typeOf(node), columns), node, "the item type");
    }
    return List.copyOf(sets.values());
  }

  /** Without names, further columns could as well be links' ends, negatives or times. */
  private static String columnName(YamlNode column, int place, boolean secondIsLabels) {
    if (!column.get("name").isAbsent()) {
      return column.get("name").text();
    }
    if (place > 0 && !secondIsLabels) {
      throw column.refuse(
          "this column has no name, and only the second of two can be taken for labels, in a task with num_classes or regression; add a name, such as labels, indexes or negative_dsts");
    }
    return place == 0 ? "seeds" : "labels";
  }

  private static ArrayEntry array(YamlNode node) {
    String _ = format(node, "numpy");
    boolean bfloat16 = node.get("dtype").textOr("").equals("bfloat16");
    return new ArrayEntry(
        path(node.get("path")),
        node.get("in_memory").flagOr(true),
        bfloat16,
        NameLists.read(node.get("column_names")));
  }

  private static String format(YamlNode node, String... allowed) {
    YamlNode format = node.get("format");
    if (format.text().equals("torch")) {
      throw format.refuse(
          "\"format: torch\" marks a pickle, which only PyTorch reads; convert "
              + Io.excerpt(node.get("path").textOr("it"))
              + " with numpy.save(path, torch.load(file).numpy()) and list it as \"format:"
              + " numpy\"");
    }
    if (!List.of(allowed).contains(format.text())) {
      throw format.expected(String.join(" or ", allowed));
    }
    return format.text();
  }

  /** Whether one of our own sections is there. Another version of it is refused. */
  static boolean hasVersion(YamlNode section, int known) {
    if (!section.isAbsent() && section.get("version").count() != known) {
      throw Io.otherVersion(
          section.file() + ": " + section.key(), section.get("version").count(), known);
    }
    return !section.isAbsent();
  }

  static Path path(YamlNode value) {
    try {
      return value.file().resolveSibling(value.text());
    } catch (InvalidPathException _) {
      throw value.expected("a path that this system can open");
    }
  }

  private static String typeOf(YamlNode node) {
    return node.get("type").textOr("");
  }

  private static <K, V> void addOnce(Map<K, V> map, K key, V value, YamlNode place, String what) {
    if (map.putIfAbsent(key, value) != null) {
      throw place.refuse(
          what + " [" + key + "] is listed twice; list it once, or give each a type");
    }
  }

  /** Adds the file and line to a refusal. */
  static <T> T at(YamlNode place, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException e) {
      throw place.refuse(String.valueOf(e.getMessage()));
    }
  }
}
