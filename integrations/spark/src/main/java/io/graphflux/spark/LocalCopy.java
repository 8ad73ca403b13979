package io.graphflux.spark;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.Utils;

/**
 * Copies tables to the executor's disk and maps them. The files have no name from the start, so
 * their space returns when {@code arena} closes or the executor ends, however it ends.
 */
record LocalCopy(Folder folder, Arena arena) {

  /** Copies that last while something refers to them. */
  static LocalCopy lasting(Folder folder) {
    return new LocalCopy(folder, Arena.ofAuto());
  }

  /** Where the cluster manager has this executor spill, and which it clears afterwards. */
  static Path scratch() {
    return Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
  }

  Tensor whole(Table table) {
    return shards(table, 0, table.shards());
  }

  Tensor shard(Table table, int shard) {
    return shards(table, shard, shard + 1);
  }

  Tensor edgeIds(Manifest.EdgeTables edges) {
    long count = edges.sources().rows();
    boolean wide = count > Integer.MAX_VALUE;
    Sink.Body numbers =
        out -> {
          for (long edge = 0; edge < count; edge++) {
            if (wide) {
              out.next().putLong(edge);
            } else {
              out.next().putInt((int) edge);
            }
          }
        };
    return map(wide ? DataType.INT64 : DataType.INT32, count, 1, numbers);
  }

  Tensor indptr(Manifest.EdgeTables edges) {
    return map(DataType.INT64, edges.ends().rows() + 1, 1, out -> writeIndptr(edges, out));
  }

  private void writeIndptr(Manifest.EdgeTables edges, Sink out) throws IOException {
    long before = 0;
    out.next().putLong(0);
    for (int shard = 0; shard < edges.ends().shards(); shard++) {
      try (Arena brief = Arena.ofShared()) {
        Tensor ends = new LocalCopy(folder, brief).shard(edges.ends(), shard);

        for (long row = 0; row < ends.rows(); row++) {
          out.next().putLong(before + ends.getLong(row, 0));
        }
      }
      before += edges.sources().shardRows().get(shard);
    }
  }

  private Tensor shards(Table table, int first, int end) {
    return map(
        table.type(),
        table.firstRow(end) - table.firstRow(first),
        table.columns(),
        out -> {
          for (int shard = first; shard < end; shard++) {
            String file = Table.file(table.name(), shard);
            try (InputStream in = folder.open(file)) {
              long expected = table.shardRows().get(shard) * table.rowBytes();
              long bytes = in.transferTo(out.drained());
              if (bytes != expected) {
                throw Checks.refuse(
                    "%s has %d bytes, not %d; write the data set again",
                    folder.path(file), bytes, expected);
              }
            }
          }
        });
  }

  private Tensor map(DataType type, long rows, int columns, Sink.Body body) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile(scratch(), "graphflux", ".bin"), READ, WRITE, DELETE_ON_CLOSE)) {
      Sink out = new Sink(Channels.newOutputStream(file));
      body.write(out);
      out.drained().flush();
      return Tensor.wrap(
          file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena), type, rows, columns);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot copy from %s to the executor's disk (%s); if it does not fit, keep the data in Valkey"
              .formatted(folder.uri(), e.getMessage()),
          e);
    }
  }
}
