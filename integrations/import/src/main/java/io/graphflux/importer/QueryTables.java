package io.graphflux.importer;

import io.graphflux.errors.Refusal;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams the result of a JDBC query into a table, with few rows on the heap at a time. */
final class QueryTables {
  private static final int FETCH_ROWS = 2_000;

  private QueryTables() {}

  /** PostgreSQL streams only in a transaction. One that is begun here is rolled back. */
  static Table open(Context context, String origin, Input.Query query) {
    context.exact().add(origin);
    Connection connection = query.connection();
    try {
      if (!connection.getAutoCommit()) {
        return read(context, origin, query);
      }
      connection.setAutoCommit(false);
      try (Ending _ = () -> end(connection)) {
        return read(context, origin, query);
      }
    } catch (SQLException e) {
      String fault = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new Refusal(origin + " failed: " + fault + "; correct it", e);
    }
  }

  /** As a resource, its own failure hides no earlier one. */
  private interface Ending extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private static void end(Connection connection) throws SQLException {
    connection.rollback();
    connection.setAutoCommit(true);
  }

  private static Table read(Context context, String origin, Input.Query query) throws SQLException {
    // MySQL's driver ignores every size but this one, which MariaDB's refuses.
    boolean mysql = query.connection().getMetaData().getDriverName().startsWith("MySQL Connector");
    try (Statement statement = query.connection().createStatement()) {
      statement.setFetchSize(mysql ? Integer.MIN_VALUE : FETCH_ROWS);
      try (ResultSet result = statement.executeQuery(query.sql())) {
        ResultSetMetaData form = result.getMetaData();
        List<Column> columns = new ArrayList<>();
        int[] types = new int[form.getColumnCount()];
        for (int i = 0; i < types.length; i++) {
          columns.add(Column.at(i, form.getColumnLabel(i + 1), Column.Kind.TEXT));
          types[i] = form.getColumnType(i + 1);
        }
        Database.Filler filler =
            rows -> {
              while (result.next()) {
                rows.beginRow();
                for (int i = 0; i < types.length; i++) {
                  String cell = Objects.toString(cell(result, i + 1, types[i]), "");
                  rows.append(cell.isBlank() ? null : context.settings().spell(cell));
                }
                rows.endRow();
              }
            };
        Database db = context.db().reading(origin);
        String table = db.fill(Collections.nCopies(types.length, "VARCHAR"), filler);
        return Table.of(db, origin, table, columns, true);
      }
    }
  }

  private static Stream<String> flat(@Nullable Object item) {
    return switch (item) {
      case null -> Stream.of("null");
      case Object[] items -> Stream.of(items).flatMap(QueryTables::flat);
      case Boolean flag -> Stream.of(flag ? "1" : "0");
      default -> Stream.of(item.toString());
    };
  }

  /** Drivers spell arrays and flags in their own ways, so those are spelled here. */
  private static @Nullable Object cell(ResultSet result, int column, int type) throws SQLException {
    Array array = type == Types.ARRAY ? result.getArray(column) : null;
    if (array != null) {
      return array.getArray() instanceof Object[] items ? flat(items).toList() : array;
    }
    String text = result.getString(column);
    if (text != null && (type == Types.CHAR || type == Types.NCHAR)) {
      return text.stripTrailing(); // Padding, which SQL does not compare.
    }
    // MySQL calls a TINYINT(1) a flag, although it holds any small number.
    boolean flag = type == Types.BOOLEAN || type == Types.BIT;
    return flag && text != null && !text.matches("-?\\d+") ? result.getObject(column) : text;
  }
}
