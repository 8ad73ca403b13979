package io.graphflux.spark;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Serves a task's reads of its own nodes from one shard's file, so that no more is fetched. */
final class OwnShard {
  private final LocalCopy copy;
  private final Table table;
  private final int shard;
  private final Feature anywhere;
  private @Nullable Feature own;

  private OwnShard(LocalCopy copy, Table table, int shard, Feature anywhere) {
    this.copy = copy;
    this.table = table;
    this.shard = shard;
    this.anywhere = anywhere;
  }

  /** For one thread. A read that reaches beyond the shard goes to {@code anywhere}. */
  static Feature first(LocalCopy copy, Table table, int shard, Feature anywhere) {
    return new StoredFeature(table, new OwnShard(copy, table, shard, anywhere)::read);
  }

  private void read(Tensor ids, Tensor out) {
    long first = table.firstRow(shard);
    long count = table.shardRows().get(shard);
    long[] rows = LongStream.of(ids.toLongArray()).map(id -> id - first).toArray();
    if (LongStream.of(rows).anyMatch(row -> row < 0 || row >= count)) {
      anywhere.read(ids, out);
      return;
    }
    if (own == null) {
      own = Feature.of(copy.shard(table, shard));
    }
    own.read(Tensor.ofLongs(rows), out);
  }
}
