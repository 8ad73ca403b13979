package io.graphflux.importer;

import io.graphflux.files.NpyFile;
import java.nio.file.Path;
import java.util.List;

/** An opened input. */
sealed interface Source permits Table, Source.Dense, Source.Sparse {
  /** What messages call it. */
  String origin();

  /** A NumPy array. If {@code narrow}, it is stored as float32 whatever its type. */
  record Dense(String origin, NpyFile file, boolean narrow) implements Source {}

  /**
   * A matrix whose entries are a stored table of row, column and value.
   *
   * @param firstId the number of the first row and column
   */
  record Sparse(Table entries, long rows, long columns, int firstId) implements Source {
    /** The entries in a stored table of c0, c1 and c2, named as edges need them. */
    static Table entries(Database db, Path file, String table) {
      Column source = Column.at(0, "source", Column.Kind.INTEGER);
      Column target = Column.at(1, "target", Column.Kind.INTEGER);
      List<Column> columns = List.of(source, target, Column.at(2, "weight", Column.Kind.REAL));
      return Table.of(db, file.toString(), table, columns, true);
    }

    @Override
    public String origin() {
      return entries.origin();
    }
  }
}
