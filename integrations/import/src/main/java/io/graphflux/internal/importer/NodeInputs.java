package io.graphflux.internal.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.importer.ColumnRole;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds which nodes a type has, and which node each row of its inputs describes. */
final class NodeInputs {
  private static final String UNIT = "'-+|\\(.*\\)|\\[.*\\]'";
  private static final String THOUSANDS = "'-?[1-9]\\d{0,2}([.,\\pZ]\\d{3})+'";
  private static final String FLOAT = "'-?(\\d+[.,]0+|\\d([.,]\\d+)?[eE]\\+\\d\\d)'";
  private static final int MOST_ID_CANDIDATES = 16;

  /**
   * A stored table whose rows are known to be nodes, in their order.
   *
   * @param node the expression for a row's node
   * @param taken the columns that have a role; callers add to it
   */
  record Rows(Table table, String node, List<Column> taken) {}

  private final Context context;
  private final Database db;
  private final String type;
  private final List<NodeSet.Use> uses;

  /** The distinct ids that edges use. */
  private final String used;

  private final Map<Source, Table> stored = new HashMap<>();
  private final Map<Source, Column> idColumns = new HashMap<>();
  private final NodeSet nodes;

  NodeInputs(Context context, String type, Plan.Nodes plan, List<NodeSet.Use> uses) {
    this.context = context;
    this.db = context.db();
    this.type = type;
    this.uses = uses;
    this.used =
        db.store(
            "import",
            uses.isEmpty()
                ? "SELECT 0::BIGINT AS id_k, '' AS id_t WHERE false"
                : uses.stream()
                    .map(use -> "SELECT id_k, id_t FROM " + use.query())
                    .collect(Collectors.joining(" UNION ALL ", "SELECT DISTINCT * FROM (", ")")));
    List<Source> inputs = new ArrayList<>(Stream.<Source>ofNullable(plan.table).toList());
    inputs.addAll(plan.features.values());
    int listing = inputs.size();
    Optional.ofNullable(plan.labels).ifPresent(inputs::add);
    for (Source input : inputs) {
      if (input instanceof Table table) {
        stored.put(table, table.stored(db));
        if (!plan.positional) {
          boolean needed =
              input.equals(plan.table)
                  ? plan.range == null
                  : input.equals(plan.labels) && table.columns().size() == 2;
          idColumn(table(table), needed).ifPresent(id -> idColumns.put(table, id));
        }
      }
    }
    this.nodes = findNodes(plan, inputs, listing);
    nodes.describe(context, type);
  }

  NodeSet nodes() {
    return nodes;
  }

  /** The first {@code listing} inputs have a row for every node; labels need not. */
  private NodeSet findNodes(Plan.Nodes plan, List<Source> inputs, int listing) {
    Optional<Source> keyed =
        inputs.stream().limit(listing).filter(idColumns::containsKey).findFirst();
    Optional<Source> positional =
        inputs.stream().filter(input -> !idColumns.containsKey(input)).findFirst();
    NodeSet found;
    String remedy = "correct the id, or the number of nodes";
    if (plan.range != null) {
      found = NodeSet.of(db, plan.range);
    } else if (keyed.isPresent()) {
      Table table = table(keyed.get());
      Column id = requireNonNull(idColumns.get(keyed.get()));
      NodeSet.requireDistinct(db, table, id);
      table.require(
          db,
          id,
          "rowid = (SELECT max(rowid) FROM %s) AND lower(%2$s) IN ('total', 'totals', 'sum') AND %2$s NOT IN (SELECT %3$s FROM %4$s)"
              .formatted(table.relation(), id.text(), NodeSet.ID, used),
          "remove the row of totals, or move it up if it is a node");
      boolean followed =
          positional.isPresent() || plan.sets.values().stream().anyMatch(Plan.Members::mask);
      found = NodeSet.of(db, table.origin(), NodeSet.Use.of(table, id).query(), "r", !followed);
      remedy = "add that node, remove the edge, or name the column of ids with --id-column";
    } else if (positional.isPresent()) {
      String origin = positional.get().origin();
      found =
          NodeSet.of(
              db,
              new Plan.Range(origin, NodeSet.checkedCount(origin, rowCount(positional.get())), 0));
      remedy =
          "row i of that file describes the node with the id i, unless --nodes lists the ids in the order of its rows";
    } else {
      requireOneSpelling();
      return NodeSet.of(db, "the edges", used, "id_k NULLS LAST, id_t", true);
    }
    if (db.count(found.unknown(used)) > 0) {
      found.requireKnown(db, uses, remedy);
    }
    return found;
  }

