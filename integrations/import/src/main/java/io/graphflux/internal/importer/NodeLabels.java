package io.graphflux.internal.importer;

import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The labels of the nodes that have one.
 *
 * @param table has {@code node} and {@code label}, which is a list if {@code width} is over 1
 * @param classCount 0 if the labels are quantities
 * @param names the classes' names, if they were not numbers already
 */
record NodeLabels(String table, int width, int classCount, List<String> names) {
  private static final int MOST_CLASSES = 10_000;

  /** Reads labels from one column, or as a list from several. */
  static NodeLabels read(Context context, NodeInputs.Rows rows, List<Column> columns) {
    Table table = rows.table();
    Column first = columns.getFirst();
    Database db = context.db();
    boolean lists =
        columns.size() > 1
            || first.kind() == Column.Kind.LIST
            || db.count(
                    "%s WHERE regexp_matches(%s, '^\\[[-+.\\d\\s]|^[01](, ?[01]){2}')"
                        .formatted(table.relation(), first.text()))
                > 0;
    NodeLabels labels = lists ? lists(db, rows, columns) : single(db, rows, first);
    context.note(
        "%s: %,d nodes have labels, from the column %s: %s",
        table.origin(),
        db.count(labels.table),
        Context.list(columns.stream().map(Column::name).toList()),
        labels.classCount == 0
            ? "quantities, not classes"
            : labels.classCount
                + (labels.width > 1 ? " classes, any number a node" : " classes")
                + (labels.names.isEmpty()
                    ? ""
                    : ", numbered from 0 as " + Context.list(labels.names)));
    return labels;
  }

  private static NodeLabels lists(Database db, NodeInputs.Rows rows, List<Column> columns) {
    Table table = rows.table();
    Vectors vectors =
        Vectors.of(db, table, columns, true)
            .orElseThrow(
                () ->
                    Checks.refuse(
                        "%s has empty lists as labels; give each node one 0 or 1 a class",
                        table.origin()));
    String labels =
        db.store(
            table.origin(),
            "SELECT * FROM (SELECT %s::INTEGER AS node, %s::FLOAT[] AS label FROM %s) WHERE len(list_filter(label, lambda v: isfinite(v))) = %s"
                .formatted(rows.node(), vectors.sql(), table.relation(), vectors.width()));
    boolean flags =
        db.count(labels + " WHERE len(list_filter(label, lambda v: v NOT IN (0, 1))) > 0") == 0;
    return vectors.width() == 1
        ? new NodeLabels(
            db.store(table.origin(), "SELECT node, label[1] AS label FROM " + labels),
            1,
            flags ? 2 : 0,
            List.of())
        : new NodeLabels(labels, vectors.width(), flags ? vectors.width() : 0, List.of());
  }

  private static NodeLabels single(Database db, NodeInputs.Rows rows, Column column) {
    Table table = rows.table();
    String origin = table.origin();
    String filled = "NOT is_blank(" + column.text() + ")";
    String cells =
        db.store(
            origin,
            "SELECT %s::INTEGER AS node, %s AS v, %s AS x FROM %s WHERE %s"
                .formatted(
                    rows.node(), column.text(), table.number(column), table.relation(), filled));
    long[] counts =
        db.numbers(
            """
            SELECT count(*), count(*) FILTER (regexp_full_match(v, '[-+]?[\\d.,]+') OR x IS NOT NULL),
              count(*) FILTER (x = floor(x)), count(*) FILTER (x BETWEEN -1 AND %s - 1),
              count(*) FILTER (abs(x) = 1), count(*) FILTER (x = -1), count(DISTINCT x) FROM %s
            """
                .formatted(MOST_CLASSES, cells));
    long total = counts[0];
    if (total == 0 && column.kind() == Column.Kind.TEXT) {
      throw Checks.refuse(
          "%s has no labels in the column \"%s\"; fill it in, or name another with --label-column",
          origin, Io.excerpt(column.name()));
    }
    if (2 * counts[1] <= total) {
      return classes(db, table, column, cells, "v");
    }
    table.require(
        db,
        column,
        "%s AND NOT coalesce(abs(%s) < 3.4e38, false)".formatted(filled, table.number(column)),
        "the other labels are numbers; " + table.numberRemedy());
    if (counts[2] < total || counts[6] > MOST_CLASSES) {
      return new NodeLabels(
          db.store(origin, "SELECT node, x AS label FROM " + cells), 1, 0, List.of());
    }
    // -1 marks a node without a label, unless the labels are -1 and 1.
    if (counts[3] < total || (counts[4] == total && counts[5] > 0)) {
      return classes(db, table, column, cells, "x::HUGEINT");
    }
    String labels =
        db.store(origin, "SELECT node, x::BIGINT AS label FROM " + cells + " WHERE x >= 0");
    return new NodeLabels(
        labels, 1, (int) db.numbers("SELECT max(label) + 1 FROM " + labels)[0], List.of());
  }

  private static NodeLabels classes(
      Database db, Table table, Column column, String cells, String value) {
    List<String> names =
        db
            .rows(
                table.origin(),
                "SELECT DISTINCT %s FROM %s ORDER BY 1 LIMIT %s"
                    .formatted(value, cells, MOST_CLASSES + 1))
            .stream()
            .map(List::getFirst)
            .toList();
    if (names.size() > MOST_CLASSES) {
      throw Checks.refuse(
          "%s: the column \"%s\" has over %d different labels; name another with --label-column, or leave it out with --ignore-columns",
          table.origin(), Io.excerpt(column.name()), MOST_CLASSES);
    }
    Map<String, String> spellings = new HashMap<>();
    for (String name : names) {
      String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
      String other = spellings.put(plain.replaceFirst("(?<=\\p{L})\\.$", ""), name);
      if (other != null && name.length() > 1) {
        throw Checks.refuse(
            "%s: the labels %s differ only in letter case, letter form or a full stop; spell each class one way",
            table.origin(), Context.list(List.of(other, name)));
      }
    }
    String labels =
        db.store(
            table.origin(),
            "SELECT node, dense_rank() OVER (ORDER BY %s) - 1 AS label FROM %s"
                .formatted(value, cells));
    return new NodeLabels(labels, 1, names.size(), names);
  }

  /** Whether a column called "label" holds what drawing tools mean by it: a name for each node. */
  static boolean areCaptions(Database db, Table table, Column column) {
    if (column.kind() != Column.Kind.TEXT) {
      return false;
    }
    long[] counts =
        db.numbers(
            "SELECT count(%1$s), count(DISTINCT %1$s), count(*) FILTER (regexp_matches(%1$s, '^[-+.\\d\\[]')) FROM %2$s"
                .formatted(column.sql(), table.relation()));
    return counts[0] == 0
        || (counts[0] > 10 && 10 * counts[1] > 9 * counts[0] && 2 * counts[2] < counts[0]);
  }
}
