package io.graphflux.importer;

import io.graphflux.errors.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Columns read together as one list of numbers a row.
 *
 * @param sql a list of DOUBLE, with null for a missing value
 * @param columns those that it is made of
 */
record Vectors(String sql, int width, List<Column> columns) {
  private static final String NUMBER = "[-+]?[.,]?\\d[\\d.,]*([eE][-+]?\\d+)?";

  /**
   * Sorts a cell {@code v}, which reads as the number {@code x}. "odd" is a number in a form that
   * is not read.
   */
  private static final String KIND =
      """
      CASE WHEN NOT isnan(x) THEN 'number' WHEN is_blank(v) THEN 'blank'
        WHEN regexp_full_match(v, '[-+]?\\d{1,3}([,.''\\pZ]\\d{3})+([.,]\\d+)?|[-+]?\\d*,\\d+') THEN 'odd'
        WHEN regexp_full_match(v, '\\[\\s*([-+.\\d]|(?i:null|nan)\\b).*\\]|\\{(NUMBER|NULL|NaN|,)+\\}|NUMBER([,;]?\\s+NUMBER|[,;]NUMBER)+') THEN 'list'
        WHEN regexp_full_match(v, '[-+(\\x{2212}\\pZ\\p{Sc}]*NUMBER[-)%\\pZ\\p{Sc}]*') THEN 'odd'
        ELSE 'text' END
      """
          .replace("NUMBER", NUMBER);

  private static final String NOT_INDICES =
      "NOT regexp_full_match(%s, '[\\[\\s]*(\\d{1,5}(\\.0)?([,;\\s]+|\\]|$))*\\]?')";

  /** How many cells of a column are of one kind, and the first of them. */
  private record Cells(long count, String row, String value) {}

  /** The feature that a table's columns make: those chosen, or else all numbers that are free. */
  static Optional<Vectors> features(Rows rows) {
    List<Column> chosen = rows.chosen(ColumnRole.FEATURE);
    List<Column> left = new ArrayList<>(rows.free());
    List<Column> others = left.stream().filter(column -> !Roles.isKey(column)).toList();
    Vectors found = of(rows, chosen.isEmpty() ? others : chosen, !chosen.isEmpty());
    Context context = rows.context();
    String origin = rows.table().origin();
    if (found.width > 0) {
      context.note(
          "%s: a feature of %,d values from the columns %s",
          origin, found.width, Column.show(found.columns));
      left.removeAll(Set.copyOf(found.columns));
    }
    if (!left.isEmpty()) {
      String why = chosen.isEmpty() ? "text, ids or empty" : "not chosen";
      context.note(
          "%s: the columns %s are not imported, as they are %s", origin, Column.show(left), why);
    }
    return Optional.of(found).filter(_ -> found.width > 0);
  }

  /** Reads those of the columns that hold numbers. If {@code all}, any other is refused. */
  static Vectors of(Rows rows, List<Column> columns, boolean all) {
    Table table = rows.table();
    List<Column> indexed = rows.chosen(ColumnRole.INDICES);
    Map<Column, Map<String, Cells>> kinds = kinds(table, columns);
    List<String> parts = new ArrayList<>();
    List<Column> run = new ArrayList<>();
    List<Column> used = new ArrayList<>();
    int width = 0;
    for (Column column : columns) {
      Column.Kind kind = indexed.contains(column) ? Column.Kind.LIST : column.kind();
      Map<String, Cells> cells = kinds.getOrDefault(column, Map.of());
      boolean letters = kind == Column.Kind.TEXT && areLetterFlags(table, column, cells);
      if (kind == Column.Kind.TEXT) {
        kind = letters ? Column.Kind.INTEGER : judge(table, column, cells, all);
      }
      if (kind == null) {
        continue;
      }
      used.add(column);
      if (kind == Column.Kind.TEXT) {
        run.add(column);
      } else if (kind == Column.Kind.LIST) {
        endRun(table, run, parts);
        parts.add(indexed.contains(column) ? ones(table, column) : filled(table, column));
      } else {
        endRun(table, run, parts);
        parts.add(
            "[" + (letters ? "(" + column.sql() + " = 't')::DOUBLE" : table.number(column)) + "]");
      }
      width += kind == Column.Kind.LIST ? length(table, column, parts.getLast()) : 1;
    }
    endRun(table, run, parts);
    String sql = String.join(", ", parts);
    return new Vectors(parts.size() == 1 ? sql : "flatten([" + sql + "])", width, used);
  }

  /** One expression reads a run of columns, which keeps the query small for thousands of them. */
  private static void endRun(Table table, List<Column> run, List<String> parts) {
    if (!run.isEmpty()) {
      parts.add("list_transform(%s, lambda v: %s)".formatted(Column.list(run), table.number("v")));
      run.clear();
    }
  }

