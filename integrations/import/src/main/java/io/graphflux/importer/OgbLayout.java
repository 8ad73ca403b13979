package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The Open Graph Benchmark's raw layout: {@code raw} holds gzipped CSV files or a data.npz, and
 * {@code split} the sets. Several graphs become one, with each graph's ids after the last one's.
 */
record OgbLayout(Context context, Plan plan) {
  private static final String CSV = ".csv.gz";
  private static final List<String> SETS = List.of("train", "valid", "test");

  /** Adds the data set in {@code folder}, if it has this layout. */
  boolean add(Path folder) {
    Path raw = folder.resolve("raw");
    Set<Path> unused = new TreeSet<>(Sources.children(raw));
    Function<String, Optional<Path>> take =
        name -> Optional.of(raw.resolve(name)).filter(unused::remove);
    if (unused.contains(raw.resolve("edge" + CSV))) {
      addText(raw, take);
    } else if (take.apply("data.npz").isPresent()) {
      new ArchiveLayout(context, plan)
          .add(NumpyArchive.open(context, raw.resolve("data.npz")), EdgeType.UNTYPED);
      take.apply("node-label.npz")
          .ifPresent(
              file ->
                  plan.nodes("").labels = new Sources(context).open(file, ArchiveLayout.LABELS));
    } else if (unused.contains(raw.resolve("triplet-type-list" + CSV))) {
      addTyped(raw);
      String read = "(triplet-type-list|num-node-dict).*|relations|node-feat|node-label";
      unused.removeIf(path -> Sources.name(path).matches(read));
    } else {
      return false;
    }
    plan.nodes.values().forEach(nodes -> nodes.positional = true);
    addSets(Sources.children(folder.resolve("split")));
    if (!unused.isEmpty()) {
      context.note(
          "%s: %s not imported", raw, Context.list(unused.stream().map(Sources::name).toList()));
    }
    if (!context.settings().undirected) {
      context.note(
          "%s: OGB stores an undirected edge once; if this graph is undirected, give --undirected",
          folder);
    }
    return true;
  }

  private void addText(Path raw, Function<String, Optional<Path>> take) {
    Function<String, Path> need = name -> take.apply(name + CSV).orElse(raw.resolve(name + CSV));
    Database db = context.db();
    Table nodeCounts = counts(need.apply("num-node-list"));
    Table edgeCounts = counts(need.apply("num-edge-list"));
    long[] totals =
        db.numbers(
            "SELECT count(*), sum(a.c0::BIGINT), sum(b.c0::BIGINT) FROM %s a POSITIONAL JOIN %s b",
            nodeCounts, edgeCounts);
    plan.fix("", nodeCounts.origin(), totals[1], 0);
    Table edges = ends(need.apply("edge"));
    if (db.count(edges) != totals[2]) {
      throw Checks.refuse(
          "%s has %d rows but %s has %d edges; restore the files",
          edges.origin(), db.count(edges), edgeCounts.origin(), totals[2]);
    }
    if (nodeCounts.size() != edgeCounts.size()) {
      throw Checks.refuse(
          "%s counts %d graphs but %s counts %d; restore the files",
          nodeCounts.origin(), nodeCounts.size(), edgeCounts.origin(), edgeCounts.size());
    }
    Optional<Table> labels =
        take.apply("graph-label" + CSV).map(file -> TextTables.withGaps(context, file));
    if (totals[0] > 1 || labels.isPresent()) {
      String graphs = ranges(nodeCounts, edgeCounts);
      edges = joinGraphs(edges, graphs, nodeCounts.origin());
      labels.ifPresent(
          table ->
              plan.graphs.add(
                  new Plan.Graphs(
                      graphs,
                      totals[0],
                      table,
                      NodeLabels.Meaning.GRAPH_NUMBERED,
                      new TreeMap<>())));
      context.note(
          "%s: %,d graphs become one; the node feature graph_id tells them apart", raw, totals[0]);
    }
    plan.add(EdgeType.UNTYPED, withFeatures(edges, take.apply("edge-feat" + CSV)));
    addNodeFiles(plan.nodes(""), take);
  }

  private void addNodeFiles(Plan.Nodes nodes, Function<String, Optional<Path>> take) {
    take.apply("node-feat" + CSV).ifPresent(file -> nodes.features.put(Plan.FEATURE, bare(file)));
    take.apply("node-label" + CSV).ifPresent(file -> nodes.labels = bare(file));
    take.apply("node_year" + CSV).ifPresent(file -> nodes.times = bare(file));
  }

