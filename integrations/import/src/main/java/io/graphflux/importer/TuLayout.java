package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * A collection of TU Dortmund: NAME_A.txt lists the edges of all graphs, and line i of
 * NAME_graph_indicator.txt gives the graph of node i. Both count from 1.
 */
record TuLayout(Context context, Plan plan) {
  static final String INDICATOR = "_graph_indicator.txt";

  private static final int MOST_LABELS = 100_000;

  /**
   * Adds the collection in {@code folder}, or in its folder raw as PyG keeps it, if there is one.
   */
  boolean add(Path folder) {
    Set<Path> unused = new TreeSet<>(Sources.children(folder));
    unused.addAll(Sources.children(folder.resolve("raw")));
    List<Path> found = unused.stream().filter(file -> file.toString().endsWith(INDICATOR)).toList();
    if (found.isEmpty()) {
      return false;
    } else if (found.size() > 1 || !context.settings().aboutNodes.isEmpty()) {
      throw Checks.refuse(
          "%s holds several TU collections, or is given with other inputs about nodes; import one alone, from a folder of its own",
          folder);
    }
    String prefix = Sources.name(found.getFirst()).replace(INDICATOR, "_");
    Function<String, Path> file = name -> found.getFirst().resolveSibling(prefix + name + ".txt");
    unused.removeIf(path -> !Sources.name(path).startsWith(prefix));
    Function<String, Optional<Path>> take =
        name -> Optional.of(file.apply(name)).filter(unused::remove);
    Function<String, Path> need = name -> take.apply(name).orElse(file.apply(name));

    Table graphs = TextTables.bare(context, need.apply("graph_indicator"), 1, "a graph's number");
    graphs.requireWhole(graphs.column(0), 1, Integer.MAX_VALUE, "give a graph's number");
    String members =
        context.db().store("SELECT rowid + 1 AS c0, c0::BIGINT - 1 AS c1 FROM " + graphs);
    Table nodes = Table.unnamed(context.db(), graphs.origin(), members, 2, Column.Kind.INTEGER);
    plan.add(EdgeType.UNTYPED, withValues(edges(need.apply("A"), nodes), "edge", take));
    addNodes(withValues(nodes, "node", take));
    take.apply("graph_labels")
        .ifPresent(path -> addTask(nodes, path, NodeLabels.Meaning.GRAPH_CLASSES));
    take.apply("graph_attributes")
        .ifPresent(path -> addTask(nodes, path, NodeLabels.Meaning.GRAPH_QUANTITIES));
    if (!unused.isEmpty()) {
      context.note(
          "%s: %s not imported", folder, Context.list(unused.stream().map(Sources::name).toList()));
    }
    return true;
  }

  private Table edges(Path file, Table nodes) {
    Table edges = TextTables.bare(context, file, 2, "a source and a target").asEdges();
    for (Column end : edges.columns()) {
      edges.requireWhole(end, 1, nodes.size(), "give a line of " + nodes.origin());
    }
    context
        .db()
        .refuseAny(
            edges.origin(),
            "SELECT e.rowid + 1, s.c1 + 1, d.c1 + 1 FROM %1$s e JOIN %2$s s ON s.c0 = e.c0::BIGINT JOIN %2$s d ON d.c0 = e.c1::BIGINT WHERE s.c1 <> d.c1 ORDER BY 1"
                .formatted(edges, nodes),
            "data row %s joins the graphs %s and %s; give two nodes of one graph");
    return edges.in(
        context
            .db()
            .store("SELECT c0::BIGINT::VARCHAR AS c0, c1::BIGINT::VARCHAR AS c1 FROM " + edges));
  }

  /** The rows with their attributes and then their labels, as PyG joins them. */
  private Table withValues(Table rows, String kind, Function<String, Optional<Path>> take) {
    Table described =
        take.apply(kind + "_attributes")
            .map(file -> new Sources(context).beside(rows, numbers(file), "attribute"))
            .orElse(rows);
    return take.apply(kind + "_labels")
        .map(file -> withOneHot(described, TextTables.bare(context, file)))
        .orElse(described);
  }

  /** Checked before they are joined to others, so that a fault is found in its own file. */
  private Table numbers(Path file) {
    Table table = TextTables.bare(context, file);
    for (Column column : table.columns()) {
      String unfit =
          "NOT is_blank(%s) AND NOT coalesce(abs(%s) < 3.4e38, false)"
              .formatted(column.sql(), table.number(column));
      table.require(column, unfit, "write a plain number that fits float32");
    }
    return table;
  }

  /**
   * Each column becomes a vector with a place for every number from its least to its greatest. Its
   * name says so, which keeps a model from another collection's.
   */
  private Table withOneHot(Table rows, Table labels) {
    StringJoiner name = new StringJoiner(", ", "one-hot labels ", "");
    StringJoiner vectors = new StringJoiner(", ", "SELECT flatten([", "]) AS c0 FROM " + labels);
    for (Column column : labels.columns()) {
      labels.requireWhole(column, -MOST_LABELS, MOST_LABELS, "give a label");
      String value = column.sql() + "::BIGINT";
      long[] span = context.db().numbers("SELECT min(%1$s), max(%1$s) FROM %2$s", value, labels);
      name.add(span[0] + " to " + span[1]);
      vectors.add(
          "list_transform(range(%s, %s), lambda i: (i = %s)::FLOAT)"
              .formatted(span[0], span[1] + 1, value));
    }
    Table ones =
        Table.unnamed(
            context.db(),
            labels.origin(),
            context.db().store(vectors.toString()),
            1,
            Column.Kind.LIST);
    return new Sources(context).beside(rows, ones, name.toString());
  }

  /** Lists the nodes graph by graph. Their lines become their ids, so any order can be undone. */
  private void addNodes(Table nodes) {
    Database db = context.db();
    String ordered = db.store("FROM %s ORDER BY c1, c0", nodes);
    List<Column> columns = new ArrayList<>(nodes.columns().subList(2, nodes.columns().size()));
    columns.addFirst(nodes.column(0).named("id"));
    plan.nodes("").table = Table.of(db, nodes.origin(), ordered, columns, true);
    String graphs = db.store("SELECT c1 AS c0 FROM " + ordered);
    plan.nodes("")
        .features
        .put("graph_id", Table.unnamed(db, nodes.origin(), graphs, 1, Column.Kind.INTEGER));
    if (db.count(ordered + " WHERE c0 <> rowid + 1") > 0) {
      context.note(
          "%s: the nodes are numbered anew, graph by graph, and keep their ids", nodes.origin());
    }
  }

  private void addTask(Table nodes, Path labels, NodeLabels.Meaning meaning) {
    long count = context.db().numbers("SELECT max(c1) + 1 FROM " + nodes)[0];
    String ranges =
        """
        SELECT node, count(c0) AS size, (sum(count(c0)) OVER (ORDER BY node))::BIGINT - size AS base
        FROM range(%s) r(node) LEFT JOIN %s ON c1 = node GROUP BY node
        """
            .formatted(count, nodes);
    plan.graphs.add(
        new Plan.Graphs(
            "(" + ranges + ")", count, TextTables.withGaps(context, labels), meaning, Map.of()));
  }
}
