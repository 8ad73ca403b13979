package io.graphflux.importer;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Opens the user's inputs, and checks that their types fit together. */
record Planner(Context context, Sources sources, Plan plan) {
  Plan openAll() {
    context.settings().edges.forEach(this::edges);
    if (plan.nodes.size() > 1 && plan.nodes.containsKey("")) {
      throw Checks.refuse(
          "some edges have a type and some have none; give each as SOURCE:RELATION:TARGET=FILE");
    }
    if (plan.edges.stream().map(Plan.Edges::type).distinct().count() < plan.edges.size()) {
      throw Checks.refuse(
          "two inputs hold edges of one type; join them, or give each as SOURCE:RELATION:TARGET=FILE");
    }
    each(
        "--nodes",
        List.of("ids", "node_ids"),
        (nodes, input) -> nodes.table = sources.table(input));
    each("--features", ArchiveLayout.FEATURES, (nodes, x) -> nodes.features.put(Plan.FEATURE, x));
    each("--labels", ArchiveLayout.LABELS, (nodes, input) -> nodes.labels = input);
    for (String flag : Importer.SETS) {
      int part = Importer.SETS.indexOf(flag);
      each(
          flag, Splits.usual(part), (nodes, input) -> nodes.sets.put(part, sources.members(input)));
    }
    Roles.requireFound(context.settings(), plan.tables());
    return plan;
  }

  private void each(String flag, List<String> usual, BiConsumer<Plan.Nodes, Source> use) {
    Set<String> seen = new HashSet<>();
    for (Input origin : context.settings().aboutNodes.getOrDefault(flag, List.of())) {
      Set<String> known = plan.nodes.keySet();
      String type =
          origin.type.isEmpty() && known.size() == 1 ? known.iterator().next() : origin.type;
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
      use.accept(plan.nodes(type), sources.open(origin, usual));
    }
  }

  private void edges(Input origin) {
    EdgeType type = EdgeType.of(origin.type);
    if (origin.place instanceof Input.File(Path path, String member) && member.isEmpty()) {
      if (addLayout(path)) {
        if (!origin.type.isEmpty()) {
          throw Checks.refuse(
              "%s is a whole data set, which names its own types; give it without \"%s\"",
              path, type);
        }
        return;
      }
      if (Files.exists(Path.of(path.toString().replaceFirst("(_A\\.txt)?$", TuLayout.INDICATOR)))) {
        context.note("%s: to keep the collection's graphs and their labels, give its folder", path);
      }
      if (Files.isRegularFile(path) && Sources.isArchive(path)) {
        NumpyArchive archive = NumpyArchive.open(context, path);
        if (archive.names().size() > 1 && archive.find(ArchiveLayout.EDGES).isPresent()) {
          new ArchiveLayout(context, plan).add(archive, type);
          return;
        }
      }
    }
    switch (sources.open(origin, ArchiveLayout.EDGES)) {
      case Table table -> plan.add(type, table);
      case Source.Dense array -> plan.add(type, sources.ends(array));
      case Source.Sparse matrix -> plan.add(type, matrix);
    }
  }

  private boolean addLayout(Path path) {
    if (Files.exists(path.resolve(Dataset.METADATA_FILE))
        || Sources.name(path).equals(Dataset.METADATA_FILE)) {
      throw Checks.refuse(
          "%s is a data set already; give its folder to info, sample or train", path);
    }
    return new DglLayout(context, plan).add(path)
        || new OgbLayout(context, plan).add(path)
        || new TuLayout(context, plan).add(path)
        || new SaintLayout(context, plan).add(path);
  }
}
