package io.graphflux.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.graphflux.dataset.DatasetDraft;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.NpyFile;
import io.graphflux.files.NpyStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.duckdb.DuckDBReadableVector;

/**
 * Streams queries and matrices into numbered NumPy files, and gives their names.
 *
 * @param blankRows how many rows of zeros follow those that are given
 */
record ArrayWriter(Context context, DatasetDraft draft, long blankRows) {
  private static final String FEATURE = "node-feature";

  ArrayWriter padded(long rows) {
    return new ArrayWriter(context, draft, rows);
  }

  /** One column of a relation as int32, int64 or float32; of lists if {@code width} is over 1. */
  String values(String kind, String column, String from, DataType type, int width)
      throws IOException {
    String query = "SELECT %s(%s) FROM %s".formatted(width > 1 ? "unnest" : "", column, from);
    long rows = context.db().count(from);
    return write(kind, type, rows, width > 1 ? width : 0, out -> append(out, query, type));
  }

  /** Writes such a column as an attribute, which it is called after. */
  void attribute(FeatureKey key, String from, DataType type, int width) throws IOException {
    draft.attribute(key, values(key.domain() + "-" + key.name(), key.name(), from, type, width));
  }

  /** The {@code s} and {@code d} of a table, in the shape (2, E). */
  String edges(Table table) throws IOException {
    DatasetDraft.Body ends =
        out -> {
          append(out, "SELECT s FROM " + table, DataType.INT32);
          append(out, "SELECT d FROM " + table, DataType.INT32);
        };
    return draft.array("edges", DataType.INT32, new long[] {2, table.size()}, ends);
  }

  /** Writes the vectors of a stored table's rows as float32. A missing value becomes 0. */
  void feature(FeatureKey key, Table table, Vectors vectors) throws IOException {
    Database db = context.db();
    long[] missingAndUnfit = {0, 0};
    String query = "SELECT unnest(%s)::DOUBLE FROM %s".formatted(vectors.sql(), table);
    DatasetDraft.Body values =
        out ->
            db.scan(
                query,
                (chunk, row) -> {
                  DuckDBReadableVector column = chunk.vector(0);
                  float value = column.isNull(row) ? Float.NaN : (float) column.getDouble(row);
                  missingAndUnfit[0] += Float.isNaN(value) ? 1 : 0;
                  missingAndUnfit[1] += Float.isInfinite(value) ? 1 : 0;
                  out.next().putFloat(Float.isNaN(value) ? 0 : value);
                });
    String name =
        write(key.domain() + "-feature", DataType.FLOAT32, table.size(), vectors.width(), values);
    if (missingAndUnfit[1] > 0) {
      db.refuseAny(
          table.origin(),
          "FROM (SELECT %s, unnest(%s) AS v FROM %s) WHERE abs(v) > 3.4e38 AND NOT isnan(v) ORDER BY 1"
              .formatted(table.row(), vectors.sql(), table),
          "data row %s has the value %s, which float32 cannot hold; scale or replace it");
    }
    if (missingAndUnfit[0] > 0) {
      context.note(
          "%s: %,d values of the feature are missing, and are stored as 0",
          table.origin(), missingAndUnfit[0]);
    }
    draft.feature(key, name, table.named() ? Column.names(vectors.columns()) : List.of());
  }

  /** An array as a matrix in C order and this machine's byte order, which can be mapped. */
  String copy(Source.Dense array) throws IOException {
    NpyFile file = array.file();
    try (Lease lease = Lease.open()) {
      Elementwise values = Elementwise.of(file, lease);
      long floats = file.type().isFloat() ? values.size() : 0;
      long unfit =
          LongStream.range(0, floats).filter(i -> !Double.isFinite(values.real(i))).count();
      if (unfit > 0) {
        context.note(
            "%s: %,d values are NaN or infinite; they are kept, and no model can learn from them",
            array.origin(), unfit);
      }
      if (!array.narrow() || file.type() == DataType.FLOAT32) {
        return write(
            FEATURE, file.type(), file.rows(), file.width(), out -> out.write(values.memory()));
      }
      DatasetDraft.Body narrowed =
          out -> {
            for (long i = 0; i < values.size(); i++) {
              out.next().putFloat((float) values.real(i));
            }
          };
      return write(FEATURE, DataType.FLOAT32, file.rows(), file.width(), narrowed);
    }
  }

  /** A sparse matrix as dense float32. Repeated entries add up, as in SciPy. */
  String expand(Source.Sparse matrix) throws IOException {
    Table entries = matrix.entries();
    entries.require(entries.column(2), "NOT abs(c2) < 3.4e38", "give a number that fits float32");
    String query =
        "SELECT (c0 - %1$s) * %2$s + c1 - %1$s AS place, sum(c2 ORDER BY rowid) FROM %3$s GROUP BY place ORDER BY place"
            .formatted(matrix.firstId(), matrix.columns(), entries);
    DatasetDraft.Body values =
        out -> {
          Database.Sink entry =
              (chunk, row) -> {
                out.padTo(Float.BYTES * chunk.vector(0).getLong(row));
                out.next().putFloat((float) chunk.vector(1).getDouble(row));
              };
          context.db().scan(query, entry);
          out.padTo(Long.MAX_VALUE);
        };
    return write(FEATURE, DataType.FLOAT32, matrix.rows(), (int) matrix.columns(), values);
  }

  /** Writes the ids in a table of {@link NodeSet}'s. */
  void ids(String type, String table, boolean text) throws IOException {
    String numbers = text ? "sum(strlen(" + NodeSet.ID + ")) OVER (ORDER BY node)" : "id_k";
    String from = "(SELECT %s AS v FROM %s ORDER BY node)".formatted(numbers, table);
    String first = values(text ? "id-ends" : "ids", "v", from, DataType.INT64, 1);
    if (!text) {
      draft.nodeIds(type, first);
      return;
    }
    Database db = context.db();
    long bytes = db.numbers("SELECT sum(strlen(%s)) FROM %s", NodeSet.ID, table)[0];
    String query = "SELECT " + NodeSet.ID + " FROM " + table;
    DatasetDraft.Body ids =
        out -> db.scan(query, (chunk, i) -> out.put(chunk.vector(0).getString(i).getBytes(UTF_8)));
    draft.nodeIds(type, first, write("id-text", DataType.UINT8, bytes, 0, ids));
  }

  private void append(NpyStream out, String query, DataType type) throws IOException {
    Database db = context.db();
    String name = type == DataType.INT32 ? "INTEGER" : type == DataType.INT64 ? "BIGINT" : "FLOAT";
    String cast = "SELECT #1::%s FROM (%s)".formatted(name, query);
    switch (type) {
      case INT32 -> db.scan(cast, (chunk, row) -> out.next().putInt(chunk.vector(0).getInt(row)));
      case INT64 -> db.scan(cast, (chunk, row) -> out.next().putLong(chunk.vector(0).getLong(row)));
      default -> db.scan(cast, (chunk, row) -> out.next().putFloat(chunk.vector(0).getFloat(row)));
    }
  }

  private String write(String kind, DataType type, long rows, int width, DatasetDraft.Body body)
      throws IOException {
    long all = rows + blankRows;
    DatasetDraft.Body padded =
        out -> {
          body.write(out);
          out.padTo(blankRows > 0 ? Long.MAX_VALUE : 0);
        };
    return draft.array(kind, type, width == 0 ? new long[] {all} : new long[] {all, width}, padded);
  }
}