  /**
   * The column of ids: as chosen, by its name if the edges agree, or else the one that the edges
   * refer to.
   */
  private Optional<Column> idColumn(Table table, boolean needed) {
    Optional<Column> chosen = context.roles().all(table, ColumnRole.ID).stream().findFirst();
    if (chosen.isPresent() || (table.columns().size() == 1 && !needed)) {
      return chosen;
    }
    Optional<Column> named = context.roles().one(table, ColumnRole.ID, List.of());
    List<Column> free =
        context.roles().free(table, List.of()).stream()
            .filter(column -> column.kind() != Column.Kind.LIST)
            .toList();
    Optional<Column> likely = named.or(() -> free.stream().findFirst());
    long wanted = db.count(used);
    Optional<Column> found =
        likely.filter(column -> 2 * matches(table, column, named.isEmpty()) >= wanted);
    if (found.isEmpty() && table.named()) {
      List<Column> fitting =
          free.stream()
              .limit(MOST_ID_CANDIDATES)
              .filter(column -> matches(table, column, true) == wanted)
              .toList();
      found = fitting.size() == 1 ? Optional.of(fitting.getFirst()) : found;
    }
    Optional<Column> id = found.or(() -> needed ? likely : named);
    id.ifPresent(
        column ->
            context.note(
                "%s: ids from the column \"%s\"%s",
                table.origin(),
                Io.excerpt(column.name()),
                id.equals(likely) ? "" : ", the only one that holds all ids of the edges"));
    return id;
  }

  /** How many of the edges' ids a column holds; -1 if it must be {@code distinct} and is not. */
  private long matches(Table table, Column column, boolean distinct) {
    if (distinct
        && db.numbers(
                    "SELECT count(*) - count(DISTINCT %s) FROM %s"
                        .formatted(column.sql(), table.relation()))[0]
            > 0) {
      return -1;
    }
    return db.count(
        "%s e SEMI JOIN %s i ON e.id_k IS NOT DISTINCT FROM i.id_k AND e.id_t IS NOT DISTINCT FROM i.id_t"
            .formatted(used, NodeSet.Use.of(table, column).query()));
  }

  /** An input's rows by node. If {@code complete}, every node must have one. */
  Rows rows(Source input, boolean complete) {
    Table table = table(input);
    Column id = idColumns.get(input);
    if (id == null) {
      requireOneRowEach(table);
      return new Rows(table, "rowid", new ArrayList<>());
    }
    NodeSet.requireDistinct(db, table, id);
    Rows rows = byId(table, id);
    if (complete) {
      requireOneRowEach(table);
    }
    return rows;
  }

  /** The rows of a stored table, by the nodes that a column names. */
  Rows byId(Table table, Column id) {
    NodeSet.Use use = NodeSet.Use.of(table, id);
    nodes.requireKnown(db, List.of(use), "correct the id, or list all nodes with --nodes");
    String join = " e" + nodes.join("id");
    List<Column> taken = new ArrayList<>(List.of(id));
    if (db.count(use.query() + join + " WHERE " + nodes.node("id") + " <> e.r - 1") == 0) {
      return new Rows(table, "rowid", taken);
    }
    String ordered =
        db.store(
            table.origin(),
            "SELECT %s AS node, e.* FROM (SELECT %s, %s AS r, * FROM %s)%s ORDER BY 1"
                .formatted(nodes.node("id"), id.asId("id"), table.row(), table.relation(), join));
    return new Rows(table.reorderedIn(ordered), "node", taken);
  }

  void requireOneRowEach(Source input) {
    long rows = rowCount(input);
    if (rows != nodes.count()) {
      throw Checks.refuse(
          "%s has %d rows for the %d nodes%s of %s; give one row a node",
          input.origin(), rows, nodes.count(), Checks.ofType(type), nodes.origin());
    }
  }

