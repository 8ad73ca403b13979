package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.cache.CachedFeature;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.valkey.ValkeyShards;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A table as a feature that can only be read. Nothing is copied or connected before a read. */
record StoredFeature(long rows, int columns, DataType dataType, BiConsumer<Tensor, Tensor> reader)
    implements Feature {
  /** Bounds the heap that one answer takes. */
  private static final int MOST_BYTES = 64 << 20;

  StoredFeature(Table table, BiConsumer<Tensor, Tensor> reader) {
    this(table.rows(), table.columns(), table.type(), reader);
  }

  /** Mapped from the executor's disk. */
  static Feature local(Folder folder, Table table) {
    return deferred(table, "local", () -> Feature.of(LocalCopy.lasting(folder).whole(table)));
  }

  /** Read from servers, behind the executor's cache if there is one. */
  static Feature remote(Servers servers, Table table) {
    Feature direct = new StoredFeature(table, (ids, out) -> fetch(servers, table, ids, out));
    return servers.cacheBytes() == 0
        ? direct
        : deferred(table, servers, () -> CachedFeature.of(direct, servers.cacheBytes()));
  }

  /**
   * For one thread: serves a task's reads of its own nodes from one shard's file, so that no more
   * is fetched. A read that reaches beyond the shard goes to {@code anywhere}.
   */
  static Feature ownFirst(LocalCopy copy, Table table, int shard, Feature anywhere) {
    long first = table.firstRow(shard);
    long count = table.shardRows().get(shard);
    Map<Integer, Feature> own = new HashMap<>();
    return new StoredFeature(
        table,
        (ids, out) -> {
          long[] rows = LongStream.of(ids.toLongArray()).map(id -> id - first).toArray();
          if (LongStream.of(rows).anyMatch(row -> row < 0 || row >= count)) {
            anywhere.read(ids, out);
          } else {
            own.computeIfAbsent(shard, _ -> Feature.of(copy.shard(table, shard)))
                .read(Tensor.ofLongs(rows), out);
          }
        });
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    Tensor _ = FeatureRows.checkedIds("read", this, ids, out);
    reader.accept(ids, out);
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    throw Checks.refuse(
        "update: the features of a Spark data set are shared by all tasks and cannot change; write"
            + " a new data set");
  }

  private static Feature deferred(Table table, Object variant, Supplier<Feature> open) {
    return new StoredFeature(
        table,
        (ids, out) -> Resident.get(table.name(), variant, Feature.class, open).read(ids, out));
  }

  private static void fetch(Servers servers, Table table, Tensor ids, Tensor out) {

    MemorySegment memory = out.segment();
    int step = Math.max(1, MOST_BYTES / table.rowBytes());
    for (long done = 0; done < ids.rows(); ) {
      List<ValkeyShards.RowKey> keys =
          LongStream.range(done, Math.min(ids.rows(), done + step))
              .mapToObj(i -> new ValkeyShards.RowKey(table.name(), ids.getLong(i, 0)))
              .toList();
      for (byte[] row : servers.read(keys)) {
        MemorySegment.copy(row, 0, memory, JAVA_BYTE, done++ * table.rowBytes(), table.rowBytes());
      }
    }
  }
}
