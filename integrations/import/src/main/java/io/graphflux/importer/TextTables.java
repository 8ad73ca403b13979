package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import io.graphflux.errors.Checks;
import io.graphflux.files.Cells;
import io.graphflux.files.Io;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stores delimited text as a table of text cells, and refuses a row that does not fit. */
final class TextTables extends Cells {
  private static final int MOST_COLUMNS = 100_000;

  private final Context context;
  private final Path file;
  private final Dialect dialect;
  private final boolean gaps;
  private final CsvWriter rows;
  private final List<String> cells = new ArrayList<>();
  private int filled;
  private boolean bare;
  private long comments;

  private TextTables(Context context, Path file, Dialect dialect, boolean gaps, CsvWriter rows) {
    this.context = context;
    this.file = file;
    this.dialect = dialect;
    this.gaps = gaps;
    this.rows = rows;
  }

  /** A user's table, whose form is found out. */
  static Table open(Context context, Path file) {
    Importer settings = context.settings();
    Dialect dialect = Dialect.of(file, Lines.sample(file, settings.encoding), settings);
    String delimiter =
        Map.of(" ", "blanks", "\t", "tabs")
            .getOrDefault(dialect.delimiter(), "'" + dialect.delimiter() + "'");
    String form = dialect.names().isEmpty() ? "without a header" : "with a header";
    form += dialect.commas() == Table.Commas.DECIMAL ? " and decimal commas" : "";
    String titles = Context.list(dialect.titles());
    form += titles.isEmpty() ? "" : "; passed over above it: " + titles;
    context.note("%s: %d columns, separated by %s, %s", file, dialect.width(), delimiter, form);
    return open(context, file, settings.encoding, dialect);
  }

  /** Comma-separated values without a header. */
  static Table bare(Context context, Path file) {
    return bare(context, file, false);
  }

  /** The same, with just {@code width} columns, which hold {@code what}. */
  static Table bare(Context context, Path file, int width, String what) {
    Table table = bare(context, file);
    if (table.columns().size() != width) {
      throw Checks.refuse("%s has %d columns; give %s a line", file, table.columns().size(), what);
    }
    return table;
  }

  /** The same, where a row of empty cells is one of missing values, as pandas writes it. */
  static Table withGaps(Context context, Path file) {
    return bare(context, file, true);
  }

  private static Table bare(Context context, Path file, boolean gaps) {
    Charset encoding = StandardCharsets.UTF_8;
    Stream<String> rows = Lines.sample(file, encoding).stream().filter(line -> !line.isBlank());
    String first = rows.findFirst().orElse("");
    if (!Lines.isComment(first) && first.matches("(?s).*(;|[^,\\s]\t+[^,\\s]).*")) {
      throw Checks.refuse(
          "%s starts with \"%s\"; this layout needs commas between cells, and decimal points",
          file, Io.excerpt(first));
    }
    int width = first.split(",", -1).length;
    return open(context, file, encoding, Dialect.bare(",", width, 0), gaps).stored();
  }

  static Table open(Context context, Path file, Charset encoding, Dialect dialect) {
    return open(context, file, encoding, dialect, false);
  }

  private static Table open(
      Context context, Path file, Charset encoding, Dialect dialect, boolean gaps) {
    if (dialect.width() > MOST_COLUMNS) {
      throw Checks.refuse(
          "%s has %d columns, and the limit is %d; save rows this wide as .npy",
          file, dialect.width(), MOST_COLUMNS);
    }
    Path copy = context.db().scratchFile();
    try (CsvWriter rows = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(copy)) {
      new TextTables(context, file, dialect, gaps, rows).copy(encoding);
    } catch (IOException e) {
      throw context.db().cannotWrite(e);
    }
    String cells =
        IntStream.range(0, dialect.isWide() ? 1 : dialect.width())
            .mapToObj(i -> "c" + i + ": 'VARCHAR'")
            .collect(Collectors.joining(", "));
    String split = "list_transform(string_split(c0, chr(0)), lambda v: nullif(v, '')) AS c0";
    String table =
        "(SELECT %s FROM read_csv(%s, auto_detect = false, header = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n', compression = 'none', hive_partitioning = false, columns = {%s}))"
            .formatted(dialect.isWide() ? split : "*", Database.literal(copy), cells);
    boolean named = !dialect.names().isEmpty();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < dialect.width(); i++) {
      String name = named ? dialect.names().get(i) : String.valueOf(i + 1);
      String sql = dialect.isWide() ? "c0[" + (i + 1) + "]" : "c" + i;
      columns.add(new Column(name, sql, Column.Kind.TEXT));
    }
    return Table.of(context.db(), file.toString(), table, columns, named).with(dialect.commas());
  }

  private void copy(Charset encoding) {
    try (BufferedReader text = Lines.open(file, encoding)) {
      for (int line = 0; line < dialect.skipped(); line++) {
        comments += Lines.isComment(String.valueOf(text.readLine())) ? 1 : 0;
      }
      read(text, dialect.delimiter(), dialect.isSpaced() ? " \t" : "", false);
    } catch (StrayQuote e) {
      throw Checks.refuse(
          "%s: line %d has a quote that does not end its cell; close it, or double a quote inside a cell",
          file, dialect.skipped() + e.line);
    } catch (IOException e) {
      throw Lines.unreadable(file, encoding, e);
    }
    if (comments > 0) {
      context.note("%s: %,d lines are comments", file, comments);
    }
  }

  /** Blanks around a cell are dropped if they lay a column out, or pad a whole number. */
  @Override
  protected void cell(char[] text, int from, int length, boolean quoted) {
    if (length == 0 && !quoted && dialect.isSpaced()) {
      return;
    }
    bare = cells.isEmpty() ? !quoted : bare;
    String cell = context.settings().spell(new String(text, from, length));
    String core = cell.strip();
    if (core.length() < cell.length()) {
      if ((!quoted && dialect.padded().get(cells.size())) || core.matches("-?\\d+")) {
        cell = core;
      } else if (quoted) {
        context.exact().add(file.toString());
      }
    }
    cells.add(core.isEmpty() ? "" : cell);
    filled = core.isEmpty() ? filled : cells.size();
  }

  @Override
  protected void endRow() {
    int width = dialect.width();
    if (gaps && filled == 0 && cells.size() == width && (width > 1 || !bare)) {
      cells.set(0, "nan");
      filled = 1;
    }
    String first = filled == 0 ? "" : cells.getFirst();
    boolean loneMark = first.length() == 1 && filled > 1 && !dialect.isSpaced();
    if (bare && Lines.isComment(first) && !loneMark) {
      comments++;
    } else if (filled > width || (filled > 0 && cells.size() < width)) {
      throw Checks.refuse(
          "%s: line %d has %d cells, %s, and the table has %d; correct that line, quote cells that hold the delimiter, or give --delimiter, or --header to pass over a first line of counts",
          file, dialect.skipped() + line(), cells.size(), Context.list(cells), width);
    } else if (filled > 0) {
      List<String> row = cells.subList(0, width);
      try {
        rows.writeRecord(dialect.isWide() ? List.of(String.join("\0", row)) : row);
      } catch (UncheckedIOException e) {
        throw context.db().cannotWrite(requireNonNull(e.getCause()));
      }
    }
    cells.clear();
    filled = 0;
  }
}
