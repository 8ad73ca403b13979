package io.graphflux.internal.pyg;

import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A data set as PyG sees it. It stays open until the process ends. */
final class Source {
  final Dataset dataset;
  private @Nullable Task task;
  private Map<String, LabelTables> labels = Map.of();

  Source(Dataset dataset) {
    this.dataset = dataset;
  }

  /** Whether an attribute is a matrix of features, which a model multiplies by its weights. */
  static boolean isModelInput(String name) {
    return name.equals("x") || name.equals("edge_attr");
  }

  Graph graph() {
    return dataset.graph();
  }

  Map<String, Object> describe() {
    Map<String, Integer> nodes = new LinkedHashMap<>();
    Map<String, Integer> widths = new LinkedHashMap<>();
    for (String type : graph().nodeTypes()) {
      nodes.put(type, graph().nodeCount(type));
      widths.put(type, 0);
    }
    for (Map.Entry<FeatureKey, Feature> entry : stored().entrySet()) {
      if (pythonName(entry.getKey()).equals("x")) {
        widths.put(entry.getKey().type(), entry.getValue().columns());
      }
    }
    List<String> edges = graph().edgeTypes().stream().map(EdgeType::name).toList();
    List<String> tasks =
        dataset.tasks().stream()
            .filter(task -> !task.isLink() && !task.isGraphLevel())
            .map(Task::name)
            .toList();
    return Map.of("nodes", nodes, "widths", widths, "edges", edges, "tasks", tasks);
  }

  Map<String, Object> useTask(String name) {
    task = dataset.task(name);
    labels = LabelTables.of(task, graph());
    return Map.of("classes", task.classCount());
  }

  Parcel split(String name, Parcel parcel) {
    ItemSet items = set(name);
    for (String type : items.types()) {
      if (items.size(type) > 0) {
        parcel.addLongs(FeatureKey.node(type, "seeds"), items.column(type, "seeds"));
      }
    }
    return parcel;
  }

  private ItemSet set(String split) {
    if (task == null) {
      throw Checks.refuse(
          "the data set \"%s\" has no node task, and so no split; pass input_nodes",
          dataset.name());
    }
    Map<String, ItemSet> sets = new LinkedHashMap<>();
    sets.put("train", task.train());
    sets.put("validation", task.validation());
    sets.put("test", task.test());
    return Checks.known("split", split, sets);
  }

  /**
   * The seeds with what the task lets them see. Those of a split have its rows' labels and times.
   */
  ItemSet seeds(PassOptions options, Map<String, Tensor> given) {
    String type = options.inputType();
    ItemSet seeds = ItemSet.builder().add(type, given).build();
    seeds = task == null ? seeds : seeds.with(task.train().visibility());
    Temporal time = options.bound(seeds, graph());
    seeds = seeds.withTimes(time);
    ItemSet set = options.split() == null ? seeds : set(options.split());
    if (time != null && !given.containsKey("timestamp")) {
      Tensor times = new ItemsOnGraph(set.withTimes(time), graph()).times(type).orElse(null);
      if (times == null) {
        throw Checks.refuse(
            "the seeds%s have no time; pass split, or input_time and time_attr, or accept later edges with ignore_times=True",
            Checks.ofType(type));
      }
      seeds = options.split() == null ? seeds : seeds.withColumn("timestamp", times);
    }
    if (options.split() != null && set.columns(type).containsKey("labels")) {
      seeds = seeds.withColumn("y", LabelTables.labels(set, type));
    }
    if (task != null && task.train().types().contains(type)) {
      Map<FeatureKey, Feature> inputs = attributes(options);
      inputs.keySet().removeIf(key -> !isModelInput(key.name()));
      new ItemsOnGraph(seeds, graph()).requireFairTraining(task.train(), inputs);
    }
    return seeds;
  }

  /** The labels and the chosen features, under their names in Python. */
  Map<FeatureKey, Feature> attributes(PassOptions options) {
    Map<FeatureKey, Feature> stored = stored();
    List<String> known = stored.keySet().stream().map(FeatureKey::name).distinct().toList();
    List<String> wanted = Objects.requireNonNullElse(options.features(), known);
    for (String name : wanted) {
      if (!known.contains(name)) {
        throw Checks.unknown("feature", name, known);
      }
    }
    Map<FeatureKey, Feature> attributes = new LinkedHashMap<>();
    Set<List<String>> taken = new HashSet<>();
    labels.forEach(
        (type, table) -> {
          if (options.split() != null || !table.byRow()) {
            attributes.put(FeatureKey.node(type, "y"), table.nodes());
          }
          taken.add(List.of(type, "y"));
        });
    stored.keySet().removeIf(key -> !wanted.contains(key.name()));
    stored.forEach(
        (key, feature) -> {
          String name = pythonName(key);
          if (BatchExport.RESERVED.contains(name) || !taken.add(List.of(key.type(), name))) {
            throw Checks.refuse(
                "the %s would replace the batch's attribute \"%s\"; rename it, or list the others in features",
                key, name);
          }
          attributes.put(
              new FeatureKey(key.domain(), key.type(), name),
              options.floatFeatures() && isModelInput(name) ? Float32Feature.of(feature) : feature);
        });
    return attributes;
  }

  /** The features, and the graph's own attributes such as weights and times. */
  private Map<FeatureKey, Feature> stored() {
    Map<FeatureKey, Feature> stored = new LinkedHashMap<>();
    graph().attributes().forEach(key -> stored.put(key, graph().attribute(key)));
    dataset.features().keys().forEach(key -> stored.put(key, dataset.features().get(key)));
    return stored;
  }

  private static String pythonName(FeatureKey key) {
    String name = key.name();
    if (key.domain() == FeatureKey.Domain.NODE) {
      return name.equals("feat") ? "x" : name;
    }
    return name.equals("feat") ? "edge_attr" : name.startsWith("edge_") ? name : "edge_" + name;
  }
}
