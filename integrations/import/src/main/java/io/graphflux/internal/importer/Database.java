package io.graphflux.internal.importer;

import io.graphflux.internal.Refusal;
import io.graphflux.internal.files.Io;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBPreparedStatement;

/**
 * A private DuckDB that spills into a scratch folder. Its tables keep the order they were filled
 * in, and {@code rowid} counts their rows from 0. Users' text reaches it only through {@link
 * #literal}: tables and columns have generated names.
 */
final class Database implements AutoCloseable {
  /** Each thread holds buffers of its own, so more threads than this allows run out of memory. */
  private static final long BYTES_PER_THREAD = 256L << 20;

  private static final String MACROS =
      """
      SET TimeZone = 'UTC';
      CREATE MACRO is_blank(v) AS v IS NULL
        OR lower(v) IN ('na', 'n/a', '#n/a', 'nan', 'null', '\\n', '-', '?');
      CREATE MACRO point_number(v) AS coalesce(try_cast(v AS DOUBLE),
        CASE lower(v) WHEN 'true' THEN 1 WHEN 'yes' THEN 1 WHEN 'false' THEN 0 WHEN 'no' THEN 0 END);
      CREATE MACRO comma_number(v) AS
        CASE WHEN NOT contains(v, '.') THEN point_number(replace(v, ',', '.')) END;
      """;

  /** Receives some of a result's rows. */
  @FunctionalInterface
  interface Chunks {
    void accept(DuckDBDataChunkReader chunk) throws IOException;
  }

  /** Fills a new table. */
  @FunctionalInterface
  interface Filler {
    void fill(DuckDBAppender rows) throws SQLException, IOException;
  }

  private final DuckDBConnection connection;
  private final Path scratch;
  private int names;

  Database(Path scratch, Settings settings) {
    this.scratch = scratch;
    Properties options = new Properties();
    options.setProperty("autoinstall_known_extensions", "false");
    options.setProperty("autoload_known_extensions", "false");
    options.setProperty("temp_directory", scratch.resolve("spill").toString());
    options.setProperty("memory_limit", settings.memory + "B");
    options.setProperty(
        "threads", String.valueOf(Math.min(settings.threads, settings.memory / BYTES_PER_THREAD)));
    options.setProperty("jdbc_stream_results", "true");
    try {
      connection = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", options);
    } catch (SQLException e) {
      throw failure("import", e);
    }
    run(MACROS);
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  /** A file's name with nothing in it that DuckDB would take for a pattern or an address. */
  static String literal(Path file) {
    return literal(file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]"));
  }

  /** A name for a file that is deleted when the import ends. */
  Path scratchFile() {
    return scratch.resolve("file-" + names++);
  }

  void run(String sql) {
    run("import", sql);
  }

  private void run(String origin, String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(origin, e);
    }
  }

  /** The name of a new table with a query's rows. Faults in them are blamed on {@code origin}. */
  String store(String origin, String query) {
    String table = "t" + names++;
    run(origin, "CREATE TABLE " + table + " AS " + query);
    return table;
  }

  /** The name of a new table, whose columns c0, c1 and so on have these types. */
  String fill(String origin, List<String> types, Filler filler) {
    String table = "t" + names++;
    run(
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(Collectors.joining(", ", "CREATE TABLE " + table + " (", ")")));
    try (DuckDBAppender rows = connection.createAppender(table)) {
      filler.fill(rows);
      rows.flush();
    } catch (SQLException | IOException e) {
      throw failure(origin, e);
    }
    return table;
  }

  /** A small result as text, with an empty text for null. */
  List<List<String>> rows(String origin, String query) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<List<String>> rows = new ArrayList<>();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= width; i++) {
          row.add(Objects.requireNonNullElse(result.getString(i), ""));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw failure(origin, e);
    }
  }

  Optional<List<String>> first(String query) {
    return rows("import", query + " LIMIT 1").stream().findFirst();
  }

  /** The whole numbers of a query's first row, with 0 for null. */
  long[] numbers(String query) {
    return first(query).orElseThrow().stream()
        .mapToLong(text -> text.isEmpty() ? 0 : Long.parseLong(text))
        .toArray();
  }

  long count(String from) {
    return numbers("SELECT count(*) FROM " + from)[0];
  }

  /** Streams a result of any size. */
  void scan(String query, Chunks sink) throws IOException {
    try (DuckDBPreparedStatement statement = connection.prepare(query);
        DuckDBChunkedResult result = statement.query()) {
      while (result.nextChunk()) {
        sink.accept(result.chunk());
      }
    } catch (SQLException e) {
      throw failure("import", e);
    }
  }

  /** Keeps what DuckDB found, and drops its advice, which names options that users lack. */
  private static IllegalArgumentException failure(String origin, Exception cause) {
    String message = String.valueOf(cause.getMessage());
    String found =
        message
            .replaceFirst("(?s)\\n(Possible (fix|[Ss]olution)|\\nLINE \\d).*", "")
            .replaceFirst("^[\\w ]+ Error: ", "")
            .lines()
            .filter(line -> !line.isBlank())
            .map(line -> line.length() > 200 ? Io.excerpt(line) : line.strip())
            .limit(4)
            .collect(Collectors.joining("; "));
    String remedy =
        message.contains("Out of Memory")
            ? "give the import more --memory, or make room on the disk"
            : message.contains("CSV Error")
                ? "correct that line, quote cells that hold the delimiter, or give --delimiter"
                : "correct it and import again";
    return new Refusal(origin + ": " + found + "; " + remedy, cause);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure("import", e);
    }
  }
}
