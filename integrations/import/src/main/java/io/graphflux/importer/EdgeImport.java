package io.graphflux.importer;

import io.graphflux.dataset.DatasetDraft;
import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.importer.ImportReport.EdgeCounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Maps, counts, splits, mirrors and writes edges. */
final class EdgeImport {
  /** The name of a relation that reverses another. Such relations are written last. */
  static final String REVERSE = "(?i)(rev|inv)(erse)?[-_].*|.*[-_](rev|inv)(erse)?";

  private static final String MIRRORED = "e.s = o.d AND e.d = o.s";
  private static final String WITHOUT_HELD_OUT =
      "(FROM %1$s WHERE (%2$s) NOT IN (SELECT %2$s FROM %3$s WHERE part > 0))";
  private static final int MOST_RELATIONS = 1000;

  private final Context context;
  private final Database db;
  private final ArrayWriter arrays;
  private final DatasetDraft.@Nullable Sets task;
  private final Map<String, EdgeCounts> counts = new TreeMap<>();

  /** The links that have been split, each with its {@code part}. */
  private final Map<EdgeType, String> split = new LinkedHashMap<>();

  /** With a {@code task}, the edges are split into it: if any have labels, only those. */
  EdgeImport(Context context, ArrayWriter arrays, DatasetDraft.@Nullable Sets task) {
    this.context = context;
    this.db = context.db();
    this.arrays = arrays;
    this.task = task;
  }

  Map<String, EdgeCounts> counts() {
    return Collections.unmodifiableMap(counts);
  }

  void write(EdgeRows rows, NodeSet from, NodeSet to) throws IOException {
    Table table = rows.table();
    List<String> values =
        new ArrayList<>(List.of(from.node("s") + " AS s", to.node("d") + " AS d"));
    rows.values().forEach((name, sql) -> values.add(sql + " AS " + name));
    Column column = rows.relation().orElse(null);
    if (column != null) {
      table.require(column, column.sql() + " IS NULL", "give every edge a relation");
      // A colon parts the three names of an edge type.
      values.add("replace(" + column.text() + ", ':', '%3A') AS relation");
    }
    String known =
        from.join("s") + to.join("d") + " WHERE " + from.holds("s") + " AND " + to.holds("d");
    String mapped =
        db.store(
            "SELECT %s, e.rowid + 1 AS r FROM %s e%s", String.join(", ", values), table, known);
    long dropped = table.size() - db.count(mapped);
    if (dropped == table.size()) {
      throw Checks.refuse(
          "%s has no edge between listed nodes; name the column of ids with --id-column",
          table.origin());
    } else if (dropped > 0) {
      context.note("%s: %,d edges to unlisted nodes are dropped", table.origin(), dropped);
    }
    db.drop(table);
    if (column == null) {
      writeType(rows, rows.type(), mapped);
    } else {
      String names =
          "SELECT DISTINCT relation FROM %s ORDER BY regexp_full_match(relation, '%s'), 1 LIMIT %s";
      List<List<String>> relations = db.rows(names, mapped, REVERSE, MOST_RELATIONS + 1);
      if (relations.size() > MOST_RELATIONS) {
        throw Checks.refuse(
            "%s: the column %s holds over %d different relations; name another, or leave it out with --ignore-columns",
            table.origin(), column, MOST_RELATIONS);
      }
      for (List<String> found : relations) {
        EdgeType type = new EdgeType(rows.type().source(), found.get(0), rows.type().destination());
        String condition = " WHERE relation = " + Database.literal(found.get(0));
        writeType(rows, type, "(FROM " + mapped + condition + ")");
      }
    }
    db.drop(mapped);
  }

  private void writeType(EdgeRows rows, EdgeType type, String edges) throws IOException {
    boolean oneType = type.source().equals(type.destination());
    boolean undirected = context.settings().undirected;
    long read = db.count(edges);
    long duplicates = read - db.count("(SELECT DISTINCT (s::BIGINT << 32) + d FROM %s)", edges);
    long loops = oneType ? db.count(edges + " WHERE s = d") : 0;
    String kept = task != null ? split(rows, type, edges, task) : edges;
    long heldOut = read - db.count(kept);
    String forward = "SELECT *, false AS mirror FROM " + kept;
    String backward = "SELECT e.* REPLACE (e.d AS s, e.s AS d), true AS mirror FROM " + kept + " e";
    if (undirected && oneType) {
      boolean timed = rows.values().containsKey(EdgeRows.TIME);
      forward += " UNION ALL " + backward + " ANTI JOIN " + kept + " o ON " + MIRRORED;
      forward += timed ? " AND e.timestamp = o.timestamp" : "";
    }
    long stored = store(rows, type, forward);
    report(type, new EdgeCounts(read, duplicates, loops, heldOut, stored - read + heldOut));
    if (undirected && !oneType) {
      EdgeType reverse = new EdgeType(type.destination(), "rev_" + type.relation(), type.source());
      report(reverse, new EdgeCounts(0, 0, 0, 0, store(rows, reverse, backward)));
    }
  }

