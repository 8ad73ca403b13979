package io.graphflux.importer;

import static java.util.function.Predicate.not;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A table's edges, stored and checked, with their ends still as ids.
 *
 * @param table has the ends as {@code s_k, s_t, d_k, d_t}; see {@link Column#asId}
 * @param values the expressions for those of weight, timestamp and feat that it has
 * @param features how feat reads once it is stored
 */
record EdgeRows(
    EdgeType type,
    Table table,
    Optional<Column> relation,
    Map<String, String> values,
    Optional<Vectors> features,
    Optional<NodeLabels> labels) {
  /** The type of edges that have relations but were given no types. */
  static final EdgeType PLAIN = new EdgeType("node", "edge", "node");

  static final String WEIGHT = "weight";
  static final String TIME = "timestamp";

  /** The plain names of columns that would give a task's answers away, such as is_fraud. */
  private static final String ANSWERS =
      "(is|edge|link)?(labels?|class|target|(flagged)?fraud(ulent)?|laundering|sar|illicit|anomaly|spam|attack)(flag|label)?";

  private static final String RATINGS = ".*(ratings?|score)|stars|sign";

  /** A first row with as many nodes as the greatest id needs, and the number of further rows. */
  private static final String COUNTS =
      "rowid = 0 AND %2$s IN (d_k::VARCHAR, %3$s) AND s_k >= (SELECT greatest(max(s_k), max(d_k)) FROM %1$s WHERE rowid > 0)";

  static EdgeRows read(Context context, Plan.Edges edges) {
    Table input = edges.table();
    Database db = context.db().reading(input.origin());
    Ends ends = new Evidence(context, edges).ends();
    context.note("%s: edges go from %s", input.origin(), ends);
    List<Column> taken = new ArrayList<>(ends.columns());
    Set<String> kept =
        new LinkedHashSet<>(List.of(ends.source().asId("s"), ends.target().asId("d")));
    input.columns().stream().filter(not(taken::contains)).map(Column::holder).forEach(kept::add);
    Table table = input.in(db.store("SELECT %s FROM %s", String.join(", ", kept), input));
    db.drop(input);
    if (table.size() == 0) {
      throw Checks.refuse("%s has no edges; give a table with at least one", table.origin());
    }
    requireIds(table, ends.source(), "s");
    requireIds(table, ends.target(), "d");
    if (context.settings().header == null) {
      requireNoCounts(table, taken);
    }
    new IdSpaces(context, edges).requireOne(ends, table);

    Rows rows = new Rows(context, table, "", taken);
    Column first = table.column(0);
    if (rows.free().contains(first) && countsRows(table, first)) {
      context.note("%s: the column %s only counts the rows", table.origin(), first);
      taken.add(first);
    }
    boolean plain = rows.take(ends.relation()).isPresent() && edges.isUntyped();
    Optional<Column> time = Times.column(rows).or(() -> rows.take(unnamed(rows, true)));
    Map<String, String> values = new LinkedHashMap<>();
    Optional<Column> weight =
        rows.take(rows.find(ColumnRole.WEIGHT).or(() -> unnamed(rows, false)));
    weight.ifPresent(column -> values.put(WEIGHT, weights(context, table, column)));
    time.ifPresent(column -> values.put(TIME, context.times().of(table, column)));
    Optional<NodeLabels> labels =
        rows.chosen(ColumnRole.LINK_LABEL).stream().findFirst().map(column -> labels(rows, column));
    withholdAnswers(rows);
    Optional<Vectors> features = Vectors.features(rows);
    features.ifPresent(vectors -> values.put(Plan.FEATURE, vectors.sql()));
    if (context.settings().splitAsked && !context.chosen().containsKey(ColumnRole.LINK_LABEL)) {
      table.columns().stream()
          .filter(each -> table.named() ? isNamed(each, RATINGS) : weight.equals(Optional.of(each)))
          .forEach(each -> context.note("%s: %s", table.origin(), howToPredict(table, each)));
    }
    features = features.map(found -> new Vectors(Plan.FEATURE, found.width(), found.columns()));
    EdgeType type = plain ? PLAIN : edges.type();
    return new EdgeRows(type, table, ends.relation(), values, features, labels);
  }

  private static NodeLabels labels(Rows rows, Column column) {
    if (rows.taken().contains(column) || rows.chosen(ColumnRole.FEATURE).contains(column)) {
      throw Checks.refuse(
          "%s: the column %s is the label of the links, and another role would give it away; name it in no other flag",
          rows.table().origin(), column);
    }
    return NodeLabels.read(
        new Rows(rows.context(), rows.table()), List.of(column), NodeLabels.Meaning.LINK);
  }

  /** A column that is named as a label, or as that of the nodes, is a feature only on request. */
  private static void withholdAnswers(Rows rows) {
    Table table = rows.table();
    List<String> ofNodes =
        rows.context().settings().columns.getOrDefault(ColumnRole.LABEL, List.of());
    List<Column> same = Roles.named(rows.free(), ofNodes.stream().map(Column::plain).toList());
    for (Column column : rows.free()) {
      if (table.named() && (isNamed(column, ANSWERS) || same.contains(column))) {
        rows.taken().add(column);
        rows.context()
            .note(
                "%s: a label is no feature unless --feature-columns lists it; %s",
                table.origin(), howToPredict(table, column));
      }
    }
  }

  private static boolean isNamed(Column column, String pattern) {
    return Column.plain(column.name()).matches(pattern);
  }

  private static String howToPredict(Table table, Column column) {
    return "to predict the column " + column + ", give --link-label-column " + table.flag(column);
  }

  private static boolean countsRows(Table table, Column column) {
    String same = "try_cast(%s AS BIGINT) - rowid = %s";
    long most = Math.max(table.count(same, column.text(), 0), table.count(same, column.text(), 1));
    return most > 2 && most == table.size();
  }

  private static void requireNoCounts(Table table, List<Column> ends) {
    Column last = table.columns().getLast();
    String third = ends.contains(last) ? "NULL" : last.text();
    long rows = table.size() - 1;
    boolean text = !table.named() && last.kind() == Column.Kind.TEXT;
    if (text && rows > 2 && table.count(COUNTS, table, "'" + rows + "'", third) > 0) {
      throw Context.ask("%s may start with the numbers of nodes and edges", table.origin())
          .or("if its first row counts them", "--header")
          .or("if that is an edge", "--no-header");
    }
  }

  private static void requireIds(Table table, Column column, String end) {
    Column id = new Column(column.name(), end + "_t", Column.Kind.TEXT);
    String absent = "%1$s_k IS NULL AND %1$s_t IS NULL".formatted(end);
    table.require(id, absent, "give every edge both ends, or remove the row");
    if (column.kind() == Column.Kind.REAL || column.kind() == Column.Kind.FLOAT) {
      table.require(id, id.sql() + " IS NOT NULL", "save ids as integers");
    } else if (table.named() && column.name().length() > 1) {
      table.require(
          id, id.sql() + " = " + Database.literal(column.name()), "remove the repeated header");
    }
  }

  /** Edge lists without a header have a weight after the ends, a time, or both. */
  private static Optional<Column> unnamed(Rows rows, boolean time) {
    Table table = rows.table();
    boolean narrow = table.columns().size() <= 4;
    Predicate<Column> numbers = c -> 2 * table.count(table.number(c) + " NOTNULL") > table.size();
    Predicate<Column> times = c -> Times.areInstants(table, c) && (narrow || !numbers.test(c));
    Predicate<Column> weights = c -> narrow && table.columns().indexOf(c) > 1 && numbers.test(c);
    Stream<Column> first = rows.free().stream().limit(table.named() ? 0 : 3);
    return first.filter(time ? times : weights).findFirst();
  }

  private static String weights(Context context, Table table, Column column) {
    String number = table.number(column);
    String unfit = "NOT coalesce(abs(%s) < 3.4e38, false)".formatted(number);
    table.require(column, unfit, "every edge needs a weight: " + table.numberRemedy());
    long negative = table.count(number + " < 0");
    String warning =
        negative == 0 ? "" : "; " + negative + " are negative, so they cannot guide sampling";
    context.note("%s: weights from the column %s%s", table.origin(), column, warning);
    return number + "::FLOAT";
  }

  /** The ends of one node type, each as a query of {@code id_k, id_t} and the row {@code r}. */
  List<NodeSet.Use> uses(String nodeType) {
    return Stream.of("s", "d")
        .filter(end -> nodeType.equals(end.equals("s") ? type.source() : type.destination()))
        .map("(SELECT %1$s_k AS id_k, %1$s_t AS id_t, rowid + 1 AS r FROM "::formatted)
        .map(select -> new NodeSet.Use(table.origin(), select + table + ")"))
        .toList();
  }
}
