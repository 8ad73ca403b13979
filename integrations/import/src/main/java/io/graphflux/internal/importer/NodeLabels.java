package io.graphflux.internal.importer;

import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.AmbiguousInputException.Reading;
import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.Importer.LabelKind;
import io.graphflux.internal.Checks;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The labels of the nodes that have one.
 *
 * @param table has {@code node} and {@code label}, which is a list if {@code width} is over 1
 * @param classCount 0 if the labels are quantities
 * @param names the classes' names, if they were not numbers already
 */
record NodeLabels(String table, int width, int classCount, List<String> names) {
  private static final int MOST_CLASSES = 10_000;

  /** Numbers below this are taken for those of classes even if some are not used. */
  private static final int FEW = 20;

  private static final String QUANTITIES = ".*(price|count|amount|cost|income|salary|total)|age";
  private static final String IS_NUMERIC = "regexp_matches(%s, '^[-+.\\d\\[]')";

  /** A node table's labels: by name or, without a header, a last column of words, as in LINQS. */
  static Optional<Column> column(Rows rows) {
    Table table = rows.table();
    if (!rows.chosen(ColumnRole.LABEL).isEmpty()) {
      return Optional.of(rows.chosen(ColumnRole.LABEL).getFirst());
    }
    Column last = table.columns().getLast();
    boolean words =
        !table.named()
            && rows.free().contains(last)
            && !rows.taken().isEmpty()
            && table.count(IS_NUMERIC, last.text()) == 0;
    // Beside a column x, y is a coordinate.
    boolean coordinates =
        Roles.named(rows.free(), List.of("x"))
            .filter(x -> x.kind() != Column.Kind.LIST)
            .isPresent();
    return rows.find(ColumnRole.LABEL)
        .filter(column -> !(coordinates && column.name().equalsIgnoreCase("y")))
        .or(() -> Optional.of(last).filter(_ -> words))
        .filter(column -> column.kind() != Column.Kind.TEXT || !areCaptions(table, column));
  }

  /** Reads one column, or a list from several. A layout has its classes {@code numbered}. */
  static NodeLabels read(Rows rows, List<Column> columns, boolean numbered) {
    Table table = rows.table();
    Column first = columns.getFirst();
    boolean lists =
        columns.size() > 1
            || rows.chosen(ColumnRole.INDICES).contains(first)
            || first.kind() == Column.Kind.LIST
            || table.count("regexp_matches(%s, '^\\[[-+.\\d\\s]|^[01](, ?[01]){2}')", first.text())
                > 0;
    NodeLabels labels = lists ? lists(rows, columns) : single(rows, first, numbered);
    String kind = labels.classCount == 0 ? "quantities, not" : String.valueOf(labels.classCount);
    kind += labels.classCount > 0 && labels.width > 1 ? " classes, any number a node" : " classes";
    kind += labels.names.isEmpty() ? "" : ", numbered from 0 as " + Context.list(labels.names);
    String share = table.db().count(labels.table) + " of its " + table.size();
    rows.context()
        .note(
            "%s: %s nodes have labels, from the column %s: %s",
            table.origin(), share, Column.show(columns), kind);
    return labels;
  }

  private static NodeLabels lists(Rows rows, List<Column> columns) {
    Database db = rows.table().db();
    Vectors vectors = Vectors.of(rows, columns, true);
    int width = vectors.width();
    if (width == 0) {
      throw Checks.refuse(
          "%s has empty lists as labels; give each node one 0 or 1 a class", rows.table().origin());
    }
    String all = rows.select(vectors.sql() + "::FLOAT[] AS label", "true");
    String labels =
        db.store("FROM %s WHERE len(list_filter(label, lambda v: isfinite(v))) = %s", all, width);
    long others =
        db.count(labels + " WHERE len(list_filter(label, lambda v: v NOT IN (0, 1))) > 0");
    boolean flags = others == 0 && rows.context().settings().labelKind != LabelKind.QUANTITY;
    labels = width == 1 ? db.store("SELECT node, label[1] AS label FROM " + labels) : labels;
    return new NodeLabels(labels, width, flags ? Math.max(2, width) : 0, List.of());
  }

