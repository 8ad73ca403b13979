package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Opens a Matrix Market file. Rows and columns keep their numbers from 1, and a half that is
 * implied is added.
 */
final class MatrixMarket {
  private static final String BANNER =
      "%%?matrixmarket matrix (coordinate|array) (real|double|integer|unsigned-integer|pattern) (general|symmetric|skew-symmetric)";

  private MatrixMarket() {}

  static boolean isBanner(String line) {
    return line.toLowerCase(Locale.ROOT).matches("%%?matrixmarket.*");
  }

  static Source.Sparse open(Context context, Path file, List<String> lines) {
    String banner = Lines.singleSpaced(lines.getFirst()).toLowerCase(Locale.ROOT);
    if (!banner.matches(BANNER)) {
      throw Checks.refuse(
          "%s starts with \"%s\"; save a real, integer or pattern matrix that is general, symmetric or skew-symmetric",
          file, Io.excerpt(banner));
    }
    boolean dense = banner.contains(" array ");
    boolean general = banner.endsWith("general");
    boolean skew = banner.contains("skew");
    IntPredicate isRow = i -> !lines.get(i).isBlank() && !lines.get(i).startsWith("%");
    int at = IntStream.range(0, lines.size()).filter(isRow).findFirst().orElse(0);
    String sizes = Lines.singleSpaced(lines.get(at));
    if (!sizes.matches("\\d{1,10} \\d{1,10}" + (dense ? "" : " \\d{1,18}"))) {
      throw Checks.refuse(
          "%s, line %d: \"%s\" is not the matrix's size; give its rows, columns%s",
          file, at + 1, Io.excerpt(sizes), dense ? "" : " and entries");
    }
    long[] size = Stream.of(sizes.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    int rows = NodeSet.checkedCount(file.toString(), size[0]);
    int columns = NodeSet.checkedCount(file.toString(), size[1]);
    if (!general && rows != columns) {
      throw Checks.refuse(
          "%s is symmetric but has the size %s; correct its first lines", file, sizes);
    }
    long expected =
        !dense ? size[2] : general ? (long) rows * columns : rows * (rows + (skew ? -1L : 1L)) / 2;
    int width = dense ? 1 : banner.contains("pattern") ? 2 : 3;
    Database db = context.db();
    Dialect dialect = Dialect.bare(" ", width, at + 1);
    Table cells = TextTables.open(context, file, context.settings().encoding, dialect).stored();
    long found = db.count(cells);
    if (found != expected) {
      throw Checks.refuse(
          "%s has %d entries but its line %d promises %d; restore the file",
          file, found, at + 1, expected);
    }
    String value = width == 2 ? "1::DOUBLE" : cells.number(cells.column(width - 1));
    cells.require(cells.column(width - 1), value + " IS NULL", "write a plain number such as 0.5");
    String entries =
        dense ? denseEntries(cells, value, rows, general, skew) : listedEntries(cells, value, size);
    if (!general) {
      entries =
          "WITH half AS (%s) SELECT c0, c1, c2 FROM (SELECT *, 0 AS mirror FROM half UNION ALL SELECT c1, c0, %sc2, r, 1 FROM half WHERE c0 <> c1) ORDER BY mirror, r"
              .formatted(entries, skew ? "-" : "");
    }
    String form =
        (dense ? ", of which zeros are no edges" : "")
            + (general ? "" : ", each mirrored across the diagonal");
    context.note(
        "%s: a %,d x %,d matrix with %,d entries%s, numbered from 1",
        file, rows, columns, found, form);
    return new Source.Sparse(Source.Sparse.entries(db, file, db.store(entries)), rows, columns, 1);
  }

  private static String listedEntries(Table cells, String value, long[] size) {
    for (int i = 0; i < 2; i++) {
      String outside =
          "(regexp_full_match(c%1$s, '\\d+') AND try_cast(c%1$s AS BIGINT) BETWEEN 1 AND %2$s) IS NOT TRUE"
              .formatted(i, size[i]);
      cells.require(cells.column(i), outside, "give a number in 1.." + size[i]);
    }
    return "SELECT c0::BIGINT AS c0, c1::BIGINT AS c1, %s AS c2, rowid AS r FROM %s"
        .formatted(value, cells);
  }

  /** Values are listed column by column; of a symmetric matrix, only the lower triangle is. */
  private static String denseEntries(
      Table cells, String value, int rows, boolean general, boolean skew) {
    String places =
        general
            ? "SELECT rowid %% %1$s AS i, rowid // %1$s AS j, rowid AS r FROM %2$s"
                .formatted(rows, cells)
            : "SELECT i, j, row_number() OVER (ORDER BY j, i) - 1 AS r FROM range(%1$s) a(i), range(%1$s) b(j) WHERE i %2$s j"
                .formatted(rows, skew ? ">" : ">=");
    return "SELECT i + 1 AS c0, j + 1 AS c1, %s AS c2, r FROM (%s) JOIN %s cells ON cells.rowid = r WHERE c2 <> 0 ORDER BY r"
        .formatted(value, places, cells);
  }
}
