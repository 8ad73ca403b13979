package io.graphflux.stages;

import io.graphflux.errors.Checks;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Scheduler;

/** The bounds and threads of a prefetch. Each setting returns a new value. */
public final class Prefetch {
  private static final int MAX_WORKERS = 4096;

  final int batches;
  final int workers;

  /** The threads for stages that block; 0 if the workers run them. */
  final int waiters;

  /** 0 for the default. */
  final long maxBytes;

  final @Nullable Scheduler scheduler;

  private Prefetch(
      int batches, long maxBytes, int workers, int waiters, @Nullable Scheduler scheduler) {
    this.batches = Checks.atLeast("prefetch", "the number of batches", batches, 1);
    this.maxBytes = maxBytes;
    this.workers = Checks.oneTo("prefetch", "the number of workers", workers, MAX_WORKERS);
    this.waiters = waiters;
    this.scheduler = scheduler;
  }

  /**
   * At most {@code batches} in the making or waiting, in a quarter of the host's memory, with a
   * worker for each, up to one per core. Stages that block, such as those that read a store, get a
   * thread for each batch.
   */
  public static Prefetch of(int batches) {
    int cores = Runtime.getRuntime().availableProcessors();
    return new Prefetch(
        batches,
        0,
        Math.clamp(batches, 1, cores),
        batches > cores ? Math.min(batches, MAX_WORKERS) : 0,
        null);
  }

  /**
   * Sets the bound on the memory that those batches take. A batch in the making counts as the
   * largest so far, and one batch is always allowed.
   */
  public Prefetch maxBytes(long bytes) {
    return new Prefetch(
        batches, Checks.atLeast("prefetch", "maxBytes", bytes, 1), workers, waiters, scheduler);
  }

  /** Sets how many threads run the stages upstream at once, those that block included. */
  public Prefetch workers(int threads) {
    return new Prefetch(batches, maxBytes, threads, 0, scheduler);
  }

  /** Takes those threads from {@code threads}, which stays yours to dispose. */
  public Prefetch scheduler(Scheduler threads) {
    return new Prefetch(batches, maxBytes, workers, waiters, threads);
  }
}
