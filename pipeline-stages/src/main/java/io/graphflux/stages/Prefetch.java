package io.graphflux.stages;

import io.graphflux.internal.Checks;

/**
 * The bounds and threads of a prefetch. Immutable: each setting returns a new value. It is safe on
 * any thread, and has nothing to close.
 */
public final class Prefetch {
  private static final int MAX_WORKERS = 4096;

  private final int batches;
  private final long maxBytes;
  private final int workers;

  private Prefetch(int batches, long maxBytes, int workers) {
    this.batches = Checks.atLeast("prefetch", "the number of batches", batches, 1);
    this.maxBytes = Checks.atLeast("prefetch", "maxBytes", maxBytes, 1);
    if (workers < 1 || workers > MAX_WORKERS) {
      throw Checks.refuse(
          "prefetch: the number of workers is %d; use 1 to %d", workers, MAX_WORKERS);
    }
    this.workers = workers;
  }

  /**
   * At most {@code batches} in the making or waiting, with a worker for each, up to one per core.
   */
  public static Prefetch of(int batches) {
    return new Prefetch(
        batches,
        Long.MAX_VALUE,
        Math.clamp(batches, 1, Runtime.getRuntime().availableProcessors()));
  }

  /**
   * Also bounds the bytes in the making or waiting. A batch in the making counts as the largest so
   * far, and one batch is always allowed.
   */
  public Prefetch maxBytes(long bytes) {
    return new Prefetch(batches, bytes, workers);
  }

  /** Sets the threads that run the stages upstream. */
  public Prefetch workers(int threads) {
    return new Prefetch(batches, maxBytes, threads);
  }

  public int batches() {
    return batches;
  }

  public long maxBytes() {
    return maxBytes;
  }

  public int workers() {
    return workers;
  }
}
