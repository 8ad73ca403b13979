package io.graphflux.importer;

import java.util.List;

/**
 * How many values some of a table's columns have, and share. The ends of edges share many.
 *
 * @param groups each a set of columns, as bits, and how many values occur in just those
 */
record Overlap(List<Column> columns, long rows, List<long[]> groups) {
  private static final String GROUPS =
      """
      SELECT places, count(*) FROM (SELECT bit_or(1 << i) AS places
        FROM (SELECT unnest(%s) AS v, unnest(range(%s)) AS i FROM %s) WHERE v IS NOT NULL GROUP BY v) GROUP BY 1
      """;

  static Overlap of(Table table, List<Column> columns) {
    List<String> cells = columns.stream().map(column -> column.sql() + "::VARCHAR").toList();
    List<long[]> groups =
        table.db().rows(GROUPS, cells, cells.size(), table).stream()
            .map(row -> row.stream().mapToLong(Long::parseLong).toArray())
            .toList();
    return new Overlap(columns, table.size(), groups);
  }

  long shared(Column a, Column b) {
    long both = (1L << columns.indexOf(a)) | (1L << columns.indexOf(b));
    return groups.stream().mapToLong(group -> (group[0] & both) == both ? group[1] : 0).sum();
  }

  long distinct(Column column) {
    return shared(column, column);
  }

  /** Whether no value recurs, as in a row number or a key. */
  boolean isUnique(Column column) {
    return rows > 2 && distinct(column) == rows;
  }

  /** The part of the larger column's values that the other has too. */
  double share(Ends ends) {
    double most = Math.max(distinct(ends.source()), distinct(ends.target()));
    return shared(ends.source(), ends.target()) / Math.max(1, most);
  }

  /** How strongly their values suggest that two columns are ends. */
  double score(Ends ends) {
    return shared(ends.source(), ends.target()) * share(ends);
  }

  /** Whether most values of the smaller column are in the other. */
  boolean nests(Ends ends) {
    long least = Math.min(distinct(ends.source()), distinct(ends.target()));
    return 2 * shared(ends.source(), ends.target()) >= least;
  }
}
