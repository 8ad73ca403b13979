package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import java.io.File;
import java.nio.file.Files;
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
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens tables whose columns have types: Parquet files, and the results of JDBC queries. */
final class TypedTables {
  private static final String INTEGERS = "U?(TINYINT|SMALLINT|INTEGER)|BIGINT";
  private static final String LISTS =
      "(U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|BOOLEAN|DECIMAL.*)\\[\\d*]";
  private static final int FETCH_ROWS = 10_000;

  /** What marks a table in which a log says which files count. */
  private static final Map<String, String> LOGS =
      Map.of("_delta_log", "a Delta Lake", ".hoodie", "a Hudi", "metadata", "an Iceberg");

  private TypedTables() {}

  /** The parts in a folder, and in its Hive partitions. Names that start with _ are no parts. */
  private static List<Path> parts(Path folder) {
    List<Path> parts = new ArrayList<>();
    for (Path child : Sources.children(folder)) {
      String name = Sources.name(child);
      if (Files.isDirectory(child) && name.matches("[^_=][^=]*=.*")) {
        parts.addAll(parts(child));
      } else if (name.equals("_temporary")) {
        throw Checks.refuse(
            "%s is still being written, or its writer failed; write it again", folder);
      } else if (!name.matches("(?i)_.*|readme.*|.*\\.(crc|md|json)")) {
        if (Files.isDirectory(child) || !Lines.start(child).startsWith("PAR1")) {
          throw Checks.refuse(
              "%s is a folder in no known layout, as %s is no Parquet file; give a file, or a folder of Parquet parts, of OGB's (with raw), DGL's (meta.yaml) or GraphSAINT's (adj_full.npz)",
              folder, name);
        }
        parts.add(child);
      }
    }
    return parts;
  }

  /** The rows of a Parquet file or a folder of parts, in types that hold those of every part. */
  static Table parquet(Context context, Path path) {
    String origin = path.toString();
    Database db = context.db().reading(origin);
    context.exact().add(origin);
    Path place = path.toAbsolutePath().normalize();
    requireNoLog(place);
    List<Path> files = Files.isDirectory(path) ? parts(path) : List.of(path);
    if (files.isEmpty()) {
      throw Checks.refuse(
          "%s is a folder in no known layout, without Parquet parts; give a file", path);
    }
    boolean hive = files.stream().anyMatch(file -> file.getNameCount() > path.getNameCount() + 1);
    String names = files.stream().map(Database::literal).collect(Collectors.joining(", "));
    String from =
        "read_parquet([%s], union_by_name = true, hive_partitioning = %s)".formatted(names, hive);
    String text =
        Boolean.TRUE.equals(context.settings().trimIds) ? Column.tidy("#::VARCHAR") : "#::VARCHAR";
    List<Column> columns = new ArrayList<>();
    List<String> values = new ArrayList<>();
    for (List<String> described : db.rows("DESCRIBE FROM " + from)) {
      String type = described.get(1);
      Column.Kind kind =
          switch (type) {
            case "FLOAT" -> Column.Kind.FLOAT;
            case "DOUBLE" -> Column.Kind.REAL;
            case String _ when type.matches(INTEGERS) -> Column.Kind.INTEGER;
            default -> type.matches(LISTS) ? Column.Kind.LIST : Column.Kind.TEXT;
          };
      String value =
          switch (kind) {
            case INTEGER -> "#::BIGINT";
            case REAL, FLOAT -> "#::DOUBLE";
            case LIST -> "#::FLOAT[]";
            case TEXT -> "CASE WHEN trim(#::VARCHAR) <> '' THEN " + text + " END";
          };
      columns.add(Column.at(columns.size(), described.get(0), kind));
      values.add(value.replace("#", "#" + columns.size()) + " AS " + columns.getLast().sql());
    }
    // DuckDB also takes the folders above this one for partitions.
    columns.removeIf(key -> hive && place.toString().contains(File.separator + key.name() + "="));
    return Table.of(
        db, origin, "(SELECT " + String.join(", ", values) + " FROM " + from + ")", columns, true);
  }

  /** Looks in a folder and, from one of a table's own folders, in those above it. */
  private static void requireNoLog(Path folder) {
    for (String log : LOGS.keySet()) {
      String entry = log.equals("metadata") ? ".*\\.metadata\\.json" : ".*";
      List<Path> entries = Sources.children(folder.resolve(log));
      if (entries.stream().anyMatch(each -> Sources.name(each).matches(entry))) {
        throw Checks.refuse(
            "%s is %s table, whose files also hold deleted and replaced rows; read it with its own library, and save the result as plain Parquet",
            folder, LOGS.get(log));
      }
    }
    if (Files.isDirectory(folder) && Sources.name(folder).matches("data|.+=.*")) {
      requireNoLog(requireNonNull(folder.getParent()));
    }
  }

  static Table query(Context context, String origin, Input.Query query) {
    context.exact().add(origin);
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
    } catch (SQLException e) {
      String fault = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new Refusal(origin + " failed: " + fault + "; correct it", e);
    }
  }

  /** Drivers spell arrays and flags in their own ways, so those are spelled here. */
  private static @Nullable Object cell(ResultSet result, int column, int type) throws SQLException {
    Array array = type == Types.ARRAY ? result.getArray(column) : null;
    if (array != null) {
      return array.getArray() instanceof Object[] items ? Arrays.toString(items) : array;
    }
    boolean flag = type == Types.BOOLEAN || type == Types.BIT;
    return flag ? result.getObject(column) : result.getString(column);
  }
}
