package io.graphflux.spark;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.NumericType;

/** Maps the ends of one type's edges to node numbers, and writes them as CSC shards. */
record EdgeWriter(Folder folder, String prefix, String what, List<Long> ranges, boolean weighted)
    implements Serializable {
  /** The columns that are written. It checks the schemas, and starts no job. */
  static Dataset<Row> select(Columns given, Columns sources, Columns destinations) {
    Column weight =
        given.has("weight")
            ? given.require("weight", NumericType.class::isInstance, "float")
            : functions.lit(1);
    return given
        .frame()
        .select(
            end(given, "src", sources),
            end(given, "dst", destinations),
            weight.cast("float").as("weight"));
  }

  /** Maps {@code edges}, from {@link #select}, through two frames of ids and node numbers. */
  Manifest.EdgeTables write(Dataset<Row> edges, Dataset<Row> sources, Dataset<Row> destinations) {
    Dataset<Row> mapped =
        edges
            .join(sources.toDF("src", "source"), "src", "left")
            .join(destinations.toDF("dst", "destination"), "dst", "left")
            .select(
                functions.col("destination"),
                functions.col("source"),
                functions.col("weight"),
                functions.coalesce(unknown("src", "source"), unknown("dst", "destination")));
    List<Long> sizes =
        Jobs.writeShards(
                mapped, ranges, List.of("destination", "source", "weight"), this::writeShard)
            .stream()
            .map(count -> count[0])
            .toList();
    if (sizes.stream().allMatch(size -> size == 0)) {
      throw Checks.refuse("%s have no rows; give at least one, or leave the type out", what);
    }
    return new Manifest.EdgeTables(
        new Table(prefix + "e", DataType.INT64, 1, ranges),
        new Table(prefix + "s", DataType.INT32, 1, sizes),
        weighted ? new Table(prefix + "w", DataType.FLOAT32, 1, sizes) : null);
  }

  private static Column end(Columns given, String name, Columns nodes) {
    var ids = nodes.typeOf("id");
    return given
        .require(
            name,
            type -> type.equals(ids) || (Columns.isInteger(type) && Columns.isInteger(ids)),
            ids.simpleString() + ", as the nodes' ids are")
        .as(name);
  }

  /** Null if the id was found, so that the shuffle carries no ids but the wrong ones. */
  private static Column unknown(String id, String node) {
    Column text = functions.coalesce(functions.col(id).cast("string"), functions.lit("null"));
    return functions.when(
        functions.col(node).isNull(), functions.concat(functions.lit(id + " "), text));
  }

  private long[] writeShard(int shard, Iterator<Row> rows) throws IOException {
    try (NewFiles files = new NewFiles(folder)) {
      Sink ends = files.create(Table.file(prefix + "e", shard));
      Sink sources = files.create(Table.file(prefix + "s", shard));
      Sink weights = weighted ? files.create(Table.file(prefix + "w", shard)) : null;
      long first = shard * ranges.getFirst();
      long node = first;
      long edges = 0;
      for (; rows.hasNext(); edges++) {
        Row row = checked(rows.next());
        for (; node < row.getInt(0); node++) {
          ends.next().putLong(edges);
        }
        sources.next().putInt(row.getInt(1));
        if (weights != null) {
          weights.next().putFloat(row.getFloat(2));
        }
      }
      for (; node < first + ranges.get(shard); node++) {
        ends.next().putLong(edges);
      }
      files.commit();
      return new long[] {edges};
    }
  }

  private Row checked(Row row) {
    if (!row.isNullAt(3)) {
      throw Checks.refuse(
          "%s: no node has the id in %s; add the node, or filter out its edges",
          what, Io.excerpt(row.getString(3)));
    }
    if (row.isNullAt(2) || !(row.getFloat(2) >= 0 && row.getFloat(2) <= Float.MAX_VALUE)) {
      throw Checks.refuse(
          "%s: a weight is %s; weights must be finite and 0 or more", what, row.get(2));
    }
    return row;
  }
}
