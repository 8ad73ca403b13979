package io.graphflux.items;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.CpuBackend;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Cuts an {@link ItemSet} into batches. Immutable: each setting returns a new sampler.
 *
 * <p>A batch depends only on the settings, its epoch and its index, and costs only its own size. So
 * any epoch can be run, repeated or resumed alone.
 */
public final class Items {
  static {
    // Finding the kernels reads files, which the thread of the first batch may not be allowed to.
    Stream.of(RowKernels.class, SamplingKernels.class, CompactionKernels.class)
        .forEach(CpuBackend.INSTANCE::kernels);
  }

  private record Order(long seed, boolean shuffled) {}

  private record Cut(int size, boolean dropLast) {}

  private record Shard(int rank, int worldSize, boolean even) {}

  private final ItemSet items;
  private final Order order;
  private final Cut cut;
  private final Shard shard;

  private Items(ItemSet items, Order order, Cut cut, Shard shard) {
    this.items = items;
    this.order = order;
    this.cut = cut;
    this.shard = shard;
  }

  /** All items in order, in batches of 1024, with seed 0. */
  public static Items of(ItemSet items) {
    return new Items(items, new Order(0, false), new Cut(1024, false), new Shard(0, 1, false));
  }

  /** Nodes of one type as they arrive, in batches of 1024, with seed 0. */
  public static ItemStream<Integer> ofNodes(String nodeType, Flux<Integer> nodes) {
    return of(nodes, ids -> seeds(nodeType, ids.stream().mapToInt(Integer::intValue), 1));
  }

  /** The same for links, each an array of its source and destination. */
  public static ItemStream<int[]> ofLinks(String edgeType, Flux<int[]> links) {
    // A copy, because a link waits for its batch and the source may fill the array again.
    return of(
        links.map(int[]::clone), all -> seeds(edgeType, all.stream().flatMapToInt(Items::ends), 2));
  }

  /** The same for any values. {@code toItems} gives a batch of them columns, such as times. */
  public static <T> ItemStream<T> of(Flux<T> values, Function<? super List<T>, ItemSet> toItems) {
    return new ItemStream<>(values, toItems, 1024, null, 0);
  }

  /** Sets the seed of every later stage's draws, without shuffling. */
  public Items seed(long seed) {
    return new Items(items, new Order(seed, order.shuffled), cut, shard);
  }

  /** Sets the seed, and gives each epoch its own order. */
  public Items shuffle(long seed) {
    return new Items(items, new Order(seed, true), cut, shard);
  }

  /** Sets the items per batch. The last batch of an epoch holds the remainder. */
  public Items batches(int size) {
    Checks.atLeast("Items", "the batch size", size, 1);
    return new Items(items, order, new Cut(size, cut.dropLast), shard);
  }

  /** Leaves out an epoch's last batch if it is not full. */
  public Items dropLast() {
    return new Items(items, order, new Cut(cut.size, true), shard);
  }

  /**
   * Takes one of {@code worldSize} disjoint shards, cut after shuffling. All ranks must use one
   * seed.
   */
  public Items shard(int rank, int worldSize) {
    Checks.atLeast("Items", "the world size", worldSize, 1);
    if (rank < 0 || rank >= worldSize) {
      throw Checks.refuse("Items: the rank is %d; use one in %s", rank, Checks.range(worldSize));
    }
    return new Items(items, order, cut, new Shard(rank, worldSize, shard.even));
  }

  /**
   * Gives every rank the same number of batches, as training in step needs. Where the numbers would
   * differ, the longer shards leave out their last item; nothing is repeated or padded.
   */
  public Items evenShards() {
    return new Items(items, order, cut, new Shard(shard.rank, shard.worldSize, true));
  }

  /** The batches in each epoch on this rank. */
  public long batchCount() {
    return batchesOf(shardSize());
  }

  /** One epoch, counted from 0. */
  public Flux<SeedBatch> epoch(int epoch) {
    return epoch(epoch, 0);
  }

  /** The rest of an epoch, from the batch {@code firstBatch} on. */
  public Flux<SeedBatch> epoch(int epoch, long firstBatch) {
    Checks.atLeast("Items", "the epoch", epoch, 0);
    if (firstBatch < 0 || firstBatch > batchCount()) {
      throw Checks.refuse(
          "Items: cannot start at batch %d of an epoch with %d; use one in %s",
          firstBatch, batchCount(), Checks.range(batchCount() + 1));
    }
    return steps(epoch * batchCount() + firstBatch, epoch + 1L);
  }

  /** {@code count} epochs one after another, so that a prefetch runs on across their ends. */
  public Flux<SeedBatch> epochs(int first, int count) {
    Checks.atLeast("Items", "the first epoch", first, 0);
    Checks.atLeast("Items", "the number of epochs", count, 0);
    return steps(first * batchCount(), Math.min((long) first + count, Integer.MAX_VALUE + 1L));
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%d batches of %d, %s the seed %d, in shard %d of %d",
        batchCount(),
        cut.size,
        order.shuffled ? "shuffled by" : "in order, with",
        order.seed,
        shard.rank,
        shard.worldSize);
  }

  private static IntStream ends(int[] link) {
    if (link.length != 2) {
      throw Checks.refuse("a link has %d ids; give its source and its destination", link.length);
    }
    return IntStream.of(link);
  }

  private static ItemSet seeds(String type, IntStream ids, int columns) {
    Tensor all = Tensor.of(ids.toArray());
    return ItemSet.builder()
        .add(type, Map.of("seeds", all.reshape(all.rows() / columns, columns)))
        .build();
  }

  /** The batches from the step {@code first} up to the start of {@code endEpoch}. */
  private Flux<SeedBatch> steps(long first, long endEpoch) {
    long perEpoch = batchCount();
    long end = Math.multiplyExact(endEpoch, perEpoch);
    return Flux.generate(
        () -> first,
        (step, sink) -> {
          if (step < end) {
            BatchPosition at =
                new BatchPosition(
                    order.seed, (int) (step / perEpoch), step % perEpoch, perEpoch, shard.rank);
            ItemSource.emit(items, at, itemsOf(at.epoch(), at.index()), sink);
          }
          if (step + 1 >= end) {
            sink.complete();
          }
          return step + 1;
        });
  }

  /** The numbers, counted through all types, of the items in one batch. */
  private LongStream itemsOf(int epoch, long index) {
    long first = index * cut.size;
    Permutation mixed =
        new Permutation(items.size(), Hash.of(Hash.of(Hash.key(order.seed), "shuffle"), epoch));
    return LongStream.range(first, Math.min(first + cut.size, shardSize()))
        .map(place -> place * shard.worldSize + shard.rank)
        .map(number -> order.shuffled ? mixed.apply(number) : number);
  }

  private long shardSize() {
    long shortest = items.size() / shard.worldSize;
    boolean hasExtra = shard.rank < items.size() % shard.worldSize;
    boolean addsBatch = batchesOf(shortest + 1) != batchesOf(shortest);
    return hasExtra && !(shard.even && addsBatch) ? shortest + 1 : shortest;
  }

  private long batchesOf(long size) {
    return cut.dropLast ? size / cut.size : Math.ceilDiv(size, cut.size);
  }
}
