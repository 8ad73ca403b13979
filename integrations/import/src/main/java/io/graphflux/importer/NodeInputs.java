package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds which nodes a type has, and which node each row of its inputs describes. */
final class NodeInputs {
  private static final int MOST_ID_CANDIDATES = 16;
  private static final String FROM_EDGES = "the edges";

  private final Context context;
  private final Database db;
  private final String type;
  private final List<NodeSet.Use> uses;

  /** The distinct ids that edges use. */
  private final String used;

  private final Map<Source, Table> stored = new HashMap<>();
  private final Map<Source, Column> idColumns = new HashMap<>();

  /** The nodes that the inputs describe. */
  final NodeSet nodes;

  /** Those, and after them any that the edges add. */
  final NodeSet reached;

  NodeInputs(Context context, String type, Plan.Nodes plan, List<NodeSet.Use> uses) {
    this.context = context;
    this.db = context.db();
    this.type = type;
    this.uses = uses;
    String all = uses.stream().map(use -> " UNION ALL FROM " + use).collect(Collectors.joining());
    // Numbers alone are hashed faster than pairs of a number and a text.
    String distinct =
        "SELECT DISTINCT id_k, NULL::VARCHAR AS id_t FROM %1$s WHERE id_k IS NOT NULL UNION ALL SELECT DISTINCT NULL, id_t FROM %1$s WHERE id_t IS NOT NULL";
    this.used =
        db.store(distinct, "(SELECT 0::BIGINT AS id_k, '' AS id_t, 0 WHERE false" + all + ")");
    List<Source> inputs = new ArrayList<>(Stream.<Source>ofNullable(plan.table).toList());
    inputs.addAll(plan.features.values());
    int listing = inputs.size();
    Optional.ofNullable(plan.labels).ifPresent(inputs::add);
    for (Source input : inputs) {
      if (input instanceof Table table && !plan.positional) {
        boolean pairs = input.equals(plan.labels) && table.columns().size() == 2;
        boolean needed = input.equals(plan.table) ? plan.range == null : pairs;
        idColumn(table(table), needed).ifPresent(id -> idColumns.put(table, id));
      }
    }
    this.nodes = findNodes(plan, inputs, listing);
    this.reached = nodes.origin().equals(FROM_EDGES) ? nodes : withUnlisted();
    reached.describe(context, type);
  }

  private NodeSet withUnlisted() {
    long unlisted = db.count(nodes.unknown(used));
    if (unlisted == 0 || context.settings().unlisted == Importer.Unlisted.DROP) {
      return nodes;
    }
    if (context.settings().unlisted == Importer.Unlisted.ADD) {
      context.note(
          "%,d nodes%s are only in the edges; their features are 0", unlisted, Checks.ofType(type));
      return nodes.and(db, used);
    }
    String remedy =
        idColumns.isEmpty()
            ? "; that file's rows describe the ids in turn, unless --nodes lists them"
            : "; correct it, or name the column of ids with --id-column";
    AmbiguousInputException question = Context.ask("%s%s", nodes.firstUnknown(db, uses), remedy);
    String strangers =
        "(SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s WHERE id_t IS NOT NULL)";
    if (nodes.text()
        && db.count(strangers, Column.tidy("id_t"), nodes.unknown(used), nodes.ids().get()) == 0) {
      question.or(Spellings.IF_TRIMMED, "--trim-ids");
    }
    throw question
        .or("to drop such edges", "--unlisted", "drop")
        .or("to add such nodes", "--unlisted", "add");
  }

  /** Rows count from 0, unless the edges use 1 to the last row, or are a TU data set's. */
  private int firstId(Source input, long rows) {
    String origin = input.origin();
    long[] ids = db.numbers("SELECT min(id_k), max(id_k), count(id_k) FROM " + used);
    if (context.settings().firstId != null) {
      return context.settings().firstId;
    }
    if (ids[1] == rows - 2 && numbersColumns(input)) {
      throw Context.ask(
              "%s has a row more than the edges need, and its first only numbers the columns",
              origin)
          .or("if it is a header, and all text tables have one", "--header")
          .or("if it describes the node 0", "--first-id", "0");
    }
    if (ids[0] > 0 && (ids[1] == rows || uses.getFirst().origin().endsWith("_A.txt"))) {
      context.note("%s: its first row describes the id 1, as the edges count from 1", origin);
      return 1;
    }
    if (ids[0] == 1 && ids[1] == rows - 1 && ids[2] == ids[1]) {
      throw Context.ask("%s has %s rows, and the edges have the ids 1..%s", origin, rows, ids[1])
          .or("if its first row is a node 0 without edges", "--first-id", "0")
          .or("if its first row is the node 1", "--first-id", "1");
    }
    return 0;
  }

  /** Whether a first row is 0, 1, 2 and so on, as pandas' default header is. */
  private boolean numbersColumns(Source input) {
    String first = "rowid = 0 AND %s = range(%s)::VARCHAR[]";
    return input instanceof Table table
        && !table.named()
        && table(table).count(first, Column.list(table.columns()), table.columns().size()) > 0;
  }

