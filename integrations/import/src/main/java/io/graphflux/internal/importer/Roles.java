package io.graphflux.internal.importer;

import io.graphflux.importer.ColumnRole;
import io.graphflux.internal.Checks;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** Finds the columns that have a role: those the user chose, or else those with a usual name. */
record Roles(Map<ColumnRole, List<String>> chosen) {
  private static final Map<ColumnRole, List<String>> USUAL =
      Map.of(
          ColumnRole.SOURCE,
          words(
              "source src from sourceid srcid fromid fromnodeid fromnode sourcenode startid head node1 id1 u"),
          ColumnRole.TARGET,
          words(
              "target dst to dest destination targetid dstid destid destinationid toid tonodeid tonode targetnode endid tail node2 id2 v"),
          ColumnRole.RELATION,
          words("relation predicate rel relationid relationtype"),
          ColumnRole.WEIGHT,
          words("weight weights edgeweight"),
          ColumnRole.TIME,
          words("timestamp time ts datetime date creationdate createdat"),
          ColumnRole.ID,
          words("id nodeid node vertexid vertex"),
          ColumnRole.LABEL,
          words("label labels class target y"),
          ColumnRole.SPLIT,
          words("split"));

  private static List<String> words(String text) {
    return List.of(text.split(" ", -1));
  }

  /** Whether a cell looks like the name of a column. Single letters are as likely to be ids. */
  boolean isName(String cell) {
    String plain = Column.plain(cell);
    return cell.matches("\\p{L}+([_ ][iI][dD]|(?<=\\p{Ll})I[dD])|(?i:user|item|subject)")
        || (plain.length() > 1 && USUAL.values().stream().anyMatch(names -> names.contains(plain)))
        || (!plain.matches("\\d*")
            && chosen.values().stream()
                .flatMap(List::stream)
                .map(Column::plain)
                .anyMatch(plain::equals));
  }

  /** All columns that the user chose for a role, in the order given. */
  List<Column> all(Table table, ColumnRole role) {
    return chosen.getOrDefault(role, List.of()).stream()
        .flatMap(name -> find(table, name).stream())
        .distinct()
        .toList();
  }

  /** The column with this role, among those that are not {@code taken}. */
  Optional<Column> one(Table table, ColumnRole role, Collection<Column> taken) {
    Optional<Column> picked =
        all(table, role).stream().filter(column -> !taken.contains(column)).findFirst();
    return picked.or(() -> named(free(table, taken), USUAL.getOrDefault(role, List.of())));
  }

  /** The columns that are not taken, and that the user gave no role. */
  List<Column> free(Table table, Collection<Column> taken) {
    Set<Column> used = new HashSet<>(taken);
    chosen.keySet().stream()
        .filter(role -> role != ColumnRole.INDICES)
        .forEach(role -> used.addAll(all(table, role)));
    return table.columns().stream().filter(column -> !used.contains(column)).toList();
  }

  /** The first column with the first of these plain names that any has. */
  static Optional<Column> named(List<Column> columns, List<String> names) {
    return names.stream()
        .flatMap(
            name -> columns.stream().filter(column -> Column.plain(column.name()).equals(name)))
        .findFirst();
  }

  /** Whether a column numbers or identifies rows, and so is no feature. */
  static boolean isKey(Column column) {
    return column
        .name()
        .matches(
            "(?i:|unnamed: \\d+|__index_level_\\d+__|(.*[^a-z])?id|(node|edge)id)|.*[a-z]I[dD]");
  }

  /** Refuses a chosen name that none of the tables has. */
  void requireFound(List<Table> tables) {
    for (String name : chosen.values().stream().flatMap(List::stream).toList()) {
      if (tables.stream().allMatch(table -> find(table, name).isEmpty())) {
        StringJoiner known = new StringJoiner(", and ");
        tables.forEach(table -> known.add(table.origin() + " has " + Column.show(table.columns())));
        throw Checks.refuse("no table has the column \"%s\"; %s", name, known);
      }
    }
  }

  private static Optional<Column> find(Table table, String name) {
    List<Column> columns = table.columns();
    int number = name.matches("\\d{1,9}") ? Integer.parseInt(name) : 0;
    return columns.stream()
        .filter(column -> column.name().equals(name))
        .findFirst()
        .or(() -> named(columns, List.of(Column.plain(name))))
        .or(
            () ->
                number >= 1 && number <= columns.size()
                    ? Optional.of(columns.get(number - 1))
                    : Optional.empty());
  }
}
