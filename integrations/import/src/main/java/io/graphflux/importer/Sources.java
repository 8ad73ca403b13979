package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Opens inputs by what their first bytes say, and views arrays as tables. */
record Sources(Context context) {
  private static final int MOST_TABLE_COLUMNS = 10_000;

  /** Formats that are not read: a pattern for the first bytes, what it is, and what to do. */
  private static final String UNREAD =
      """
      \\x80 = a Python pickle, which is never loaded; save it as CSV, Parquet or .npy
      MATLAB \\d\\.\\d MAT = a MATLAB file; convert it with scipy.io.loadmat (h5py for version 7.3), and scipy.sparse.save_npz or numpy.save
      \\x89HDF = an HDF5 file; convert it with h5py and numpy.save
      ARROW1\\x00|FEA1|\\xFF{4} = an Arrow or Feather file; save it as Parquet
      ORC[\\x00-\\x08\\n\\x11]|Obj\\x01 = an ORC or Avro file; save it as Parquet
      SQLite format 3|.{8}DUCK.\\x00 = a database; query it with --jdbc URL and sql:QUERY
      \\xD0\\xCF\\x11\\xE0 = an Excel workbook; save the sheet as CSV
      (RDX\\d\\n)?X\\n\\x00 = an R data file; save it with write.csv
      BZh\\d1AY|\\xFD7zXZ|\\(\\xB5/\\xFD|7z\\xBC\\xAF|Rar!\\x1A|.{257}ustar[ \\x00] = an archive, or packed in another way than gzip; unpack it first
      (\\xEF\\xBB\\xBF)?\\s*<(\\?xml|graphml|gexf|!DOCTYPE|html) = XML or HTML, such as GraphML or GEXF; save its edges as CSV
      (\\xEF\\xBB\\xBF)?\\s*(\\[\\s*)?(\\{\\s*"|\\[\\s*\\[) = JSON; save it as CSV or Parquet
      (?i)\\s*(\\*(vertices|network)\\s|(creator[^\\n]*\\s+)?graph\\s*\\[|(strict )?(di)?graph[^\\n,]*\\{) = a Pajek, GML or Graphviz file; save its edges as CSV
      ([^\\s,]+ [^\\s,]+ \\{}\\s+)*[^\\s,]+ [^\\s,]+ \\{' = NetworkX's list with a dictionary an edge; save it with write_weighted_edgelist, or with data=False
      version https://git-lfs = a pointer of Git LFS; fetch the file with git lfs pull
      """;

  static boolean isArchive(Path file) {
    return Lines.start(file).startsWith("PK\3\4");
  }

