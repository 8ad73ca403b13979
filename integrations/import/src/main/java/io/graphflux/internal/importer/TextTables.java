package io.graphflux.internal.importer;

import io.graphflux.internal.Checks;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Opens delimited text as a table whose cells are all text. DuckDB refuses any row that does not
 * fit.
 */
final class TextTables {
  /** The delimiter with which a whole line is one cell. */
  static final char ABSENT = 1;

  private static final int MOST_COLUMNS = 100_000;

  /** DuckDB's time to plan a query grows faster than its number of columns. */
  private static final int MOST_SEPARATE_COLUMNS = 4096;

  private TextTables() {}

  /** A user's table, whose form is found out. */
  static Table open(Context context, Path file) {
    Settings settings = context.settings();
    Dialect dialect =
        Dialect.of(file, Lines.sample(file, settings.encoding), settings, context.roles());
    context.note(
        "%s: %d columns, separated by %s, %s%s%s",
        file,
        dialect.width(),
        switch (dialect.delimiter()) {
          case ' ' -> "blanks";
          case '\t' -> "tabs";
          default -> "'" + dialect.delimiter() + "'";
        },
        dialect.names().isEmpty() ? "without a header" : "with a header",
        dialect.decimalComma() ? " and decimal commas" : "",
        dialect.titles().isEmpty()
            ? ""
            : "; passed over above the header: " + Context.list(dialect.titles()));
    return open(context, file, settings.encoding, dialect);
  }

  /** Comma-separated values without a header. */
  static Table bare(Context context, Path file) {
    Charset encoding = StandardCharsets.UTF_8;
    return open(context, file, encoding, Dialect.bare(Lines.sample(file, encoding), ',', 0));
  }

  static Table open(Context context, Path file, Charset encoding, Dialect dialect) {
    if (dialect.width() > MOST_COLUMNS) {
      throw Checks.refuse(
          "%s has %d columns, and the limit is %d; save rows this wide as .npy",
          file, dialect.width(), MOST_COLUMNS);
    }
    Path copy = context.db().scratchFile();
    Lines.Copy found = Lines.copy(file, encoding, dialect, copy);
    if (found.comments() > 0) {
      context.note("%s: %,d lines are comments", file, found.comments());
    }
    boolean packed = found.oddLine() == 0 && dialect.isWide();
    if (!packed && dialect.width() > MOST_SEPARATE_COLUMNS) {
      throw Checks.refuse(
          "%s: line %d does not have %d cells, or has a delimiter, quote or line break inside one, which only a table of up to %d columns may; correct the line, or save the table as Parquet",
          file, found.oddLine(), dialect.width(), MOST_SEPARATE_COLUMNS);
    }
    List<Column> columns =
        IntStream.range(0, dialect.width())
            .mapToObj(
                i ->
                    new Column(
                        dialect.names().isEmpty() ? String.valueOf(i + 1) : dialect.names().get(i),
                        packed ? "cells[" + (i + 1) + "]" : "c" + i,
                        Column.Kind.TEXT))
            .toList();
    String query =
        packed
            ? "(SELECT list_transform(string_split(line, %s), lambda v: nullif(trim(v), '')) AS cells FROM %s WHERE line IS NOT NULL)"
                .formatted(
                    Database.literal(String.valueOf(dialect.delimiter())),
                    reader(copy, ABSENT, "'line': 'VARCHAR'"))
            : "(SELECT * FROM (SELECT %s FROM %s) WHERE coalesce(%s) IS NOT NULL)"
                .formatted(
                    each(columns, "nullif(trim(%1$s), '') AS %1$s"),
                    reader(copy, dialect.delimiter(), each(columns, "'%s': 'VARCHAR'")),
                    each(columns, "%s"));
    return Table.of(file.toString(), query, columns, !dialect.names().isEmpty())
        .with(dialect.decimalComma() ? Table.Commas.DECIMAL : Table.Commas.UNKNOWN);
  }

  private static String reader(Path file, char delimiter, String columns) {
    return """
        read_csv(%s, auto_detect = false, header = false, delim = %s, quote = '"', escape = '"',
          new_line = '\\n', compression = 'none', hive_partitioning = false, columns = {%s})
        """
        .formatted(Database.literal(file), Database.literal(String.valueOf(delimiter)), columns);
  }

  private static String each(List<Column> columns, String format) {
    return columns.stream()
        .map(column -> format.formatted(column.sql()))
        .collect(Collectors.joining(", "));
  }
}
