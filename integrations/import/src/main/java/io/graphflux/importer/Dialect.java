package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Cells;
import io.graphflux.importer.Table.Commas;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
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
    Commas commas,
    BitSet padded) {
  private static final List<String> DELIMITERS = List.of("\t", ";", "|", ",", "::", " ");
  private static final int MOST_TITLES = 20;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?[.,]?\\d[-+:.,\\dTZ eE]*|(?i:true|false)");
  private static final Pattern DECIMAL = Pattern.compile("[-+]?\\d*,\\d+([eE][-+]?\\d+)?");
  private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2},\\d{3}");

  private record Row(int line, String text, List<String> raw, List<String> cells) {}

  static Dialect of(Path file, List<String> lines, Importer settings) {
    String delimiter = settings.delimiter != null ? settings.delimiter : delimiter(lines);
    List<Row> rows = new ArrayList<>(rows(lines, delimiter));
    if (rows.isEmpty()) {
      throw Checks.refuse("%s has no rows; give a table with one row a line", file);
    }
    int width = usualWidth(rows);
    if (namesRows(rows)) {
      rows.set(0, row(rows.get(0).line(), "\"\"" + delimiter + rows.get(0).text(), delimiter));
    }
    int header = header(file, rows, width, settings);
    List<Row> data = rows.subList(header + 1, rows.size());
    List<String> names =
        header < 0 || areCounts(rows.get(header).cells()) ? List.of() : rows.get(header).cells();
    Boolean said = settings.decimalComma;
    boolean decimal = said != null ? said : hasDecimalCommas(data, delimiter);
    return new Dialect(
        delimiter,
        names.isEmpty() ? usualWidth(data) : names.size(),
        header < 0 ? rows.getFirst().line() : rows.get(header).line() + 1,
        names,
        rows.subList(0, Math.max(header, 0)).stream().map(Row::text).toList(),
        decimal ? Commas.DECIMAL : Commas.NOTHING,
        padded(data, usualWidth(data)));
  }

  /** R's write.table puts each row's own quoted name first, and has none for that column. */
  private static boolean namesRows(List<Row> rows) {
    int names = rows.getFirst().cells().size();
    return rows.size() > 1
        && rows.stream().allMatch(row -> row.text().startsWith("\""))
        && rows.stream().skip(1).allMatch(row -> row.cells().size() == names + 1)
        && rows.stream().map(row -> row.cells().getFirst()).distinct().count() == rows.size();
  }

  /** Whether a header only gives sizes, such as the numbers of nodes and edges. */
  private static boolean areCounts(List<String> cells) {
    return String.join(" ", cells).matches("[1-9]\\d*( \\d+){0,2}");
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
        delimiter, width, skipped, List.of(), List.of(), Commas.NOTHING, new BitSet());
  }

  /** Those columns whose cells all have a blank on one side, or are filled up to one length. */
  private static BitSet padded(List<Row> rows, int width) {
    BitSet padded = new BitSet();
    List<Row> full = rows.stream().filter(row -> row.raw().size() == width).toList();
    for (int i = 0; i < width; i++) {
      int at = i;
      List<String> cells =
          full.stream().map(row -> row.raw().get(at)).filter(cell -> !cell.isBlank()).toList();
      padded.set(
          i,
          cells.stream().allMatch(cell -> cell.startsWith(" "))
              || cells.stream().allMatch(cell -> cell.endsWith(" "))
              || (cells.stream().map(String::length).distinct().count() == 1
                  && cells.stream().anyMatch(cell -> !cell.equals(cell.strip()))));
    }
    return padded;
  }

  /** The one that splits the most rows alike. Spaces, which text has too, must do far better. */
  private static String delimiter(List<String> lines) {
    String best = ",";
    double most = 0;
    for (String delimiter : DELIMITERS) {
      List<Row> rows = rows(lines, delimiter);
      // Between blanks, a double colon belongs to a name.
      if (delimiter.equals("::")
          && rows.stream().allMatch(row -> row.text().matches("\\D\\S*\\s.*"))) {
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
    String text = delimiter.equals(" ") ? Lines.singleSpaced(line) : line;
    List<String> raw = Cells.split(text, delimiter).orElse(List.of(line));
    return new Row(number, line, raw, raw.stream().map(String::strip).toList());
  }

  /** The commonest number of cells; of two, the greater. */
  private static int usualWidth(List<Row> rows) {
    Map<Integer, Integer> counts = new TreeMap<>(Comparator.reverseOrder());
    rows.forEach(row -> counts.merge(row.cells().size(), 1, Integer::sum));
    return counts.keySet().stream().max(Comparator.comparing(counts::get)).orElse(0);
  }

  /** The header's place among the rows, or -1. Only rows above a header are ever passed over. */
  private static int header(Path file, List<Row> rows, int width, Importer settings) {
    if (Boolean.FALSE.equals(settings.header)) {
      return -1;
    } else if (settings.header != null && areCounts(rows.getFirst().cells())) {
      return 0;
    }
    int candidate = -1;
    for (int i = 0; i < Math.min(rows.size(), MOST_TITLES); i++) {
      List<String> cells = rows.get(i).cells();
      long filled = cells.stream().filter(cell -> !cell.isEmpty()).count();
      boolean full = filled >= Math.min(2, width) && cells.size() >= width - (width > 2 ? 1 : 0);
      long known = cells.stream().filter(cell -> Roles.isName(cell, settings)).count();
      // Below a row that could be data, one usual name is not enough: it may be somebody's id.
      if ((known >= 2 && filled == known) || (full && known >= (candidate < 0 ? 1 : 2))) {
        return i;
      }
      candidate = candidate < 0 && full && cells.size() == width ? i : candidate;
      if (full && isNumber(cells.getFirst())) {
        break;
      }
    }
    boolean settled = candidate < 0 || settings.header != null;
    return settled || looksLikeHeader(file, rows.subList(candidate, rows.size())) ? candidate : -1;
  }

  private static boolean looksLikeHeader(Path file, List<Row> rows) {
    List<String> first = rows.getFirst().cells();
    List<List<String>> rest =
        rows.stream().skip(1).map(Row::cells).filter(row -> row.size() == first.size()).toList();
    boolean recurs =
        rest.stream().flatMap(List::stream).anyMatch(v -> !v.isEmpty() && first.contains(v));
    int from = first.getFirst().isEmpty() ? 1 : 0;
    if (first.stream().anyMatch(Dialect::isNumber)) {
      // pandas numbers the columns that have no names, after an empty name for any index.
      boolean numbered =
          IntStream.range(from, first.size())
              .allMatch(i -> first.get(i).equals(String.valueOf(i - from)));
      if (!numbered || from == 1 || first.size() == 1 || rest.size() < 10) {
        return numbered && from == 1;
      }
      long unlike = columns(rest, cell -> !cell.matches("-?\\d*"), rest.size() - 1);
      if (unlike == first.size() || (unlike == 0 && recurs)) {
        return unlike > 0;
      }
    } else if (from == 0 && recurs) {
      return false;
    } else if (!rest.isEmpty() && columns(rest, Dialect::isNumber, rest.size() / 2) > 0) {
      return true;
    }
    AmbiguousInputException question =
        Context.ask(
            "%s starts with %s, which may be names of columns or data", file, Context.list(first));
    question.or("if it is data", "--no-header");
    throw rest.isEmpty() ? question : question.or("if they are names", "--header");
  }

  /** How many columns have over {@code count} cells of a kind. */
  private static long columns(List<List<String>> rows, Predicate<String> kind, int count) {
    return IntStream.range(0, rows.getFirst().size())
        .filter(i -> rows.stream().filter(cells -> kind.test(cells.get(i))).count() > count)
        .count();
  }

  private static boolean isNumber(String cell) {
    return NUMBER.matcher(cell).matches();
  }

  /** 1,234 alone decides nothing, except between semicolons, which go with decimal commas. */
  private static boolean hasDecimalCommas(List<Row> rows, String delimiter) {
    List<String> cells = rows.stream().flatMap(row -> row.cells().stream()).toList();
    return !delimiter.equals(",")
        && cells.stream().noneMatch(cell -> cell.matches("\\d++(,\\d++){2,}+"))
        && cells.stream()
            .filter(DECIMAL.asMatchPredicate())
            .anyMatch(cell -> delimiter.equals(";") || !THOUSANDS.matcher(cell).matches());
  }
}