  private static NodeLabels single(Rows rows, Column column, boolean numbered) {
    Table table = rows.table();
    Settings settings = rows.context().settings();
    String number = table.number(column);
    String missing = Database.literal(Objects.requireNonNullElse(settings.missingLabel, ""));
    String filled =
        "NOT (is_blank(%1$s) OR %1$s = %2$s OR coalesce(%3$s = point_number(%2$s), false))"
            .formatted(column.text(), missing, number);
    String cells =
        table.db().store(rows.select(column.text() + " AS v, " + number + " AS x", filled));
    String query =
        "SELECT count(*), count_if(regexp_full_match(v, '[-+]?[\\d.,]+') OR x IS NOT NULL), count_if(x = floor(x)), count(DISTINCT x) FROM ";
    long[] counts = table.db().numbers(query + cells);
    if (counts[0] == 0 && column.kind() == Column.Kind.TEXT) {
      throw Checks.refuse(
          "%s has no labels in the column %s; fill it in, or name another with --label-column",
          table.origin(), column);
    }
    if (2 * counts[1] <= counts[0] && settings.labelKind != LabelKind.QUANTITY) {
      return classes(table, column, cells, "v");
    }
    String unfit = "%s AND NOT coalesce(abs(%s) < 3.4e38, false)".formatted(filled, number);
    table.require(column, unfit, "the other labels are numbers; " + table.numberRemedy());
    boolean many = counts[2] < counts[0] || counts[3] > MOST_CLASSES;
    if (settings.labelKind == LabelKind.QUANTITY || (many && settings.labelKind == null)) {
      return new NodeLabels("(SELECT node, x AS label FROM " + cells + ")", 1, 0, List.of());
    }
    return many ? classes(table, column, cells, "x") : whole(rows, column, cells, numbered);
  }

  /** Whole numbers may number classes, name them, be quantities, or mark a node without a label. */
  private static NodeLabels whole(Rows rows, Column column, String cells, boolean numbered) {
    Table table = rows.table();
    Settings settings = rows.context().settings();
    NavigableSet<Long> values = new TreeSet<>();
    for (List<String> row : table.db().rows("SELECT DISTINCT x FROM " + cells)) {
      values.add((long) Double.parseDouble(row.getFirst()));
    }
    long last = values.last();
    NavigableSet<Long> counted = values.tailSet(0L, true);
    String name = Column.plain(column.name());
    boolean dense =
        !counted.isEmpty()
            && counted.first() <= 1
            && 2L * counted.size() > last
            && !name.matches(QUANTITIES);
    boolean numbering = last >= 0 && last < (numbered || dense ? MOST_CLASSES : FEW);
    // PyTorch's mark for no label.
    boolean marked = numbering && values.headSet(-1L).equals(Set.of(-100L)) && values.remove(-100L);
    long first = values.first();
    boolean sure = settings.labelKind != null || values.size() <= 2;
    boolean signs = values.equals(Set.of(-1L, 0L, 1L));
    boolean unlabelled = first == -1 && !sure && !signs && settings.missingLabel == null;
    if (numbering && (first >= 0 || unlabelled)) {
      String labels = "(SELECT node, x::BIGINT AS label FROM " + cells + " WHERE x >= 0)";
      return new NodeLabels(labels, 1, (int) last + 1, List.of());
    }
    boolean scale = first > -FEW && last < FEW && last - first < values.size();
    if (sure || (!signs && (scale || name.equals("class")))) {
      return classes(table, column, cells + (marked ? " WHERE x <> -100" : ""), "x::HUGEINT");
    }
    String odd = "--missing-label=" + (first < 0 ? first : last);
    List<Reading> readings =
        List.of(
            new Reading("if they are " + values.size() + " classes", "--label-kind", "classes"),
            new Reading("if one marks a node without a label", "--label-kind", "classes", odd),
            new Reading("if they are quantities", "--label-kind", "quantity"));
    throw new AmbiguousInputException(
        "%s: the labels in the column %s are %s different whole numbers from %s to %s"
            .formatted(table.origin(), column, values.size(), first, last),
        first > 1 ? readings.reversed() : readings);
  }

  private static NodeLabels classes(Table table, Column column, String cells, String value) {
    String distinct = "SELECT DISTINCT %s FROM %s ORDER BY 1 LIMIT " + (MOST_CLASSES + 1);
    List<String> names =
        table.db().rows(distinct, value, cells).stream().map(List::getFirst).toList();
    if (names.size() > MOST_CLASSES) {
      throw Checks.refuse(
          "%s: the column %s has over %d different labels; name another with --label-column, or leave it out with --ignore-columns",
          table.origin(), column, MOST_CLASSES);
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
    String ranks = "SELECT node, dense_rank() OVER (ORDER BY %s) - 1 AS label FROM %s";
    return new NodeLabels(table.db().store(ranks, value, cells), 1, names.size(), names);
  }

  /** Whether a column called "label" holds what drawing tools mean by it: a name for each node. */
  private static boolean areCaptions(Table table, Column column) {
    String query =
        "SELECT count(%1$s), count(DISTINCT %1$s), count_if(" + IS_NUMERIC + ") FROM %2$s";
    long[] counts = table.db().numbers(query, column.text(), table);
    return counts[0] == 0
        || (counts[0] > 10 && 10 * counts[1] > 9 * counts[0] && 2 * counts[2] < counts[0]);
  }
}
