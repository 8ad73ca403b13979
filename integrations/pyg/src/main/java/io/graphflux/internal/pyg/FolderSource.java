package io.graphflux.internal.pyg;

import io.graphflux.batch.SeedBatch;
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
import io.graphflux.items.Visibility;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import io.graphflux.stages.Stages;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** A data set as PyG sees it. It stays open until the process ends. */
final class FolderSource implements Source {
  final Dataset dataset;
  private @Nullable Task task;
  private @Nullable Task linkTask;
  private Map<String, LabelTables> labels = Map.of();

  FolderSource(Dataset dataset) {
    this.dataset = dataset;
    linkTask = dataset.tasks().stream().filter(Task::isLink).findFirst().orElse(null);
  }

  /** Whether an attribute is a matrix of features, which a model multiplies by its weights. */
  static boolean isModelInput(String name) {
    return name.equals("x") || name.equals("edge_attr");
  }

  @Override
  public Graph graph() {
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
            .filter(own -> !own.isGraphLevel())
            .sorted(Comparator.comparing(Task::isLink))
            .map(Task::name)
            .toList();
    return Map.of("nodes", nodes, "widths", widths, "edges", edges, "tasks", tasks);
  }

  /** Links keep their first task under a node task, but a link task leaves the nodes none. */
  Map<String, Object> useTask(String name) {
    Task named = dataset.task(name);
    if (named.isLink()) {
      linkTask = named;
    } else {
      task = named;
      labels = LabelTables.of(named, graph());
    }
    return Map.of("classes", named.classCount());
  }

  Parcel split(String name, boolean links, Parcel parcel) {
    ItemSet items = set(name, links);
    for (String type : items.types().stream().filter(own -> items.size(own) > 0).toList()) {
      Map<String, Tensor> columns = new HashMap<>(Map.of("seeds", items.column(type, "seeds")));
      if (links && items.columns(type).containsKey("labels")) {
        columns.put("labels", LabelTables.labels(items, type));
      }
      columns.forEach(
          (column, values) -> {
            FeatureKey key = links ? FeatureKey.edge(type, column) : FeatureKey.node(type, column);
            parcel
                .add(key, values.dataType(), values.rows(), values.columns())
                .write(0, values.segment());
          });
    }
    return parcel;
  }

  Parcel features(String type, Parcel parcel) {
    FeatureKey key = FeatureKey.node(type, "feat");
    Feature x = Float32Feature.of(dataset.features().get(key));
    Tensor all = ItemSet.range(graph().nodeCount(type)).column("seeds");
    x.read(all, parcel.add(key, x.dataType(), x.rows(), x.columns()));
    return parcel;
  }

  private ItemSet set(String split, boolean links) {
    Task own = links ? linkTask : task;
    if (own == null) {
      throw Checks.refuse(
          "the data set \"%s\" has no %s task in use, and so no split; pass %s",
          dataset.name(), links ? "link" : "node", links ? "edge_label_index" : "input_nodes");
    }
    Map<String, ItemSet> sets = new LinkedHashMap<>();
    sets.put("train", own.train());
    sets.put("validation", own.validation());
    sets.put("test", own.test());
    return Checks.known("split", split, sets);
  }

  /** Those of a split have its rows' times, and nodes also its labels. */
  @Override
  public ItemSet items(PassOptions options) {
    String type = options.inputType();
    boolean links = options.links() != null;
    ItemSet seeds = ItemSet.builder().add(type, options.columns()).build();
    ItemSet split = options.split() == null ? null : set(options.split(), links);
    Task own = links ? linkTask : task;
    if (own != null) {
      seeds = seeds.with((split == null ? own.train() : split).visibility());
    } else if (linkTask != null) {
      seeds = seeds.with(new Visibility(linkTask.train().visibility().source(), null, false));
    }
    Temporal time = options.bound(seeds, graph());
    seeds = seeds.withTimes(time);
    if (time != null && !options.columns().containsKey("timestamp")) {
      ItemSet timed = split == null ? seeds : split.withTimes(time);
      Tensor times = new ItemsOnGraph(timed, graph()).times(type).orElse(null);
      if (times == null) {
        throw Checks.refuse(
            "the seeds%s have no time; pass split, or %s and time_attr, or accept later edges with ignore_times=True",
            Checks.ofType(type), links ? "edge_label_time" : "input_time");
      }
      seeds = split == null ? seeds : seeds.withColumn("timestamp", times);
    }
    if (!links && split != null && split.columns(type).containsKey("labels")) {
      seeds = seeds.withColumn("y", LabelTables.labels(split, type));
    }
    if (own != null && own.train().types().contains(type)) {
      Map<FeatureKey, Feature> inputs = attributes(options);
      inputs.keySet().removeIf(key -> !isModelInput(key.name()));
      new ItemsOnGraph(seeds, graph()).requireFairTraining(own.train(), inputs);
    }
    return seeds;
  }

  /** A split's links are hidden from their batch, unless their own times do that. */
  @Override
  public Flux<SeedBatch> prepare(Flux<SeedBatch> links, ItemSet items, PassOptions options) {
    int amount = (int) Objects.requireNonNull(options.links()).amount();
    Flux<SeedBatch> all =
        amount == 0
            ? links
            : links.transform(Stages.sampleNegatives(graph(), Negatives.uniform(amount)));
    Temporal time = items.visibility().time();
    boolean timed =
        time != null
            && items
                .visibility()
                .graph(graph())
                .attributes()
                .contains(FeatureKey.edge(options.inputType(), time.attribute()));
    return options.split() == null || timed
        ? all
        : all.transform(Stages.excludeSeedEdges(graph(), ReverseEdges.sameType()));
  }

  /** The labels and the chosen features, under their names in Python. */
  @Override
  public Map<FeatureKey, Feature> attributes(PassOptions options) {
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
          if ((options.split() != null && options.links() == null) || !table.byRow()) {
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
