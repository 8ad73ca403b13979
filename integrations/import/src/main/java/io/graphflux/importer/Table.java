package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Rows in the database, or a query that reads them from a file. As text, it is that relation.
 *
 * @param relation what to select from: the name of a stored table, or a query in parentheses
 * @param named whether the columns' names come from the input; otherwise they are numbers from 1
 * @param row gives a stored row's number in the input, from 1 and without the header
 */
record Table(
    Database db,
    String origin,
    String relation,
    List<Column> columns,
    boolean named,
    Commas commas,
    String row)
    implements Source {
  private static final String IF_DECIMAL = ", or give --decimal-comma if 0,5 is one half";

  /** What a comma between digits means. */
  enum Commas {
    NOTHING,
    DECIMAL,
    LIST
  }

  static Table of(
      Database db, String origin, String relation, List<Column> columns, boolean named) {
    return new Table(db, origin, relation, columns, named, Commas.NOTHING, "(rowid + 1)");
  }

  /** A table whose columns c0, c1 and so on have no names. */
  static Table unnamed(Database db, String origin, String relation, int width, Column.Kind kind) {
    IntFunction<Column> column = i -> Column.at(i, String.valueOf(i + 1), kind);
    return of(db, origin, relation, IntStream.range(0, width).mapToObj(column).toList(), false);
  }

  Table with(Commas meaning) {
    return new Table(db, origin, relation, columns, named, meaning, row);
  }

  Table with(List<Column> others) {
    return new Table(db, origin, relation, others, named, commas, row);
  }

  /** With the first two columns called source and target. */
  Table asEdges() {
    List<Column> all = new ArrayList<>(columns);
    all.set(0, column(0).named("source"));
    all.set(1, column(1).named("target"));
    return of(db, origin, relation, all, true);
  }

  Table in(String otherRelation) {
    return new Table(db, origin, otherRelation, columns, named, commas, row);
  }

  /** The rows of another table, which holds their numbers in the input as {@code r}. */
  Table reorderedIn(String otherRelation) {
    return new Table(db, origin, otherRelation, columns, named, commas, "r");
  }

  Table stored() {
    return relation.startsWith("(") ? in(db.reading(origin).store("FROM " + relation)) : this;
  }

  long size() {
    return db.count(relation);
  }

  /** The number of rows that meet a condition. */
  long count(String condition, Object... arguments) {
    return db.count(relation + " WHERE " + condition, arguments);
  }

  @Override
  public String toString() {
    return relation;
  }

  Column column(int index) {
    return columns.get(index);
  }

  /** What a flag calls a column: its name if that will do, or else its number. */
  String flag(Column column) {
    boolean plain =
        column.name().matches("[\\p{L}\\d][^,\\p{Cc}]*")
            && columns.stream().filter(other -> other.name().equals(column.name())).count() == 1;
    return plain ? column.name() : String.valueOf(columns.indexOf(column) + 1);
  }

  /** Reads text as a DOUBLE, or as null if it is no number. */
  String number(String text) {
    return (commas == Commas.DECIMAL ? "comma_number(" : "point_number(") + text + ")";
  }

  String number(Column column) {
    return column.kind() == Column.Kind.TEXT
        ? number(column.sql())
        : "try_cast(" + column.sql() + " AS DOUBLE)";
  }

  /** Refuses the first stored row that is {@code wrong}. */
  void require(Column column, String wrong, String remedy) {
    String query = "SELECT %s, %s FROM %s WHERE %s ORDER BY 1 LIMIT 1";
    for (List<String> found : db.reading(origin).rows(query, row, column.text(), this, wrong)) {
      throw refuse(found.get(0), column, found.get(1), remedy);
    }
  }

  /** Refuses the first stored row whose text in a column is no whole number in a range. */
  void requireWhole(Column column, long least, long most, String remedy) {
    String wrong =
        "(%1$s = floor(%1$s) AND %1$s BETWEEN %2$s AND %3$s) IS NOT TRUE"
            .formatted("try_cast(" + column.sql() + " AS DOUBLE)", least, most);
    require(column, wrong, remedy + ", from " + least + " to " + most);
  }

  IllegalArgumentException refuse(String number, Column column, String value, String remedy) {
    String advice = value.contains(",") ? remedy : remedy.replace(IF_DECIMAL, "");
    String cell = value.isEmpty() ? "nothing" : '"' + Io.excerpt(value) + '"';
    return Checks.refuse(
        "%s: data row %s has %s in the column %s; %s", origin, number, cell, column, advice);
  }

  /** What to do about a value that is no number. */
  String numberRemedy() {
    return commas == Commas.DECIMAL
        ? "the table has decimal commas, so write a plain number such as 1234,5, or give --no-decimal-comma"
        : "write a plain number such as 1234.5" + (commas == Commas.NOTHING ? IF_DECIMAL : "");
  }
}