  private String ranges(Table nodeCounts, Table edgeCounts) {
    String sums =
        """
        SELECT a.rowid AS node, a.c0::BIGINT AS size, (sum(a.c0::BIGINT) OVER w)::BIGINT - size AS base,
          b.c0::BIGINT AS edges, (sum(b.c0::BIGINT) OVER w)::BIGINT - edges AS start
        FROM %s a JOIN %s b ON a.rowid = b.rowid WINDOW w AS (ORDER BY a.rowid)
        """;
    return context.db().store(sums, nodeCounts, edgeCounts);
  }

  private Table joinGraphs(Table edges, String graphs, String origin) {
    Database db = context.db();
    String joined =
        "SELECT c0, c1, size, base FROM %s e ASOF JOIN (FROM %s WHERE edges > 0) ON e.rowid >= start ORDER BY e.rowid";
    Table local = edges.in(db.store(joined, edges, graphs));
    for (Column end : local.columns()) {
      String outside = "(try_cast(" + end.sql() + " AS BIGINT) BETWEEN 0 AND size - 1) IS NOT TRUE";
      local.require(end, outside, "give a node of that edge's own graph");
    }
    String members = "SELECT c0 FROM (SELECT node AS c0, unnest(range(size)) FROM %s) ORDER BY c0";
    Table ids = Table.unnamed(db, origin, db.store(members, graphs), 1, Column.Kind.INTEGER);
    plan.nodes("").features.put("graph_id", ids);
    String global = "SELECT (c0::BIGINT + base)::VARCHAR AS c0, (c1::BIGINT + base)::VARCHAR AS c1";
    return edges.in(db.store(global + " FROM " + local));
  }

  private void addTyped(Path raw) {
    Path countFile = raw.resolve("num-node-dict" + CSV);
    List<List<String>> counts = rows(countFile);
    if (counts.size() != 2
        || !counts.get(1).stream().allMatch(count -> count.matches("\\d{1,18}"))) {
      throw Checks.refuse(
          "%s is not one line of types and one of counts; import one typed graph at a time",
          countFile);
    }
    for (int i = 0; i < counts.getFirst().size(); i++) {
      String type = counts.getFirst().get(i);
      plan.fix(type, countFile.toString(), Long.parseLong(counts.get(1).get(i)), 0);
      Function<String, Path> file =
          name ->
              raw.resolve(name.startsWith("node-label") ? "node-label" : "node-feat", type, name);
      addNodeFiles(plan.nodes(type), name -> Optional.of(file.apply(name)).filter(Files::exists));
    }
    for (List<String> triplet : rows(raw.resolve("triplet-type-list" + CSV))) {
      Path folder = raw.resolve("relations").resolve(String.join("___", triplet));
      Table ends = ends(folder.resolve("edge" + CSV));
      Optional<Path> features =
          Optional.of(folder.resolve("edge-feat" + CSV)).filter(Files::exists);
      plan.add(EdgeType.of(String.join(":", triplet)), withFeatures(ends, features));
    }
  }

  private void addSets(List<Path> splits) {
    for (Path split : splits) {
      boolean used = false;
      List<Path> own = SETS.stream().map(set -> split.resolve(set + CSV)).toList();
      for (Plan.Graphs graphs : plan.graphs) {
        if (graphs.sets().isEmpty() && Files.exists(own.getFirst())) {
          own.forEach(
              f ->
                  graphs
                      .sets()
                      .put(own.indexOf(f), TextTables.bare(context, f, 1, "a graph's number")));
          used = true;
        }
      }
      for (Map.Entry<String, Plan.Nodes> type : plan.nodes.entrySet()) {
        Plan.Nodes nodes = type.getValue();
        Path folder = split.resolve(type.getKey());
        List<Path> files = SETS.stream().map(set -> folder.resolve(set + CSV)).toList();
        if (plan.graphs.isEmpty()
            && nodes.labels != null
            && nodes.sets.isEmpty()
            && Files.exists(files.getFirst())) {
          files.forEach(f -> nodes.sets.put(files.indexOf(f), new Plan.Members(bare(f), false)));
          used = true;
        }
      }
      if (!used) {
        context.note(
            "%s: not imported; only the first split of labelled nodes or graphs is", split);
      }
    }
  }

  private Table ends(Path file) {
    return TextTables.bare(context, file, 2, "a source and a target").asEdges();
  }

  private Table withFeatures(Table edges, Optional<Path> file) {
    return file.map(values -> new Sources(context).beside(edges, bare(values), "edge-feat"))
        .orElse(edges);
  }

  private Table counts(Path file) {
    Table table = bare(file);
    table.require(table.column(0), "NOT regexp_full_match(c0, '\\d{1,12}')", "give a count");
    return table;
  }

  private List<List<String>> rows(Path file) {
    return context.db().rows("FROM " + bare(file).relation());
  }

  private Table bare(Path file) {
    return TextTables.bare(context, file);
  }
}
