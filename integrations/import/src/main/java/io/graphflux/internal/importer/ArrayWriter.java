package io.graphflux.internal.importer;

import io.graphflux.device.DataType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.dataset.FolderDraft;
import io.graphflux.internal.dataset.IdTable;
import io.graphflux.internal.files.NpyFile;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.duckdb.DuckDBReadableVector;

/** Streams queries and matrices into numbered NumPy files, and gives their names. */
final class ArrayWriter {
  @FunctionalInterface
  private interface Body {
    void write(NpyStream out) throws IOException;
  }

  @FunctionalInterface
  private interface Cell {
    void accept(DuckDBReadableVector values, int row) throws IOException;
  }

  private final Context context;
  private final FolderDraft draft;

  ArrayWriter(Context context, FolderDraft draft) {
    this.context = context;
    this.draft = draft;
  }

  /**
   * A query's one column as int32, int64 or float32: a matrix, or a vector if {@code width} is 0.
   */
  String values(String kind, String query, DataType type, long rows, int width) throws IOException {
    return write(
        kind,
        type,
        width == 0 ? new long[] {rows} : new long[] {rows, width},
        out -> append(out, query, type));
  }

  /** A table's {@code s} and {@code d} in the shape (2, E). */
  String edges(String table, long count) throws IOException {
    return write(
        "edges",
        DataType.INT32,
        new long[] {2, count},
        out -> {
          append(out, "SELECT s FROM " + table, DataType.INT32);
          append(out, "SELECT d FROM " + table, DataType.INT32);
        });
  }

  /**
   * The "list" of each row of a query, whose number in the input is "r", as float32. A missing
   * value becomes 0.
   */
  String features(String kind, String origin, String lists, long rows, int width)
      throws IOException {
    long[] written = {0};
    long[] missing = {0};
    long[] unfit = {-1};
    String name =
        write(
            kind,
            DataType.FLOAT32,
            new long[] {rows, width},
            out ->
                each(
                    "SELECT unnest(list)::DOUBLE FROM (" + lists + ")",
                    (values, row) -> {
                      double value = values.isNull(row) ? Double.NaN : values.getDouble(row);
                      if (unfit[0] < 0 && Float.isInfinite((float) value)) {
                        unfit[0] = written[0];
                      }
                      written[0]++;
                      missing[0] += Double.isNaN(value) ? 1 : 0;
                      out.next().putFloat(Double.isNaN(value) ? 0 : (float) value);
                    }));
    if (unfit[0] >= 0) {
      List<String> found =
          context
              .db()
              .rows(
                  origin,
                  "SELECT r, list[%s] FROM (%s) LIMIT 1 OFFSET %s"
                      .formatted(unfit[0] % width + 1, lists, unfit[0] / width))
              .getFirst();
      throw Checks.refuse(
          "%s: data row %s has the value %s, which float32 cannot hold; scale or replace it",
          origin, found.get(0), found.get(1));
    }
    if (missing[0] > 0) {
      context.note(
          "%s: %,d values of the feature are missing, and are stored as 0", origin, missing[0]);
    }
    return name;
  }

  /** An array as a matrix in C order and this machine's byte order, which can be mapped. */
  String copy(String kind, Source.Dense array) throws IOException {
    NpyFile file = array.file();
    try (TensorLease lease = new TensorLease()) {
      Elementwise values = Elementwise.of(file, lease);
      long unfit =
          !file.type().isFloat()
              ? 0
              : LongStream.range(0, values.size())
                  .filter(i -> !Double.isFinite(values.real(i)))
                  .count();
      if (unfit > 0) {
        context.note(
            "%s: %,d values are NaN or infinite; they are kept, and no model can learn from them",
            array.origin(), unfit);
      }
      DataType type = array.narrow() ? DataType.FLOAT32 : file.type();
      return write(
          kind,
          type,
          new long[] {file.rows(), file.width()},
          out -> {
            if (type == file.type()) {
              out.write(values.memory());
            } else {
              for (long i = 0; i < values.size(); i++) {
                out.next().putFloat((float) values.real(i));
              }
            }
          });
    }
  }

