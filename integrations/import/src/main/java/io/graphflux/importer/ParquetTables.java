package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Opens Parquet files, and folders of them. */
final class ParquetTables {
  private static final String INTEGERS = "U?(TINYINT|SMALLINT|INTEGER)|BIGINT";
  private static final String LISTS =
      "(U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|BOOLEAN|DECIMAL.*)\\[\\d*]";

  /** What marks a table in which a log says which files count. */
  private static final Map<String, String> LOGS =
      Map.of("_delta_log", "a Delta Lake", ".hoodie", "a Hudi", "metadata", "an Iceberg");

  private ParquetTables() {}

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
  static Table open(Context context, Path path) {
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
}
