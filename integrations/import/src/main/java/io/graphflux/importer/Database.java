package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.files.Io;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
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
 * #literal}: tables and columns have generated names. A query with arguments is a format for them.
 */
final class Database implements AutoCloseable {
  /** Each thread holds buffers of its own, so more threads than this allows run out of memory. */
  private static final long BYTES_PER_THREAD = 256L << 20;

  private static final String MACROS =
      """
      SET TimeZone = 'UTC';
      CREATE MACRO is_blank(v) AS v IS NULL
        OR lower(trim(v)) IN ('na', 'n/a', '#n/a', 'nan', 'null', '\\n', '-', '?');
      CREATE MACRO point_number(v) AS coalesce(try_cast(v AS DOUBLE),
        CASE lower(trim(v)) WHEN 'true' THEN 1 WHEN 'yes' THEN 1 WHEN 'false' THEN 0 WHEN 'no' THEN 0 END);
      CREATE MACRO comma_number(v) AS
        CASE WHEN NOT contains(v, '.') THEN point_number(replace(v, ',', '.')) END;
      """;

  /** Receives one of a result's rows. */
  @FunctionalInterface
  interface Sink {
    void accept(DuckDBDataChunkReader chunk, int row) throws IOException;
  }

  /** Fills a new table. */
  @FunctionalInterface
  interface Filler {
    void fill(DuckDBAppender rows) throws SQLException, IOException;
  }

  private final DuckDBConnection connection;
  private final Path scratch;
  private String origin = "import";
  private int names;

  Database(Path scratch, Importer settings) {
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
      throw failure(e);
    } catch (ExceptionInInitializerError e) {
      throw new UncheckedIOException(
          "DuckDB's library cannot be unpacked and loaded in %s: %s; make room there, or name another folder with GRAPHFLUX_OPTS=-Djava.io.tmpdir=DIR"
              .formatted(System.getProperty("java.io.tmpdir"), e.getCause()),
          new IOException(e));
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
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Frees a stored table. A query needs none of that. */
  void drop(Object relation) {
    if (!relation.toString().startsWith("(")) {
      run("DROP TABLE " + relation);
    }
  }

  /** The name of a new table with a query's rows. */
  String store(String query, Object... arguments) {
    String table = "t" + names++;
    run("CREATE TABLE " + table + " AS " + sql(query, arguments));
    return table;
  }

  @SuppressWarnings("AnnotateFormatMethod") // Without arguments, a query is no format.
  private static String sql(String query, Object... arguments) {
    return arguments.length == 0 ? query : query.formatted(arguments);
  }

  /** Blames the faults that the database finds from now on on this input. */
  Database reading(String input) {
    origin = input;
    return this;
  }

  /** The name of a new table, whose columns c0, c1 and so on have these types. */
  String fill(List<String> types, Filler filler) {
    StringJoiner columns = new StringJoiner(", ", "SELECT ", " LIMIT 0");
    IntStream.range(0, types.size()).forEach(i -> columns.add("NULL::" + types.get(i) + " c" + i));
    String table = store(columns.toString());
    try (DuckDBAppender rows = connection.createAppender(table)) {
      filler.fill(rows);
      rows.flush();
    } catch (SQLException | IOException e) {
      throw failure(e);
    }
    return table;
  }

  /** A small result as text, with an empty text for null. */
  List<List<String>> rows(String query, Object... arguments) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql(query, arguments))) {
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
      throw failure(e);
    }
  }

  Optional<List<String>> first(String query, Object... arguments) {
    return rows(query + " LIMIT 1", arguments).stream().findFirst();
  }

  /** The whole numbers of a query's first row, with 0 for null. */
  long[] numbers(String query, Object... arguments) {
    return first(query, arguments).orElseThrow().stream()
        .mapToLong(text -> text.isEmpty() ? 0 : Long.parseLong(text))
        .toArray();
  }

  long count(Object from, Object... arguments) {
    return numbers("SELECT count(*) FROM " + from, arguments)[0];
  }

  /** Refuses if a query has a row: {@code message} is a format for its cells. */
  void refuseAny(String input, String query, String message) {
    Optional<List<String>> found = first(query);
    if (found.isPresent()) {
      throw Checks.refuse(
          "%s: %s", input, message.formatted(found.get().stream().map(Io::excerpt).toArray()));
    }
  }

  /** Streams a result of any size. */
  void scan(String query, Sink sink) throws IOException {
    try (DuckDBPreparedStatement statement = connection.prepare(query);
        DuckDBChunkedResult result = statement.query()) {
      while (result.nextChunk()) {
        DuckDBDataChunkReader chunk = result.chunk();
        for (int row = 0; row < chunk.rowCount(); row++) {
          sink.accept(chunk, row);
        }
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  UncheckedIOException cannotWrite(IOException cause) {
    return Io.cannotWrite(scratch.resolve("../..").normalize(), cause);
  }

  /** Keeps what DuckDB found, and drops its advice, which names options that users lack. */
  private RuntimeException failure(Exception cause) {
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
    if (message.matches(
        "(?is).*(No space left|quota exceeded|File too large|to offload|not write).*")) {
      return cannotWrite(new IOException(found, cause));
    }
    if (message.matches("(?s)(Parser|Catalog|INTERNAL|FATAL) Error.*")) {
      return new IllegalStateException(cause);
    }
    String remedy = message.contains("Out of Memory") ? "give more --memory" : "correct that";
    return new Refusal(origin + ": " + found + "; " + remedy, cause);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }
}