  private long rowCount(Source input) {
    return switch (input) {
      case Table table -> db.count(table(table).relation());
      case Source.Dense array -> array.file().rows();
      case Source.Sparse matrix -> matrix.rows();
    };
  }

  /**
   * Where only the edges list the nodes, any slip would become a node. Among numbers, a missing
   * value or a spreadsheet's second spelling of a number is surely one.
   */
  private void requireOneSpelling() {
    if (db.count(used + " WHERE id_t IS NOT NULL") == 0) {
      return;
    }
    if (db.first(
            "SELECT 1 FROM %s WHERE NOT coalesce(regexp_full_match(id_t, %s), false)"
                .formatted(used, FLOAT))
        .isEmpty()) {
      throw Checks.refuse(
          "%s has ids written as floating-point numbers, such as \"%s\"; save them as integers, as with astype(int) or fmt=\"%%d\", or list them with --nodes if they are text",
          uses.getFirst().origin(),
          Io.excerpt(db.first("SELECT min(id_t) FROM " + used).orElseThrow().getFirst()));
    }
    String slips =
        db.store(
            "import",
            """
            SELECT id_t FROM %1$s WHERE id_t IS NOT NULL AND (
              regexp_matches(id_t, '^-?\\d+\\.(0+|\\d+[eE][-+]?\\d+)$')
                AND try_cast(id_t AS DOUBLE) IN (SELECT id_k::DOUBLE FROM %1$s)
              OR (is_blank(id_t) OR regexp_matches(id_t, '^#[A-Z/0]+[!?]$'))
                AND (SELECT count(id_k) > count(id_t) FROM %1$s)
              OR (SELECT count(id_k) > 0 AND bool_and(regexp_full_match(id_t, %2$s)) FROM %1$s))
            """
                .formatted(used, THOUSANDS));
    for (NodeSet.Use use : uses) {
      db.first(
              "SELECT r, id_t FROM %s SEMI JOIN %s USING (id_t) ORDER BY r"
                  .formatted(use.query(), slips))
          .ifPresent(
              found -> {
                throw Checks.refuse(
                    "%s: data row %s has the id \"%s\" among whole numbers; write it as one, or list it with --nodes if it is a node of its own",
                    use.origin(), found.get(0), Io.excerpt(found.get(1)));
              });
    }
    uses.forEach(this::requireNoCaption);
  }

  /**
   * Units under the header, or a total under the rows, would become nodes. They show as a word
   * found in no other row: the only one among numbers, or the only dash or text in brackets.
   */
  private void requireNoCaption(NodeSet.Use use) {
    long last = db.count(use.query());
    String outer =
        "SELECT r, id_t, regexp_full_match(id_t, %s) FROM %s WHERE r IN (1, %s) AND regexp_matches(id_t, '[^-+.,\\deE\\pZ]|^-+$') ORDER BY r"
            .formatted(UNIT, use.query(), last);
    for (List<String> found : last < 2 ? List.<List<String>>of() : db.rows(use.origin(), outer)) {
      String row = found.get(0);
      String alike =
          found.get(2).equals("true")
              ? "regexp_full_match(id_t, " + UNIT + ")"
              : "id_t IS NOT NULL";
      String same = "id_t = " + Database.literal(found.get(1));
      if (!occursElsewhere(use, row, alike)
          && uses.stream().noneMatch(other -> occursElsewhere(other, row, same))) {
        throw Checks.refuse(
            "%s: data row %s has the id \"%s\", unlike all the others, as a row of %s would; remove the row, or list the nodes with --nodes if it is an edge",
            use.origin(), row, Io.excerpt(found.get(1)), row.equals("1") ? "units" : "totals");
      }
    }
  }

  private boolean occursElsewhere(NodeSet.Use use, String row, String condition) {
    return db.first("SELECT r FROM %s WHERE r <> %s AND %s".formatted(use.query(), row, condition))
        .isPresent();
  }

  private Table table(Source input) {
    return stored.computeIfAbsent(input, new Sources(context)::table);
  }
}
