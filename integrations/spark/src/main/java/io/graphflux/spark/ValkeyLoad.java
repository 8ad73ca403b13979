package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.Tensor;
import io.graphflux.internal.valkey.ValkeyShards;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.spark.sql.SparkSession;

/** Jobs that copy tables to servers, a row per node. A table that is there is not copied again. */
record ValkeyLoad(Folder folder, Servers servers) implements Serializable {
  private static final int MOST_ROWS = 8192;
  private static final int MOST_BYTES = 4 << 20;

  /** Reads one shard of a table, and gives its rows by their place in it. */
  private interface Rows extends Serializable {
    LongFunction<byte[]> of(LocalCopy copy, int shard);
  }

  void rows(SparkSession spark, Table table) {
    once(
        spark,
        table,
        (copy, shard) -> {
          MemorySegment rows = copy.shard(table, shard).segment();
          return row -> rows.asSlice(row * table.rowBytes(), table.rowBytes()).toArray(JAVA_BYTE);
        });
  }

  void edges(SparkSession spark, Manifest.EdgeTables edges) {
    once(
        spark,
        edges.ends(),
        (copy, shard) -> {
          Tensor ends = copy.shard(edges.ends(), shard);
          Tensor sources = copy.shard(edges.sources(), shard);
          long before = edges.sources().firstRow(shard);
          return row -> {
            long start = row == 0 ? 0 : ends.getLong(row - 1, 0);
            return ShardedEdges.encode(
                before + start, sources.slice(start, ends.getLong(row, 0) - start));
          };
        });
  }

  void remove(SparkSession spark, Table table) {
    try (ValkeyShards valkey = servers.connect()) {
      valkey.delete(marks(table));
    }
    Jobs.numbers(spark, table.shards())
        .foreach(
            shard -> {
              long end = table.firstRow(shard + 1);
              for (long row = table.firstRow(shard); row < end; row += MOST_ROWS) {
                servers.resident().delete(keys(table.name(), row, Math.min(end, row + MOST_ROWS)));
              }
            });
  }

  private void once(SparkSession spark, Table table, Rows source) {
    List<RowKey> marks = marks(table);
    try (ValkeyShards valkey = servers.connect()) {
      if (valkey.read(marks).contains(Optional.empty())) {
        Jobs.numbers(spark, table.shards()).foreach(shard -> send(table, shard, source));
        valkey.write(marks, Collections.nCopies(marks.size(), new byte[0]));
      }
    }
  }

  /** One on each server, so that an emptied server, or another list of them, is noticed. */
  private List<RowKey> marks(Table table) {
    return keys(table.name() + "/on-" + servers.uris().size(), 0, servers.uris().size());
  }

  private void send(Table table, int shard, Rows source) {
    long first = table.firstRow(shard);
    long count = table.shardRows().get(shard);
    try (Arena arena = Arena.ofShared()) {
      LongFunction<byte[]> rowOfShard = source.of(new LocalCopy(folder, arena), shard);
      for (long done = 0; done < count; ) {
        List<byte[]> rows = new ArrayList<>();
        for (long bytes = 0;
            done < count && rows.size() < MOST_ROWS && bytes < MOST_BYTES;
            done++) {
          rows.add(rowOfShard.apply(done));
          bytes += rows.getLast().length;
        }
        servers
            .resident()
            .write(keys(table.name(), first + done - rows.size(), first + done), rows);
      }
    }
  }

  private static List<RowKey> keys(String table, long first, long end) {
    return LongStream.range(first, end).mapToObj(row -> new RowKey(table, row)).toList();
  }
}
