package io.graphflux.internal.importer;

import io.graphflux.importer.ColumnRole;
import java.util.List;
import java.util.Optional;

/**
 * A stored table whose columns are being given their roles.
 *
 * @param node the expression for a row's node, in a table of nodes, which are in their order
 * @param taken the columns that have a role so far
 */
record Rows(Context context, Table table, String node, List<Column> taken) {
  Optional<Column> find(ColumnRole role) {
    return context.roles().one(table, role, taken);
  }

  Optional<Column> take(Optional<Column> column) {
    column.ifPresent(taken::add);
    return column;
  }

  List<Column> chosen(ColumnRole role) {
    return context.roles().all(table, role);
  }

  List<Column> free() {
    return context.roles().free(table, taken);
  }

  /** A query of {@code node} and any further {@code values}, for rows that meet a condition. */
  String select(String values, String condition) {
    return "(SELECT %s::INTEGER AS node, %s FROM %s WHERE %s)"
        .formatted(node, values, table, condition);
  }
}
