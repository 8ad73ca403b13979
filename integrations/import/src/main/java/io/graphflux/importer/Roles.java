package io.graphflux.importer;

import io.graphflux.errors.Checks;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The names of columns that have a role: those the user chose, and the usual ones. */
final class Roles {
  private static final List<String> USUAL =
      Stream.of(ColumnRole.values()).flatMap(role -> usual(role).stream()).toList();

  private Roles() {}

  static List<String> usual(ColumnRole role) {
    String names =
        switch (role) {
          case SOURCE ->
              "source src from sourceid srcid fromid fromnodeid fromnode sourcenode startid head node1 id1 u";
          case TARGET ->
              "target dst to dest destination targetid dstid destid destinationid toid tonodeid tonode targetnode endid tail node2 id2 v";
          case RELATION -> "relation predicate rel relationid relationtype";
          case WEIGHT -> "weight weights edgeweight";
          case TIME -> "timestamp time ts datetime date creationdate createdat";
          case ID -> "id nodeid node vertexid vertex";
          case LABEL -> "label labels class target y";
          case SPLIT -> "split";
          case FEATURE, IGNORED, INDICES, LINK_LABEL -> "";
        };
    return names.isEmpty() ? List.of() : List.of(names.split(" ", -1));
  }

  /** Whether a cell looks like the name of a column. Single letters are as likely to be ids. */
  static boolean isName(String cell, Importer settings) {
    String plain = Column.plain(cell);
    return cell.matches("\\p{L}+([_ ][iI][dD]|(?<=\\p{Ll})I[dD])|(?i:user|item|subject)")
        || (plain.length() > 1 && USUAL.contains(plain))
        || (!plain.matches("\\d*")
            && settings.chosenNames().map(Column::plain).anyMatch(plain::equals));
  }

  /** The columns with these plain names, in the order of the names. */
  static List<Column> named(List<Column> columns, List<String> names) {
    return names.stream()
        .flatMap(
            name -> columns.stream().filter(column -> Column.plain(column.name()).equals(name)))
        .toList();
  }

  /** Whether a column is called as pandas and others call the rows' numbers. */
  static boolean isIndex(Column column) {
    return Column.plain(column.name()).matches("|edgeid|index|(unnamed|indexlevel)\\d+|level0");
  }

  /** Whether a column numbers or identifies rows, and so is no feature. */
  static boolean isKey(Column column) {
    return isIndex(column) || column.name().matches("(?i:(.*[^a-z])?id|nodeid)|.*[a-z]I[dD]");
  }

  /** Refuses a chosen name that none of the tables has. */
  static void requireFound(Importer settings, List<Table> tables) {
    for (String name : settings.chosenNames().toList()) {
      if (tables.stream().allMatch(table -> find(table, name).isEmpty())) {
        StringJoiner known = new StringJoiner(", and ");
        tables.forEach(table -> known.add(table.origin() + " has " + Column.show(table.columns())));
        throw Checks.refuse("no table has the column \"%s\"; %s", name, known);
      }
    }
  }

  /** The column with just this name, else with this plain name, else with this number. */
  static Optional<Column> find(Table table, String name) {
    List<Column> all = table.columns();
    int number = name.matches("\\d{1,9}") ? Integer.parseInt(name) : 0;
    return all.stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .or(() -> named(all, List.of(Column.plain(name))).stream().findFirst())
        .or(() -> all.stream().limit(number).skip(Math.max(0, number - 1)).findFirst());
  }
}