  /** Adds the sets, and gives the edges that stay in the graph. */
  private String split(EdgeRows rows, EdgeType type, String edges, DatasetDraft.Sets into)
      throws IOException {
    boolean byTime = context.settings().byTime;
    boolean wanted =
        rows.labels().isPresent() || !context.chosen().containsKey(ColumnRole.LINK_LABEL);
    if (wanted && byTime && !rows.values().containsKey(EdgeRows.TIME)) {
      throw Checks.refuse(
          "%s has no times to be split by; name their column with --time-column",
          rows.table().origin());
    }
    // A held-out link's copies and reverses would give it away, so they share its part.
    boolean oneType = type.source().equals(type.destination());
    String key = oneType ? "least(s, d) || ':' || greatest(s, d)" : "s || ':' || d";
    String links = "links" + Checks.ofType(type.name());
    for (EdgeType other : split.keySet()) {
      if (reverses(type, edges, other)) {
        context.note("%s reverse \"%s\", and are not split on their own", links, other.name());
        String reversed = "(SELECT d AS s, s AS d, part FROM " + split.get(other) + ")";
        return byTime ? edges : WITHOUT_HELD_OUT.formatted(edges, key, reversed);
      }
    }
    if (!wanted) {
      return edges;
    }
    List<Splits.Field> fields = new ArrayList<>();
    fields.add(new Splits.Field("seeds", "[s, d]", DataType.INT32, 2));
    String items = edges;
    if (rows.labels().isPresent()) {
      NodeLabels known = rows.labels().get();
      fields.add(new Splits.Field("labels", "label", known.type(), known.width()));
      items += " JOIN (SELECT node + 1 AS r, label FROM " + known.table() + ") USING (r)";
    }
    String parts = db.store("FROM %s ORDER BY r", Splits.deal(context, items, key));
    split.put(type, parts);
    String sizes = Splits.write(arrays, into, type.name(), parts, fields);
    String left =
        byTime
            ? "all stay in the graph, as a link sees only earlier edges"
            : "only the training links stay in the graph";
    context.note("%s are split %s: %s; %s", links, Splits.how(context.settings()), sizes, left);
    if (!byTime && db.count(parts) < db.count(edges)) {
      return WITHOUT_HELD_OUT.formatted(edges, key, parts); // Edges without a label stay too.
    }
    return byTime ? edges : "(FROM " + parts + " WHERE part = 0)";
  }

  /** Whether edges run against those of a type that is split: by their name, or most of them. */
  private boolean reverses(EdgeType type, String edges, EdgeType other) {
    String name =
        type.relation().replaceFirst("(?i)^(rev|inv)(erse)?[-_]|[-_](rev|inv)(erse)?$", "");
    String mirrored = edges + " e SEMI JOIN " + split.get(other) + " o ON " + MIRRORED;
    return type.source().equals(other.destination())
        && type.destination().equals(other.source())
        && ((type.relation().matches(REVERSE) && name.equals(other.relation()))
            || 2 * db.count(mirrored) > db.count(edges));
  }

  /**
   * Edges keep their order, unless they have weights or times: GraphBolt sorts edges by target but
   * leaves those values where they are, so such edges are stored in that order already.
   */
  private long store(EdgeRows rows, EdgeType type, String query) throws IOException {
    Set<String> values = rows.values().keySet();
    String order = values.contains(EdgeRows.WEIGHT) || values.contains(EdgeRows.TIME) ? "d, " : "";
    String columns = values.isEmpty() ? "" : ", r, " + String.join(", ", values);
    String sorted = db.store("SELECT s, d%s FROM (%s) ORDER BY %smirror, r", columns, query, order);
    Table edges = rows.table().reorderedIn(sorted);
    arrays.draft().edges(type.name(), arrays.edges(edges));
    for (String name : values) {
      FeatureKey key = FeatureKey.edge(type.name(), name);
      if (name.equals(Plan.FEATURE)) {
        arrays.feature(key, edges, rows.features().orElseThrow());
      } else {
        DataType as = name.equals(EdgeRows.TIME) ? DataType.INT64 : DataType.FLOAT32;
        arrays.attribute(key, sorted, as, 1);
      }
    }
    long count = edges.size();
    db.drop(edges);
    return count;
  }

  private void report(EdgeType type, EdgeCounts found) {
    if (counts.put(type.name(), found) != null) {
      throw Checks.refuse(
          "the edge type \"%s\" is made twice; rename a relation, or import without --undirected",
          type);
    }
    String held = String.format(Locale.ROOT, "; %,d held out", found.heldOut());
    String added = String.format(Locale.ROOT, "; %,d reverses added", found.reversed());
    String more = (found.heldOut() == 0 ? "" : held) + (context.settings().undirected ? added : "");
    String of = Checks.ofType(type.name());
    context.note(
        "%,d edges%s: %,d read, with %,d duplicates and %,d self-loops, which are kept%s",
        found.stored(), of, found.read(), found.duplicates(), found.selfLoops(), more);
  }
}
