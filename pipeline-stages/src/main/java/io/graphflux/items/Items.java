package io.graphflux.items;

import io.graphflux.batch.SeedBatch;
import io.graphflux.internal.Checks;
import reactor.core.publisher.Flux;

/**
 * Cuts an {@link ItemSet} into batches. Immutable: each setting returns a new sampler.
 *
 * <p>A batch depends only on the settings, its epoch and its index, and costs only its own size. So
 * any epoch can be run, repeated or resumed alone. The subscriber closes each batch it receives.
 * Any thread may use it.
 */
public final class Items {
  private final ItemPlan plan;

  private Items(ItemPlan plan) {
    this.plan = plan;
  }

  /** All items in order, in batches of 1024, with seed 0. */
  public static Items of(ItemSet items) {
    return new Items(ItemPlan.of(items));
  }

  /** Sets the seed of every later stage's draws, without shuffling. */
  public Items seed(long seed) {
    return new Items(plan.withSeed(seed, plan.shuffled()));
  }

  /** Sets the seed, and gives each epoch its own order. */
  public Items shuffle(long seed) {
    return new Items(plan.withSeed(seed, true));
  }

  /** Sets the items per batch. The last batch of an epoch holds the remainder. */
  public Items batches(int size) {
    return new Items(
        plan.withBatches(Checks.atLeast("Items", "the batch size", size, 1), plan.dropLast()));
  }

  /** Leaves out an epoch's last batch if it is not full. */
  public Items dropLast() {
    return new Items(plan.withBatches(plan.batchSize(), true));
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
    return new Items(plan.withShard(rank, worldSize, plan.even()));
  }

  /**
   * Gives every rank the same number of batches, as training in step needs. Where the numbers would
   * differ, the longer shards leave out their last item; nothing is repeated or padded.
   */
  public Items evenShards() {
    return new Items(plan.withShard(plan.rank(), plan.worldSize(), true));
  }

  /** The batches in each epoch on this rank. */
  public long batchCount() {
    return plan.batchCount();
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
    return ItemSource.batches(plan, epoch, firstBatch, epoch + 1L);
  }

  /** {@code count} epochs one after another, so that a prefetch runs on across their ends. */
  public Flux<SeedBatch> epochs(int first, int count) {
    Checks.atLeast("Items", "the first epoch", first, 0);
    Checks.atLeast("Items", "the number of epochs", count, 0);
    return ItemSource.batches(
        plan, first, 0, Math.min((long) first + count, Integer.MAX_VALUE + 1L));
  }

  @Override
  public String toString() {
    return plan.toString();
  }
}
