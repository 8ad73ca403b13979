package io.graphflux.internal.importer;

import io.graphflux.internal.Refusal;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens tables whose columns have types: Parquet files, and the results of JDBC queries. */
final class TypedTables {
  private static final String INTEGERS = "U?(TINYINT|SMALLINT|INTEGER)|BIGINT";
  private static final String LISTS =
      "(U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|BOOLEAN|DECIMAL.*)\\[\\d*]";
  private static final int FETCH_ROWS = 10_000;

  private TypedTables() {}

  /** The rows of these files, one file after the other. */
  static Table parquet(Database db, String origin, List<Path> files) {
    String from =
        files.stream()
            .map(Database::literal)
            .collect(Collectors.joining(", ", "read_parquet([", "], hive_partitioning = false)"));
    List<Column> columns = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (List<String> described : db.rows(origin, "DESCRIBE SELECT * FROM " + from)) {
      String type = described.get(1);
      Column.Kind kind =
          type.matches(INTEGERS)
              ? Column.Kind.INTEGER
              : type.matches("FLOAT|DOUBLE")
                  ? Column.Kind.REAL
                  : type.matches(LISTS) ? Column.Kind.LIST : Column.Kind.TEXT;
      Column column = Column.at(columns.size(), described.get(0), kind);
      columns.add(column);
      String value = "#" + columns.size();
      values.add(
          switch (kind) {
                case INTEGER -> value + "::BIGINT";
                case REAL -> value + "::DOUBLE";
                case LIST -> value + "::FLOAT[]";
                case TEXT -> "nullif(nfc_normalize(trim(" + value + "::VARCHAR)), '')";
              }
              + " AS "
              + column.sql());
    }
    return Table.of(
        origin, "(SELECT " + String.join(", ", values) + " FROM " + from + ")", columns, true);
  }

  static Table query(Database db, String origin, Origin.Query query) {
    try (Statement statement = query.connection().createStatement()) {
      statement.setFetchSize(FETCH_ROWS);
      try (ResultSet result = statement.executeQuery(query.sql())) {
        ResultSetMetaData form = result.getMetaData();
        List<Column> columns = new ArrayList<>();
        int[] types = new int[form.getColumnCount()];
        for (int i = 0; i < types.length; i++) {
          columns.add(Column.at(i, form.getColumnLabel(i + 1), Column.Kind.TEXT));
          types[i] = form.getColumnType(i + 1);
        }
        String table =
            db.fill(
                origin,
                Collections.nCopies(types.length, "VARCHAR"),
                rows -> {
                  while (result.next()) {
                    rows.beginRow();
                    for (int i = 0; i < types.length; i++) {
                      String cell = cell(result, i + 1, types[i]);
                      rows.append(
                          cell == null || cell.isBlank() ? null : Lines.composed(cell.strip()));
                    }
                    rows.endRow();
                  }
                });
        return Table.of(origin, table, columns, true);
      }
    } catch (SQLException e) {
      throw new Refusal(
          origin
              + " failed: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
              + "; correct it",
          e);
    }
  }

  /** Drivers spell arrays and flags in their own ways, so those are spelled here. */
  private static @Nullable String cell(ResultSet result, int column, int type) throws SQLException {
    if (type == Types.ARRAY) {
      Array array = result.getArray(column);
      return array == null
          ? null
          : array.getArray() instanceof Object[] items ? Arrays.toString(items) : array.toString();
    }
    return type == Types.BOOLEAN || type == Types.BIT
        ? Objects.toString(result.getObject(column), null)
        : result.getString(column);
  }
}