  /** The first {@code listing} inputs have a row for every node; labels need not. */
  private NodeSet findNodes(Plan.Nodes plan, List<Source> inputs, int listing) {
    Optional<Source> keyed =
        inputs.stream().limit(listing).filter(idColumns::containsKey).findFirst();
    Optional<Source> positional =
        inputs.stream().filter(input -> !idColumns.containsKey(input)).findFirst();
    if (context.settings().firstId != null && (plan.range != null || keyed.isPresent())) {
      context.note("--first-id does not apply to the nodes%s, which have ids", Checks.ofType(type));
    }
    if (plan.range != null) {
      return NodeSet.of(db, plan.range);
    }
    if (keyed.isPresent()) {
      Table table = table(keyed.get());
      Column id = requireNonNull(idColumns.get(keyed.get()));
      NodeSet.requireDistinct(table, id);
      table.require(
          id,
          "rowid = (SELECT max(rowid) FROM %s) AND lower(%2$s) IN ('total', 'totals', 'sum') AND %2$s NOT IN (SELECT %3$s FROM %4$s)"
              .formatted(table, id.text(), NodeSet.ID, used),
          "remove the row of totals, or move it up if it is a node");
      boolean followed =
          positional.isPresent() || plan.sets.values().stream().anyMatch(Plan.Members::mask);
      return NodeSet.of(db, table.origin(), NodeSet.Use.of(table, id).query(), "r", !followed);
    }
    if (positional.isPresent()) {
      String origin = positional.get().origin();
      int rows = NodeSet.checkedCount(origin, rowCount(positional.get()));
      return NodeSet.of(db, new Plan.Range(origin, rows, firstId(positional.get(), rows)));
    }
    return NodeSet.of(
        db, FROM_EDGES, Spellings.nodes(context, used, uses), "id_k NULLS LAST, id_t", true);
  }

  /** As chosen, by its name if the edges agree, or else the one that the edges refer to. */
  private Optional<Column> idColumn(Table table, boolean needed) {
    Rows rows = new Rows(context, table);
    Optional<Column> chosen = rows.chosen(ColumnRole.ID).stream().findFirst();
    if (chosen.isPresent() || (table.columns().size() == 1 && !needed)) {
      return chosen;
    }
    Optional<Column> named = rows.find(ColumnRole.ID);
    List<Column> free =
        rows.free().stream().filter(column -> column.kind() != Column.Kind.LIST).toList();
    Optional<Column> likely = named.or(() -> free.stream().findFirst());
    long wanted = db.count(used);
    Optional<Column> found =
        likely.filter(column -> 2 * matches(table, column, named.isEmpty()) >= wanted);
    if (found.isEmpty() && table.named()) {
      Stream<Column> some = free.stream().limit(MOST_ID_CANDIDATES);
      List<Column> fitting = some.filter(each -> matches(table, each, true) == wanted).toList();
      found = fitting.size() == 1 ? Optional.of(fitting.getFirst()) : found;
    }
    Optional<Column> id = found.or(() -> needed ? likely : named);
    String why = id.equals(likely) ? "" : ", the only one that holds all ids of the edges";
    id.ifPresent(
        column -> context.note("%s: ids from the column %s%s", table.origin(), column, why));
    return id;
  }

  /** How many of the edges' ids a column holds; -1 if it must be {@code distinct} and is not. */
  private long matches(Table table, Column column, boolean distinct) {
    String repeats = "SELECT count(*) - count(DISTINCT %s) FROM %s";
    return distinct && db.numbers(repeats, column.sql(), table)[0] > 0
        ? -1
        : db.count("%s e SEMI JOIN %s i ON %s", used, NodeSet.Use.of(table, column), NodeSet.SAME);
  }

  /** An input's rows by node. If {@code complete}, every node must have one. */
  Rows rows(Source input, boolean complete) {
    Table table = table(input);
    Column id = idColumns.get(input);
    if (id == null) {
      requireOneRowEach(table);
      return new Rows(context, table);
    }
    NodeSet.requireDistinct(table, id);
    Rows rows = byId(table, id);
    if (complete) {
      requireOneRowEach(table);
    }
    return rows;
  }

  /** The rows of a stored table, by the nodes that a column names. */
  Rows byId(Table table, Column id) {
    NodeSet.Use use = NodeSet.Use.of(table, id);
    String fault = nodes.firstUnknown(db, List.of(use));
    if (!fault.isEmpty()) {
      throw Checks.refuse("%s; correct the id, or list all nodes with --nodes", fault);
    }
    String join = " e" + nodes.join("id");
    if (db.count(use + join + " WHERE " + nodes.node("id") + " <> e.r - 1") == 0) {
      return new Rows(context, table, id);
    }
    String query = "SELECT %s AS node, e.* FROM (SELECT %s, %s AS r, * FROM %s)%s ORDER BY 1";
    String ordered = db.store(query, nodes.node("id"), id.asId("id"), table.row(), table, join);
    return new Rows(context, table.reorderedIn(ordered), "node", new ArrayList<>(List.of(id)));
  }

  void requireOneRowEach(Source input) {
    long rows = rowCount(input);
    if (rows != nodes.count()) {
      AmbiguousInputException question =
          Context.ask(
              "%s has %d rows for the %d nodes%s of %s; give one row a node",
              input.origin(), rows, nodes.count(), Checks.ofType(type), nodes.origin());
      boolean header = rows == nodes.count() + 1L && numbersColumns(input);
      throw header ? question.or("if all text tables have a header", "--header") : question;
    }
  }

  private long rowCount(Source input) {
    return switch (input) {
      case Table table -> table(table).size();
      case Source.Dense array -> array.file().rows();
      case Source.Sparse matrix -> matrix.rows();
    };
  }

  private Table table(Source input) {
    return stored.computeIfAbsent(input, new Sources(context)::table);
  }
}