  private static Map<Column, Map<String, Cells>> kinds(Table table, List<Column> columns) {
    List<Column> texts = columns.stream().filter(each -> each.kind() == Column.Kind.TEXT).toList();
    Map<Column, Map<String, Cells>> kinds = new HashMap<>();
    if (!texts.isEmpty()) {
      String cells =
          "SELECT %s AS r, trim(unnest(%s)) AS v, unnest(range(%s)) AS i FROM %s"
              .formatted(table.row(), Column.list(texts), texts.size(), table);
      String query =
          "SELECT i, %s AS kind, count(*), min(r), arg_min(v, r) FROM (SELECT *, %s AS x FROM (%s)) GROUP BY i, kind";
      for (List<String> row : table.db().rows(query, KIND, table.number("v"), cells)) {
        kinds
            .computeIfAbsent(texts.get(Integer.parseInt(row.get(0))), _ -> new TreeMap<>())
            .put(row.get(1), new Cells(Long.parseLong(row.get(2)), row.get(3), row.get(4)));
      }
    }
    return kinds;
  }

  /** Whether the column holds only t and f, as PostgreSQL writes flags. */
  private static boolean areLetterFlags(Table table, Column column, Map<String, Cells> kinds) {
    Cells words = kinds.get("text");
    return words != null
        && words.value().matches("[tf]")
        && table.count("%s NOT IN ('t', 'f')", column.sql()) == 0;
  }

  /** TEXT for single numbers, LIST for lists, null for words. Words among numbers are a fault. */
  private static Column.@Nullable Kind judge(
      Table table, Column column, Map<String, Cells> kinds, boolean needed) {
    Map<String, Cells> filled = new TreeMap<>(kinds);
    filled.remove("blank");
    long words = filled.getOrDefault("text", new Cells(0, "", "")).count();
    long count = filled.values().stream().mapToLong(Cells::count).sum();
    if (!needed && (count == 0 || 2 * words > count)) {
      return null;
    }
    boolean numbers = filled.remove("number") != null;
    boolean pairs = !numbers && filled.containsKey("odd") && table.commas() == Table.Commas.LIST;
    if (filled.containsKey("list") || pairs) {
      return Column.Kind.LIST;
    }
    String others =
        "; --index-columns reads lists of indices, and --ignore-columns leaves a column out";
    for (Cells wrong : filled.values()) {
      throw table.refuse(
          wrong.row(), column, wrong.value(), table.numberRemedy() + (needed ? "" : others));
    }
    return Column.Kind.TEXT;
  }

  /** A row without a list has missing values, unless it may be an empty list of indices. */
  private static String filled(Table table, Column column) {
    String list = column.sql() + "::DOUBLE[]";
    if (column.kind() != Column.Kind.LIST) {
      String item = "coalesce(point_number(v), %s)".formatted(table.number("v"));
      table.require(
          column,
          "len(list_filter(%s, lambda v: %s IS NULL AND v <> '' AND NOT is_blank(v))) > 0"
              .formatted(items(column), item),
          "give a list of plain numbers, or leave the column out with --ignore-columns");
      list = "list_transform(%s, lambda v: %s)".formatted(items(column), item);
    }
    String blank = "is_blank(" + column.text() + ")";
    if (table.count("%s", blank) == 0
        || table.count("NOT %s AND %s", blank, NOT_INDICES.formatted(column.text())) == 0) {
      return list;
    }
    long length = table.db().numbers("SELECT len(%s) FROM %s WHERE NOT %s", list, table, blank)[0];
    return "CASE WHEN %s THEN list_resize([]::DOUBLE[], %s) ELSE %s END"
        .formatted(blank, length, list);
  }

  /** Where blanks or semicolons part the items, a comma between digits does not. */
  private static String items(Column column) {
    return """
    CASE WHEN %1$s = '' THEN [] WHEN regexp_matches(%1$s, '[\\s;]') THEN regexp_split_to_array(%1$s, '[,;]?\\s+|;')
      ELSE string_split(%1$s, ',') END
    """
        .formatted("trim(" + column.sql() + ", '[]{} ')");
  }

  private static int length(Table table, Column column, String list) {
    long length = table.db().numbers("SELECT (SELECT len(%s) FROM %s LIMIT 1)", list, table)[0];
    String wrong = "len(%s) IS DISTINCT FROM %s".formatted(list, length);
    String remedy =
        "the lists differ in length, so give each row as many numbers as the first has ("
            + length
            + "), or leave the column out with --ignore-columns";
    try {
      table.require(column, wrong, remedy);
      return (int) length;
    } catch (Refusal e) {
      if (table.count(NOT_INDICES, column.text()) > 0) {
        throw e;
      }
      throw Context.ask("%s", String.valueOf(e.getMessage()))
          .or("if they list indices", "--index-columns", table.flag(column));
    }
  }

  /** Lists of indices as vectors of 0 and 1, as wide as the greatest index needs. */
  private static String ones(Table table, Column column) {
    table.require(column, NOT_INDICES.formatted(column.text()), "list indices from 0 to 99999");
    String indices = "coalesce(regexp_extract_all(" + column.text() + ", '[\\d.]+')::DOUBLE[], [])";
    long last = table.db().numbers("SELECT max(list_max(%s))::BIGINT FROM %s", indices, table)[0];
    return "list_transform([%s], lambda ones: list_transform(range(%s), lambda i: list_contains(ones, i)::DOUBLE))[1]"
        .formatted(indices, last + 1);
  }
}
