package io.graphflux.spark;

import io.graphflux.device.DataType;
import java.io.Serializable;
import java.security.SecureRandom;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * An array stored as one file of little-endian rows per shard.
 *
 * @param name starts with the id of the job that wrote it, so that caches and servers can go by it
 */
record Table(String name, DataType type, int columns, List<Long> shardRows)
    implements Serializable {
  private static final SecureRandom IDS = new SecureRandom();

  /** A short name that no other job has. No result depends on it. */
  static String newId() {
    return Long.toString(IDS.nextLong(1L << 51), Character.MAX_RADIX);
  }

  static String file(String name, int shard) {
    return String.format(Locale.ROOT, "%s-%05d.bin", name, shard);
  }

  /** The nodes in each shard: equal ranges, of which the last may be short or empty. */
  static List<Long> ranges(long nodes, int shards) {
    long size = Math.ceilDiv(nodes, shards);
    return IntStream.range(0, shards)
        .mapToObj(shard -> Math.min(size, Math.max(0, nodes - shard * size)))
        .toList();
  }

  int shards() {
    return shardRows.size();
  }

  long firstRow(int shard) {
    return shardRows.subList(0, shard).stream().mapToLong(Long::longValue).sum();
  }

  long rows() {
    return firstRow(shards());
  }

  int rowBytes() {
    return columns * type.bytes();
  }
}
