package io.graphflux.internal.importer;

import java.util.ArrayList;
import java.util.List;

/**
 * What a table's first rows hold in three columns, as evidence of which two are the ends of edges.
 *
 * @param kinds the commonest kind of value in each: whole, long, word or other
 * @param distinct the number of different values in each
 */
record FirstColumns(Table table, long rows, List<String> kinds, long[] distinct) {
  private static final String KIND =
      """
      SELECT CASE WHEN regexp_full_match(v, '\\d{1,8}') THEN 'whole' WHEN regexp_full_match(v, '\\d+') THEN 'long'
        WHEN point_number(v) IS NOT NULL OR regexp_matches(v, '^(\\d+[-/.:,]\\d|[\\[{])') THEN 'other' ELSE 'word' END
      FROM (SELECT c%s AS v FROM %s) GROUP BY 1 ORDER BY count(*) DESC, 1
      """;

  static FirstColumns of(Table from, List<Column> columns) {
    Database db = from.db();
    String select =
        "SELECT %s AS c0, %s AS c1, %s AS c2 FROM "
            .formatted(columns.stream().limit(3).map(Column::text).toArray());
    Table table = from.in(db.store(select + from + " LIMIT 100000"));
    List<String> kinds = new ArrayList<>();
    long[] distinct = new long[3];
    for (int i = 0; i < distinct.length; i++) {
      kinds.add(db.first(KIND, i, table).orElse(List.of("other")).getFirst());
      distinct[i] = db.count("(SELECT DISTINCT c%s FROM %s)", i, table);
    }
    return new FirstColumns(table, table.size(), kinds, distinct);
  }

  /** Whether a stored table's column numbers its rows, from 0 or 1. */
  static boolean countsRows(Table table, Column column) {
    String same = "try_cast(%s AS BIGINT) - rowid = %s";
    long most = Math.max(table.count(same, column.text(), 0), table.count(same, column.text(), 1));
    return most > 2 && most == table.size();
  }

  boolean countsRows() {
    return countsRows(table, Column.at(0, "", Column.Kind.TEXT));
  }

  /** Whether a row number, a key or a time seems to come before the ends. */
  boolean startsLate(boolean namedAsKeys) {
    boolean path = distinct[1] == rows && shared(0, 1) >= rows - 1;
    boolean ids = rows > 2 && distinct[2] > 1 && !kinds.get(2).equals("other");
    boolean counter = countsRows() && (table.named() || rows >= 20 || shared(1, 2) > 0);
    boolean alike = shared(0, 1) == 0 && 2 * shared(1, 2) > Math.max(distinct[1], distinct[2]);
    return ids && !path && (counter || alike || (namedAsKeys && distinct[0] == rows));
  }

  /** Whether the middle column may hold relations. Without any names, three words are enough. */
  boolean mayBeTriples(boolean nameless) {
    if (!kinds.get(0).equals(kinds.get(2)) || kinds.get(0).equals("other")) {
      return false;
    }
    boolean few = 2 * distinct[1] < Math.min(distinct[0], distinct[2]);
    boolean words = kinds.get(2).equals("word") && (nameless || shared(0, 2) > 0);
    return kinds.get(1).equals("word")
        ? shared(0, 1) == 0 && (distinct[2] > distinct[1] || words)
        : few && 2 * shared(0, 2) > distinct[2];
  }

  /** Whether words recur in the outer columns, and those in the middle in neither. */
  boolean areTriples() {
    return kinds.stream().allMatch("word"::equals) && shared(0, 2) > 0 && shared(1, 2) == 0;
  }

  /** Whether it is a square of 0 and 1, with or without names, or two long rows. */
  boolean isMatrix(int width) {
    boolean square = rows > 2 && (rows == width || rows == width - 1) && width > 3;
    String flags = "point_number(c1) IN (0, 1) AND point_number(c2) IN (0, 1)";
    return (square && table.count(flags) == rows)
        || (rows == 2 && width > 4 && kinds.stream().allMatch("whole"::equals));
  }

  private long shared(int a, int b) {
    return table.db().count("(SELECT c%s FROM %3$s INTERSECT SELECT c%2$s FROM %3$s)", a, b, table);
  }
}