  /** A sparse matrix as dense float32. Repeated entries add up, as in SciPy. */
  String expand(String kind, Source.Sparse matrix) throws IOException {
    Table entries = matrix.entries();
    entries.require(
        context.db(),
        entries.column(2),
        "NOT abs(c2) < 3.4e38",
        "give a number that float32 can hold");
    String query =
        "SELECT (c0 - %1$s) * %2$s + c1 - %1$s AS place, sum(c2 ORDER BY rowid) FROM %3$s GROUP BY place ORDER BY place"
            .formatted(matrix.firstId(), matrix.columns(), entries.relation());
    return write(
        kind,
        DataType.FLOAT32,
        new long[] {matrix.rows(), matrix.columns()},
        out -> {
          long[] next = {0};
          context
              .db()
              .scan(
                  query,
                  chunk -> {
                    for (int row = 0; row < chunk.rowCount(); row++) {
                      long place = chunk.vector(0).getLong(row);
                      zeros(out, place - next[0]);
                      out.next().putFloat((float) chunk.vector(1).getDouble(row));
                      next[0] = place + 1;
                    }
                  });
          zeros(out, matrix.rows() * matrix.columns() - next[0]);
        });
  }

  /** The ids in a table of {@link NodeSet}'s, in the form of {@link IdTable}. */
  IdTable.Entry ids(String table, int count, boolean text) throws IOException {
    if (!text) {
      return new IdTable.Entry(
          Path.of(values("ids", "SELECT id_k FROM " + table, DataType.INT64, count, 0)),
          Optional.empty());
    }
    String length = "strlen(" + NodeSet.ID + ")";
    long[] end = {0};
    String ends =
        write(
            "id-ends",
            DataType.INT64,
            new long[] {count},
            out ->
                each(
                    "SELECT " + length + " FROM " + table,
                    (lengths, row) -> out.next().putLong(end[0] += lengths.getLong(row))));
    String bytes =
        write(
            "id-text",
            DataType.UINT8,
            new long[] {end[0]},
            out ->
                each(
                    "SELECT " + NodeSet.ID + " FROM " + table,
                    (ids, row) -> {
                      for (byte unit : ids.getString(row).getBytes(StandardCharsets.UTF_8)) {
                        out.next().put(unit);
                      }
                    }));
    return new IdTable.Entry(Path.of(ends), Optional.of(Path.of(bytes)));
  }

  private static void zeros(NpyStream out, long count) throws IOException {
    for (long i = 0; i < count; i++) {
      out.next().putFloat(0);
    }
  }

  private void append(NpyStream out, String query, DataType type) throws IOException {
    switch (type) {
      case INT32 ->
          each(cast(query, "INTEGER"), (values, row) -> out.next().putInt(values.getInt(row)));
      case INT64 ->
          each(cast(query, "BIGINT"), (values, row) -> out.next().putLong(values.getLong(row)));
      default ->
          each(cast(query, "FLOAT"), (values, row) -> out.next().putFloat(values.getFloat(row)));
    }
  }

  private static String cast(String query, String type) {
    return "SELECT #1::" + type + " FROM (" + query + ")";
  }

  private void each(String query, Cell cell) throws IOException {
    context
        .db()
        .scan(
            query,
            chunk -> {
              DuckDBReadableVector values = chunk.vector(0);
              for (int row = 0; row < chunk.rowCount(); row++) {
                cell.accept(values, row);
              }
            });
  }

  private String write(String kind, DataType type, long[] shape, Body body) throws IOException {
    Path file = draft.newArray(kind);
    try (NpyStream out = new NpyStream(file, type, shape)) {
      body.write(out);
      out.finish();
    }
    return Sources.name(file);
  }
}
