package io.graphflux.spark;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the nodes of one type in the order of their ids, and writes their features and splits.
 */
record NodeWriter(
    Folder folder,
    String prefix,
    String what,
    List<Long> ranges,
    List<String> features,
    List<Integer> widths)
    implements Serializable {
  private static final int MOST_NODES = Integer.MAX_VALUE - 16;
  private static final int MOST_CLASSES = 1 << 24;
  private static final int SPLITS = Manifest.SPLITS.size();

  /** The columns that are written, under plain names. It checks the schema, and starts no job. */
  static Dataset<Row> select(Columns given) {
    Predicate<org.apache.spark.sql.types.DataType> text = DataTypes.StringType::equals;
    Column id = given.require("id", text.or(Columns::isInteger), "an integer type or string");
    Column split = functions.lit(null);
    Column label = functions.lit(null);
    if (given.has("split")) {
      split = given.require("split", text, "string");
      label = given.require("label", Columns::isInteger, "an integer type");
    }
    List<Column> columns =
        new ArrayList<>(
            List.of(id.as("id"), split.cast("string").as("split"), label.cast("long").as("label")));
    List<String> features = given.vectors();
    for (int i = 0; i < features.size(); i++) {
      columns.add(given.get(features.get(i)).cast("array<float>").as("f" + i));
    }
    return given.frame().select(columns.toArray(Column[]::new));
  }

  static Manifest.NodeTables write(Columns given, Folder folder, String prefix, int shards) {
    Dataset<Row> nodes = select(given);
    List<String> features = given.vectors();
    int count = count(given.what(), nodes);
    Row first = features.isEmpty() ? RowFactory.create() : nodes.first();
    List<Integer> widths =
        IntStream.range(0, features.size())
            .mapToObj(i -> first.isNullAt(3 + i) ? 0 : first.getList(3 + i).size())
            .toList();
    String ids = prefix + "-ids.parquet";
    JavaRDD<Row> numbered =
        nodes
            .select("id")
            .sort("id")
            .javaRDD()
            .zipWithIndex()
            .map(pair -> RowFactory.create(pair._1().get(0), pair._2().intValue()));
    StructType schema =
        new StructType().add("id", given.typeOf("id")).add("node", DataTypes.IntegerType);
    nodes
        .sparkSession()
        .createDataFrame(numbered, schema)
        .write()
        .parquet(folder.path(ids).toString());

    NodeWriter writer =
        new NodeWriter(folder, prefix, given.what(), Table.ranges(count, shards), features, widths);
    Dataset<Row> numbers =
        nodes.sparkSession().read().schema(schema).parquet(folder.path(ids).toString());
    return writer.describe(
        count,
        ids,
        Jobs.writeShards(
            nodes.join(numbers, "id"), writer.ranges, List.of("node"), writer::writeShard));
  }

  private static int count(String what, Dataset<Row> nodes) {
    Column id = functions.col("id");
    Row counts = nodes.agg(functions.count(functions.lit(1)), functions.count_distinct(id)).first();
    long count = counts.getLong(0);
    if (count == 0 || count > MOST_NODES) {
      throw Checks.refuse("%s have %d rows; give 1 to %d of one type", what, count, MOST_NODES);
    }
    if (counts.getLong(1) != count) {
      Row bad =
          nodes.groupBy(id).count().where(id.isNull().or(functions.col("count").gt(1))).first();
      throw Checks.refuse(
          "%s: %d rows have the id %s; give each node one row and an id",
          what, bad.getLong(1), Io.excerpt(String.valueOf(bad.get(0))));
    }
    return (int) count;
  }

  /** Returns the size of each split, and then the number of classes. */
  private long[] writeShard(int shard, Iterator<Row> rows) throws IOException {
    long[] counts = new long[SPLITS + 1];
    try (NewFiles files = new NewFiles(folder)) {
      IntFunction<Sink> create = table -> files.create(Table.file(name(table), shard));
      List<Sink> sinks = IntStream.range(0, 2 * SPLITS + features.size()).mapToObj(create).toList();
      long written = 0;
      for (; rows.hasNext(); written++) {
        Row row = rows.next();
        int node = row.getInt(row.size() - 1);
        if (node != shard * ranges.getFirst() + written) {
          break;
        }
        for (int i = 0; i < features.size(); i++) {
          writeFeature(row, i, sinks.get(2 * SPLITS + i));
        }
        if (!row.isNullAt(1)) {
          int split = splitOf(row);
          sinks.get(2 * split).next().putInt(node);
          sinks.get(2 * split + 1).next().putInt((int) row.getLong(2));
          counts[split]++;
          counts[SPLITS] = Math.max(counts[SPLITS], row.getLong(2) + 1);
        }
      }
      if (written != ranges.get(shard)) {
        throw Checks.refuse(
            "%s changed between two reads; save or checkpoint the frame first", what);
      }
      files.commit();
    }
    return counts;
  }

  private void writeFeature(Row row, int feature, Sink out) throws IOException {
    List<@Nullable Float> values = row.isNullAt(3 + feature) ? List.of() : row.getList(3 + feature);
    if (values.isEmpty() || values.size() != widths.get(feature)) {
      throw refuse(
          row,
          "has %s values in \"%s\", and the first row has %s; give all the same number, at least 1"
              .formatted(values.size(), features.get(feature), widths.get(feature)));
    }
    for (Float value : values) {
      if (value == null || !Float.isFinite(value)) {
        throw refuse(
            row,
            "has a " + value + " in \"" + features.get(feature) + "\"; replace it by a number");
      }
      out.next().putFloat(value);
    }
  }

  private int splitOf(Row row) {
    int split = Manifest.SPLITS.indexOf(row.getString(1));
    if (split < 0) {
      throw refuse(
          row,
          "has the split \"%s\"; use null or one of %s"
              .formatted(Io.excerpt(row.getString(1)), Manifest.SPLITS));
    }
    if (row.isNullAt(2) || row.getLong(2) < 0 || row.getLong(2) >= MOST_CLASSES) {
      throw refuse(
          row,
          "has the label %s; use one in %s, or a null split"
              .formatted(row.get(2), Checks.range(MOST_CLASSES)));
    }
    return split;
  }

  private IllegalArgumentException refuse(Row row, String fault) {
    return Checks.refuse("%s: the id %s %s", what, Io.excerpt(row.get(0).toString()), fault);
  }

  /** Tables are numbered, so that no name from the data becomes a path. */
  private String name(int table) {
    return prefix + "t" + table;
  }

  private Manifest.NodeTables describe(int count, String ids, List<long[]> counts) {
    Map<String, Table> tables = new LinkedHashMap<>();
    for (int i = 0; i < features.size(); i++) {
      tables.put(
          features.get(i),
          new Table(name(2 * SPLITS + i), DataType.FLOAT32, widths.get(i), ranges));
    }
    Map<String, Manifest.Labelled> splits = new LinkedHashMap<>();
    for (int i = 0; i < SPLITS; i++) {
      int split = i;
      List<Long> sizes = counts.stream().map(shard -> shard[split]).toList();
      splits.put(
          Manifest.SPLITS.get(i),
          new Manifest.Labelled(
              new Table(name(2 * i), DataType.INT32, 1, sizes),
              new Table(name(2 * i + 1), DataType.INT32, 1, sizes)));
    }
    long classes = counts.stream().mapToLong(shard -> shard[SPLITS]).max().orElseThrow();
    return new Manifest.NodeTables(count, ids, tables, (int) classes, splits);
  }
}
