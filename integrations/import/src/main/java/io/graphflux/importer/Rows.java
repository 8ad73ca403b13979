package io.graphflux.importer;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table whose columns are being given their roles.
 *
 * @param node the expression for a row's node, in a table of nodes, which are in their order
 * @param taken the columns that have a role so far
 */
record Rows(Context context, Table table, String node, List<Column> taken) {
  /** For a table whose rows are not yet known as nodes. */
  Rows(Context context, Table table, Column... taken) {
    this(context, table, "rowid", new ArrayList<>(List.of(taken)));
  }

  /** The columns that the user chose for a role, in the order given. */
  List<Column> chosen(ColumnRole role) {
    return context.chosen().getOrDefault(role, List.of()).stream()
        .flatMap(name -> Roles.find(table, name).stream())
        .distinct()
        .toList();
  }

  /** Those of them that are not taken; if none, the free ones with a usual name. */
  List<Column> all(ColumnRole role) {
    List<Column> picked = chosen(role).stream().filter(column -> !taken.contains(column)).toList();
    return picked.isEmpty() ? Roles.named(free(), Roles.usual(role)) : picked;
  }

  Optional<Column> find(ColumnRole role) {
    return all(role).stream().findFirst();
  }

  Optional<Column> take(Optional<Column> column) {
    column.ifPresent(taken::add);
    return column;
  }

  /** The columns that are not taken, and that the user gave no role. */
  List<Column> free() {
    Set<Column> used = new HashSet<>(taken);
    context.chosen().keySet().stream()
        .filter(role -> role != ColumnRole.INDICES)
        .forEach(role -> used.addAll(chosen(role)));
    return table.columns().stream().filter(column -> !used.contains(column)).toList();
  }

  /** A query of {@code node} and any further {@code values}, for rows that meet a condition. */
  String select(String values, String condition) {
    return "(SELECT %s::INTEGER AS node, %s FROM %s WHERE %s)"
        .formatted(node, values, table, condition);
  }
}
