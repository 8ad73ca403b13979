package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table's column.
 *
 * @param name what the user calls it
 * @param sql what the database calls it
 */
record Column(String name, String sql, Kind kind) {
  enum Kind {
    /** VARCHAR as the input spells it, and null if blank. */
    TEXT,
    /** BIGINT. */
    INTEGER,
    /** DOUBLE. */
    REAL,
    /** DOUBLE that was float32, which rounds whole numbers from 2^24 on. */
    FLOAT,
    /** A list of numbers. */
    LIST
  }

  static Column at(int index, String name, Kind kind) {
    return new Column(name, "c" + index, kind);
  }

  /** A name without the letter case, spaces and punctuation that vary between files. */
  static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  /** The database's column that holds this one: itself, or the list that it is an item of. */
  String holder() {
    return sql.replaceFirst("\\[.*", "");
  }

  /** A list of these columns, as a slice where they are neighbours in one list. */
  static String list(List<Column> columns) {
    String first = columns.getFirst().sql;
    String holder = columns.getFirst().holder();
    if (!first.equals(holder)) {
      int from = Integer.parseInt(first.replaceAll(".*\\[|]", ""));
      if (IntStream.range(0, columns.size())
          .allMatch(i -> columns.get(i).sql.equals(holder + "[" + (from + i) + "]"))) {
        return holder + "[" + from + ":" + (from + columns.size() - 1) + "]";
      }
    }
    return columns.stream().map(Column::sql).collect(Collectors.joining(", ", "[", "]"));
  }

  static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  /** The names, for a message. */
  static String show(List<Column> columns) {
    return Context.list(names(columns));
  }

  Column named(String newName) {
    return new Column(newName, sql, kind);
  }

  /** The value without blanks around it and with composed accents, as all but ids are read. */
  String text() {
    return kind == Kind.TEXT ? tidy(sql) : sql + "::VARCHAR";
  }

  static String tidy(String text) {
    return "nfc_normalize(trim(" + text + "))";
  }

  @Override
  public String toString() {
    return '"' + Io.excerpt(name) + '"';
  }

  /**
   * The two columns that hold this one as an id: {@code NAME_k} if it is a 64-bit integer in its
   * one plain spelling, and otherwise {@code NAME_t}. So 007 stays text, and distinct from 7.
   */
  String asId(String name) {
    String whole =
        switch (kind) {
          case INTEGER -> "true";
          case REAL -> "%1$s = floor(%1$s) AND abs(%1$s) <= 9007199254740992".formatted(sql);
          case FLOAT -> "%1$s = floor(%1$s) AND abs(%1$s) < 16777216".formatted(sql);
          case TEXT -> "try_cast(%1$s AS BIGINT)::VARCHAR = %1$s".formatted(sql);
          case LIST -> throw Checks.refuse("the column %s holds lists, not ids", this);
        };
    return "CASE WHEN %1$s THEN %2$s::BIGINT END AS %3$s_k, CASE WHEN %1$s THEN NULL ELSE %2$s::VARCHAR END AS %3$s_t"
        .formatted(whole, sql, name);
  }
}
