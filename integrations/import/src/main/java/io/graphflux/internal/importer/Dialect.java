package io.graphflux.internal.importer;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.AmbiguousInputException.Reading;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Cells;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How a text table is laid out, as judged from its first lines. DuckDB's own guesses are not used,
 * because they skip rows that do not fit.
 *
 * @param skipped the lines before the first data row
 * @param names the header's cells, or none
 * @param titles the lines above the header that are neither empty nor comments
 * @param padded the columns that are laid out with blanks
 */
record Dialect(
    String delimiter,
    int width,
    int skipped,
    List<String> names,
    List<String> titles,
    Table.Commas commas,
    BitSet padded) {
  private static final List<String> DELIMITERS = List.of("\t", ";", "|", ",", "::", " ");
  private static final int MOST_TITLES = 20;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?[.,]?\\d[-+:.,\\dTZ eE]*|(?i:true|false)");
  private static final Pattern DECIMAL = Pattern.compile("[-+]?\\d*,\\d+([eE][-+]?\\d+)?");
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");

  private record Row(int line, List<String> raw, List<String> cells) {}

  static Dialect of(Path file, List<String> lines, Settings settings, Roles roles) {
    String delimiter = settings.delimiter != null ? settings.delimiter : delimiter(lines);
    List<Row> rows = rows(lines, delimiter);
    if (rows.isEmpty()) {
      throw Checks.refuse("%s has no rows; give a table with one row a line", file);
    }
    int header = header(file, rows, usualWidth(rows), settings, roles);
    List<Row> data = rows.subList(header + 1, rows.size());
    List<String> names = header < 0 ? List.of() : rows.get(header).cells();
    return new Dialect(
        delimiter,
        header < 0 ? usualWidth(rows) : names.size(),
        header < 0 ? rows.getFirst().line() : rows.get(header).line() + 1,
        names,
        rows.subList(0, Math.max(header, 0)).stream().map(row -> lines.get(row.line())).toList(),
        (settings.decimalComma != null ? settings.decimalComma : hasDecimalCommas(data, delimiter))
            ? Table.Commas.DECIMAL
            : settings.decimalComma != null ? Table.Commas.NOT_DECIMAL : Table.Commas.UNKNOWN,
        padded(data, usualWidth(data)));
  }

  /** DuckDB spends time and memory on each column, so these rows are best kept as one list. */
  boolean isWide() {
    return width > 64;
  }

  boolean isSpaced() {
    return delimiter.equals(" ");
  }

  /** A table of a layout that fixes its form: no header, and decimal points. */
  static Dialect bare(String delimiter, int width, int skipped) {
    return new Dialect(
        delimiter, width, skipped, List.of(), List.of(), Table.Commas.NOT_DECIMAL, new BitSet());
  }

  /** Those columns whose cells all have a blank on one side, or are filled up to one length. */
  private static BitSet padded(List<Row> rows, int width) {
    BitSet padded = new BitSet();
    for (int i = 0; i < width; i++) {
      int at = i;
      List<String> cells =
          rows.stream()
              .filter(row -> row.raw().size() == width)
              .map(row -> row.raw().get(at))
              .filter(cell -> !cell.isBlank())
              .toList();
      padded.set(
          i,
          cells.stream().allMatch(cell -> cell.startsWith(" "))
              || cells.stream().allMatch(cell -> cell.endsWith(" "))
              || (cells.stream().map(String::length).distinct().count() == 1
                  && cells.stream().anyMatch(cell -> !cell.equals(cell.strip()))));
    }
    return padded;
  }

  /**
   * The one that splits the most rows alike. Spaces also occur in text, so they must do clearly
   * better.
   */
  private static String delimiter(List<String> lines) {
    String best = ",";
    double most = 0;
    for (String delimiter : DELIMITERS) {
      List<Row> rows = rows(lines, delimiter);
      // Between blanks, a double colon belongs to a name.
      if (delimiter.equals("::")
          && rows.stream().allMatch(row -> lines.get(row.line()).matches("\\D\\S*\\s.*"))) {
        continue;
      }
      int width = usualWidth(rows);
      double alike =
          width < 2 ? 0 : rows.stream().filter(row -> row.cells().size() == width).count();
      boolean mixedBlanks =
          delimiter.equals(" ")
              && best.equals("\t")
              && alike == rows.size()
              && rows.size() > 1
              && rows.stream().allMatch(row -> isNumber(row.cells().getFirst()));
      if (alike > (delimiter.equals(" ") && !mixedBlanks ? 2 * most : most)) {
        best = delimiter;
        most = alike;
      }
    }
    return best;
  }

  private static List<Row> rows(List<String> lines, String delimiter) {
    return IntStream.range(0, lines.size())
        .filter(i -> !lines.get(i).isBlank() && !Lines.isComment(lines.get(i)))
        .mapToObj(i -> row(i, lines.get(i), delimiter))
        .filter(row -> !row.cells().stream().allMatch(String::isEmpty))
        .toList();
  }

  private static Row row(int number, String line, String delimiter) {
    List<String> raw;
    try {
      StringArrayHandler cells = StringArrayHandler.builder().maxFields(line.length() + 1).build();
      raw =
          List.of(
              Cells.separatedBy(delimiter)
                  .ofSingleCsvRecord(
                      cells, delimiter.equals(" ") ? Lines.singleSpaced(line) : line));
    } catch (CsvParseException _) {
      raw = List.of(line);
    }
    return new Row(number, raw, raw.stream().map(String::strip).toList());
  }

  private static int usualWidth(List<Row> rows) {
    return rows.stream()
        .collect(Collectors.groupingBy(row -> row.cells().size(), Collectors.counting()))
        .entrySet()
        .stream()
        .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .orElse(0);
  }

  /** The header's place among the rows, or -1. Only rows above a header are ever passed over. */
  private static int header(Path file, List<Row> rows, int width, Settings settings, Roles roles) {
    if (Boolean.FALSE.equals(settings.header)) {
      return -1;
    }
    int candidate = -1;
    for (int i = 0; i < Math.min(rows.size(), MOST_TITLES); i++) {
      List<String> cells = rows.get(i).cells();
      long filled = cells.stream().filter(cell -> !cell.isEmpty()).count();
      boolean full = filled >= Math.min(2, width) && cells.size() >= width - (width > 2 ? 1 : 0);
      long known = cells.stream().filter(roles::isName).count();
      // Below a row that could be data, one usual name is not enough: it may be somebody's id.
      if ((known >= 2 && filled == known) || (full && known >= (candidate < 0 ? 1 : 2))) {
        return i;
      }
      candidate = candidate < 0 && full && cells.size() == width ? i : candidate;
      if (full && isNumber(cells.getFirst())) {
        break;
      }
    }
    return candidate >= 0
            && (settings.header != null
                || looksLikeHeader(file, rows.subList(candidate, rows.size())))
        ? candidate
        : -1;
  }

  private static boolean looksLikeHeader(Path file, List<Row> rows) {
    List<String> first = rows.getFirst().cells();
    List<List<String>> rest =
        rows.stream()
            .skip(1)
            .map(Row::cells)
            .filter(cells -> cells.size() == first.size())
            .toList();
    if (first.stream().anyMatch(Dialect::isNumber)) {
      // pandas numbers the columns that have no names, after an empty name for the index.
      return first.getFirst().isEmpty()
          && IntStream.range(1, first.size())
              .allMatch(i -> first.get(i).equals(String.valueOf(i - 1)));
    }
    if (!first.getFirst().isEmpty()
        && rest.stream()
            .flatMap(List::stream)
            .anyMatch(cell -> !cell.isEmpty() && first.contains(cell))) {
      return false;
    }
    if (IntStream.range(0, first.size())
        .anyMatch(
            i -> 2 * rest.stream().filter(cells -> isNumber(cells.get(i))).count() > rest.size())) {
      return true;
    }
    throw new AmbiguousInputException(
        "%s starts with %s, which may be names of columns or data"
            .formatted(file, Context.list(first)),
        List.of(
                new Reading("if it is data", "--no-header"),
                new Reading("if they are names", "--header"))
            .subList(0, rest.isEmpty() ? 1 : 2));
  }

  private static boolean isNumber(String cell) {
    return NUMBER.matcher(cell).matches();
  }

  /**
   * 1,234 alone decides nothing, except between semicolons, which decimal commas are the cause of.
   */
  private static boolean hasDecimalCommas(List<Row> rows, String delimiter) {
    return !delimiter.equals(",")
        && rows.stream()
            .flatMap(row -> row.cells().stream())
            .noneMatch(cell -> cell.matches("\\d++(,\\d++){2,}+"))
        && rows.stream()
            .flatMap(row -> row.cells().stream())
            .anyMatch(
                cell ->
                    DECIMAL.matcher(cell).matches()
                        && (delimiter.equals(";") || !THOUSANDS.matcher(cell).matches()));
  }
}
