package io.graphflux.internal.importer;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.dataset.Metadata;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Opens the user's inputs, and checks that their types fit together. */
final class Planner {
  static final List<String> EDGES = List.of("edge_index", "edges", "edge_list");
  static final List<String> FEATURES =
      List.of("feat", "feats", "feature", "features", "node_feat", "node_features", "x");
  static final List<String> LABELS = List.of("label", "labels", "node_label", "node_labels", "y");

  /** The usual names of arrays with a row an edge. The first says what their columns are. */
  private static final List<List<String>> EDGE_VALUES =
      List.of(
          List.of("weight", "edge_weight", "edge_weights"),
          List.of("timestamp", "edge_time"),
          List.of("relation", "edge_type"),
          List.of("edge_attr", "edge_feat", "edge_features"));

  /** The usual names of the three sets' masks, in archives and as columns. */
  static final List<List<String>> MASKS =
      List.of(
          List.of("train_mask", "train_masks"),
          List.of("val_mask", "val_masks", "valid_mask", "validation_mask"),
          List.of("test_mask", "test_masks"));

  private final Context context;
  private final Sources sources;
  private final Plan plan = new Plan();

  private Planner(Context context) {
    this.context = context;
    this.sources = new Sources(context);
  }

  static Plan plan(Context context) {
    return new Planner(context).openAll();
  }

  private Plan openAll() {
    Settings settings = context.settings();
    settings.edges.forEach(this::edges);
    if (plan.nodes.size() > 1 && plan.nodes.containsKey("")) {
      throw Checks.refuse(
          "some edges have a type and some have none; give each as SOURCE:RELATION:TARGET=FILE");
    }
    if (plan.edges.stream().map(Plan.Edges::type).distinct().count() < plan.edges.size()) {
      throw Checks.refuse(
          "two inputs hold edges of one type; join them, or give each as SOURCE:RELATION:TARGET=FILE");
    }
    each(
        settings.nodes,
        (nodes, origin) ->
            nodes.table = sources.table(sources.open(origin, List.of("ids", "node_ids"))));
    each(
        settings.features,
        (nodes, origin) -> nodes.features.put(Plan.FEATURE, sources.open(origin, FEATURES)));
    each(settings.labels, (nodes, origin) -> nodes.labels = sources.open(origin, LABELS));
    for (int i = 0; i < MASKS.size(); i++) {
      int part = i;
      each(
          settings.sets.get(part),
          (nodes, origin) ->
              nodes.sets.put(part, sources.members(sources.open(origin, MASKS.get(part)))));
    }
    context.roles().requireFound(plan.tables());
    return plan;
  }

  private void each(List<Origin> origins, BiConsumer<Plan.Nodes, Origin> use) {
    Set<String> seen = new HashSet<>();
    for (Origin origin : origins) {
      Set<String> known = plan.nodes.keySet();
      String type =
          origin.type().isEmpty() && known.size() == 1 ? known.iterator().next() : origin.type();
      if (!known.contains(type)) {
        throw known.contains("")
            ? Checks.refuse(
                "%s has the node type \"%s\" but the edges have no type; give them as %s:RELATION:%s=FILE",
                origin, type, type, type)
            : Checks.refuse(
                "%s must be for one of the node types %s; give it as TYPE=FILE",
                origin, Context.list(List.copyOf(known)));
      }
      if (!seen.add(type)) {
        throw Checks.refuse(
            "%s is the second input of its kind for the nodes%s; join the two",
            origin, Checks.ofType(type));
      }
      use.accept(plan.nodes(type), origin);
    }
  }

  private void edges(Origin origin) {
    EdgeType type = EdgeType.of(origin.type());
    if (origin.place() instanceof Origin.File(Path path, String member) && member.isEmpty()) {
      if (addLayout(path)) {
        if (!origin.type().isEmpty()) {
          throw Checks.refuse(
              "%s is a whole data set, which names its own types; give it without \"%s\"",
              path, type);
        }
        return;
      }
      if (Files.isRegularFile(path) && Sources.isArchive(path)) {
        NumpyArchive archive = NumpyArchive.open(context, path);
        if (!archive.isSparse() && archive.names().size() > 1 && archive.find(EDGES).isPresent()) {
          addArchive(archive, type);
          return;
        }
      }
    }
    switch (sources.open(origin, EDGES)) {
      case Table table -> plan.add(type, table);
      case Source.Dense array -> plan.add(type, sources.ends(array));
      case Source.Sparse matrix -> plan.add(type, matrix);
    }
  }

  private boolean addLayout(Path path) {
    if (Files.exists(path.resolve(Metadata.FILE)) || Sources.name(path).equals(Metadata.FILE)) {
      throw Checks.refuse(
          "%s is a data set already; give its folder to info, sample or train", path);
    }
    return new DglLayout(context, plan).add(path)
        || new OgbLayout(context, plan).add(path)
        || new SaintLayout(context, plan).add(path);
  }

  /** An archive's edges, with the values, features, labels and masks beside them. */
  private void addArchive(NumpyArchive archive, EdgeType type) {
    List<String> unused = new ArrayList<>(archive.names());
    Function<List<String>, Optional<Source.Dense>> take =
        names -> archive.find(names).filter(unused::remove).map(archive::array);
    Table edges = sources.ends(take.apply(EDGES).orElseThrow());
    for (List<String> names : EDGE_VALUES) {
      Optional<Source.Dense> values = take.apply(names);
      edges =
          values.isEmpty()
              ? edges
              : sources.beside(edges, sources.table(values.get()), names.getFirst());
    }
    plan.add(type, edges);
    if (type.source().equals(type.destination())) {
      Plan.Nodes nodes = plan.nodes(type.source());
      take.apply(FEATURES).ifPresent(array -> nodes.features.put(Plan.FEATURE, array));
      take.apply(LABELS).ifPresent(array -> nodes.labels = array);
      for (int part = 0; part < MASKS.size(); part++) {
        Optional<Source.Dense> mask = take.apply(MASKS.get(part));
        if (mask.isPresent()) {
          nodes.sets.put(part, new Plan.Members(sources.members(mask.get()).table(), true));
        }
      }
    }
    if (!unused.isEmpty()) {
      context.note("%s: the arrays %s are not imported", archive.file(), Context.list(unused));
    }
  }
}