  /** The entries of a folder, by name. None if it does not exist. */
  static List<Path> children(Path folder) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> children = Files.list(folder)) {
      return children.filter(path -> !name(path).startsWith(".")).sorted().toList();
    } catch (IOException e) {
      throw Io.cannotRead(folder, e);
    }
  }

  static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** Opens an input. Of an archive with several arrays, it takes one with a {@code usual} name. */
  Source open(Input origin, List<String> usual) {
    return switch (origin.place) {
      case Input.Query query -> QueryTables.open(context, origin.toString(), query);
      case Input.File(Path path, String member) ->
          member.isEmpty() ? open(path, usual) : NumpyArchive.open(context, path).array(member);
    };
  }

  Source open(Path path, List<String> usual) {
    String start = Files.isDirectory(path) ? "" : Lines.start(path);
    if (Files.isDirectory(path) || start.startsWith("PAR1\25") || name(path).endsWith(".parquet")) {
      return ParquetTables.open(context, path);
    }
    if (start.startsWith("\u0093NUMPY") || name(path).endsWith(".npy")) {
      return new Source.Dense(path.toString(), NpyFile.open(path), false);
    }
    if (isArchive(path) || name(path).endsWith(".npz")) {
      return member(NumpyArchive.open(context, path), usual);
    }
    for (String line : UNREAD.lines().toList()) {
      String[] format = line.split(" = ", 2);
      if (Pattern.compile(format[0], Pattern.DOTALL).matcher(start).lookingAt()) {
        throw Checks.refuse("%s cannot be imported, as it is %s", path, format[1]);
      }
    }
    List<String> lines = Lines.sample(path, context.settings().encoding);
    if (!lines.isEmpty() && MatrixMarket.isBanner(lines.getFirst())) {
      return MatrixMarket.open(context, path, lines);
    }
    if (name(path).matches("(?i).*\\.(mtx(\\.gz)?|jsonl?|graphml|gexf|gml|xml)")) {
      throw Checks.refuse(
          "%s is no table, and does not start with %%%%MatrixMarket; save it as CSV or Parquet",
          path);
    }
    return TextTables.open(context, path);
  }

  private static Source member(NumpyArchive archive, List<String> usual) {
    if (archive.isSparse()) {
      return archive.sparse();
    }
    List<String> names = archive.names();
    Optional<String> name = archive.find(names.size() == 1 ? names : usual);
    if (name.isEmpty()) {
      throw Checks.refuse(
          "%s has the arrays %s; name one, as in %1$s#%3$s",
          archive.file(), Context.list(names), Io.excerpt(names.getFirst()));
    }
    return archive.array(name.get());
  }

  /** A stored table with the rows of a table or an array. */
  Table table(Source source) {
    return switch (source) {
      case Table table -> table.stored();
      case Source.Dense dense
          when dense.file().columns() >= 1 && dense.file().columns() <= MOST_TABLE_COLUMNS ->
          view(dense, dense.file().rows(), dense.file().width(), dense.file().columns(), 1);
      default ->
          throw Checks.refuse(
              "%s is a matrix; give a table, or an array of 1 to %d columns",
              source.origin(), MOST_TABLE_COLUMNS);
    };
  }

  /** The ends of edges, from an array of shape (2, E) or (E, 2). */
  Table ends(Source.Dense array) {
    NpyFile file = array.file();
    if (file.shape().size() != 2
        || (file.rows() != 2 && file.columns() != 2)
        || file.type() == DataType.BOOL) {
      throw Checks.refuse(
          "%s holds %s in the shape %s; save edges as ids in the shape [2, E] or [E, 2], or an adjacency matrix with scipy.sparse.save_npz",
          array.origin(), file.type(), file.shape());
    }
    context.note("%s: each %s is an edge", array.origin(), file.rows() == 2 ? "column" : "row");
    return file.rows() == 2 ? view(array, file.columns(), 2, 1, file.columns()) : table(array);
  }

  /**
   * Rows that start with two ids, as edges do, with the columns of a stored table that has a row
   * for each.
   */
  Table beside(Table edges, Table values, String name) {
    Table ends = edges.stored().asEdges();
    if (values.size() != ends.size()) {
      throw Checks.refuse(
          "%s has %d rows but %s has %d; give one row for each",
          values.origin(), values.size(), ends.origin(), ends.size());
    }
    List<Column> columns = new ArrayList<>(ends.columns());
    StringBuilder select = new StringBuilder("(SELECT a.*");
    for (Column value : values.columns()) {
      String own = values.columns().size() > 1 ? name + " " + value.name() : name;
      columns.add(Column.at(columns.size(), own, value.kind()));
      select.append(", b.").append(value.sql()).append(" AS ").append(columns.getLast().sql());
    }
    return ends.in(select + " FROM " + ends + " a POSITIONAL JOIN " + values + " b)").with(columns);
  }

  /** The nodes of a set: ids, or a mask. Of several masks side by side, the first is taken. */
  Plan.Members members(Source source) {
    if (!(source instanceof Source.Dense array && array.file().type() == DataType.BOOL)) {
      return new Plan.Members(table(source), false);
    }
    long rows = array.file().rows();
    long columns = array.file().columns();
    long splits = Math.min(rows, columns);
    if (splits > 1) {
      context.note("%s: holds %d splits, of which the first is used", array.origin(), splits);
    }
    long step = rows < columns ? 1 : columns;
    return new Plan.Members(view(array, Math.max(rows, columns), 1, step, 0), true);
  }

  /** A stored table whose cell in row r and column c is the element r * down + c * across. */
  private Table view(Source.Dense array, long rows, int width, long down, long across) {
    DataType type = array.file().type();
    Database.Filler filler =
        out -> {
          try (Lease lease = Lease.open()) {
            Elementwise values = Elementwise.of(array.file(), lease);
            for (long row = 0; row < Math.min(rows, values.size()); row++) {
              out.beginRow();
              for (int column = 0; column < width; column++) {
                long at = row * down + column * across;
                out = type.isFloat() ? out.append(values.real(at)) : out.append(values.whole(at));
              }
              out.endRow();
            }
          }
        };
    Database db = context.db();
    String table =
        db.fill(Collections.nCopies(width, type.isFloat() ? "DOUBLE" : "BIGINT"), filler);
    Column.Kind real = type == DataType.FLOAT64 ? Column.Kind.REAL : Column.Kind.FLOAT;
    return Table.unnamed(
        db, array.origin(), table, width, type.isFloat() ? real : Column.Kind.INTEGER);
  }
}
