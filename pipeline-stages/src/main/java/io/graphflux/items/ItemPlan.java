package io.graphflux.items;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** The settings of {@link Items}, and the arithmetic of shards and batches. */
record ItemPlan(
    ItemSet items,
    long seed,
    boolean shuffled,
    int batchSize,
    boolean dropLast,
    int rank,
    int worldSize,
    boolean even) {
  static ItemPlan of(ItemSet items) {
    return new ItemPlan(items, 0, false, 1024, false, 0, 1, false);
  }

  ItemPlan withSeed(long seed, boolean shuffled) {
    return new ItemPlan(items, seed, shuffled, batchSize, dropLast, rank, worldSize, even);
  }

  ItemPlan withBatches(int batchSize, boolean dropLast) {
    return new ItemPlan(items, seed, shuffled, batchSize, dropLast, rank, worldSize, even);
  }

  ItemPlan withShard(int rank, int worldSize, boolean even) {
    return new ItemPlan(items, seed, shuffled, batchSize, dropLast, rank, worldSize, even);
  }

  long batchCount() {
    return batchesOf(shardSize());
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%d batches of %d, %s the seed %d, in shard %d of %d",
        batchCount(),
        batchSize,
        shuffled ? "shuffled by" : "in order, with",
        seed,
        rank,
        worldSize);
  }

  /** The numbers, counted through all types, of the items in one batch. */
  Tensor itemsOf(int epoch, long index, TensorLease lease) {
    long first = index * batchSize;
    Tensor numbers =
        lease.allocate(Device.cpu(), DataType.INT64, Math.min(batchSize, shardSize() - first), 1);
    Permutation order =
        new Permutation(items.size(), Hash.of(Hash.of(Hash.key(seed), "shuffle"), epoch));
    MemorySegment out = numbers.segment();
    for (long i = 0; i < numbers.rows(); i++) {
      long number = (first + i) * worldSize + rank;
      out.setAtIndex(JAVA_LONG, i, shuffled ? order.apply(number) : number);
    }
    return numbers;
  }

  private long shardSize() {
    long shortest = items.size() / worldSize;
    boolean hasExtra = rank < items.size() % worldSize;
    boolean addsBatch = batchesOf(shortest + 1) != batchesOf(shortest);
    return hasExtra && !(even && addsBatch) ? shortest + 1 : shortest;
  }

  private long batchesOf(long size) {
    return dropLast ? size / batchSize : Math.ceilDiv(size, batchSize);
  }
}
