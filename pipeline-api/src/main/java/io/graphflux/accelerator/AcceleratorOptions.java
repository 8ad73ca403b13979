package io.graphflux.accelerator;

import io.graphflux.internal.Checks;

/**
 * How an {@link Accelerator} works. Only the precision changes a result. Immutable, safe on any
 * thread, and with nothing to close: each setting returns a new value.
 */
public final class AcceleratorOptions {
  /** The arithmetic of matrix products, under PyTorch's names. */
  public enum Precision {
    /** float32 throughout. */
    HIGHEST,
    /** TF32 on GPUs that have it: inputs keep 10 bits of mantissa. */
    HIGH
  }

  private final boolean overlapFeatureFetch;
  private final boolean overlapGraphFetch;
  private final int fetchThreads;
  private final Precision precision;

  private AcceleratorOptions(
      boolean overlapFeatureFetch,
      boolean overlapGraphFetch,
      int fetchThreads,
      Precision precision) {
    this.overlapFeatureFetch = overlapFeatureFetch;
    this.overlapGraphFetch = overlapGraphFetch;
    this.fetchThreads = Checks.atLeast("AcceleratorOptions", "fetchThreads", fetchThreads, 1);
    this.precision = precision;
  }

  /** Both overlaps, 10,240 fetch threads and full float32 precision. */
  public static AcceleratorOptions defaults() {
    return new AcceleratorOptions(true, true, 10_240, Precision.HIGHEST);
  }

  /** Copies batches and gathers pinned rows on streams of their own, while the model computes. */
  public AcceleratorOptions overlapFeatureFetch(boolean on) {
    return new AcceleratorOptions(on, overlapGraphFetch, fetchThreads, precision);
  }

  public boolean overlapFeatureFetch() {
    return overlapFeatureFetch;
  }

  /** Copies in-edges from a pinned graph on a stream of their own, while others are sampled. */
  public AcceleratorOptions overlapGraphFetch(boolean on) {
    return new AcceleratorOptions(overlapFeatureFetch, on, fetchThreads, precision);
  }

  public boolean overlapGraphFetch() {
    return overlapGraphFetch;
  }

  /**
   * The GPU threads of an overlapped fetch: more starve the model, and fewer leave the bus idle.
   */
  public AcceleratorOptions fetchThreads(int threads) {
    return new AcceleratorOptions(overlapFeatureFetch, overlapGraphFetch, threads, precision);
  }

  public int fetchThreads() {
    return fetchThreads;
  }

  /** Trades the accuracy of matrix products for speed. */
  public AcceleratorOptions precision(Precision products) {
    return new AcceleratorOptions(overlapFeatureFetch, overlapGraphFetch, fetchThreads, products);
  }

  public Precision precision() {
    return precision;
  }
}
