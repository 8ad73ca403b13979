package io.graphflux.accelerator;

import io.graphflux.errors.Checks;

/**
 * How an {@link Accelerator} works. Only the precision changes a result. Each setting returns a new
 * value.
 */
public record AcceleratorOptions(
    int deviceIndex,
    boolean overlapFeatureFetch,
    boolean overlapGraphFetch,
    int fetchThreads,
    Precision precision) {
  /** The arithmetic of matrix products, under PyTorch's names. */
  public enum Precision {
    /** float32 throughout. */
    HIGHEST,
    /** TF32 on GPUs that have it: inputs keep 10 bits of mantissa. */
    HIGH
  }

  public AcceleratorOptions {
    Checks.atLeast("AcceleratorOptions", "deviceIndex", deviceIndex, 0);
    Checks.atLeast("AcceleratorOptions", "fetchThreads", fetchThreads, 1);
  }

  /** The first GPU, both overlaps, 10,240 fetch threads and full float32 precision. */
  public static AcceleratorOptions defaults() {
    return new AcceleratorOptions(0, true, true, 10_240, Precision.HIGHEST);
  }

  /** Which of the GPUs that {@code CUDA_VISIBLE_DEVICES} shows, from 0. */
  public AcceleratorOptions deviceIndex(int index) {
    return new AcceleratorOptions(
        index, overlapFeatureFetch, overlapGraphFetch, fetchThreads, precision);
  }

  /** Copies batches and gathers pinned rows on streams of their own, while the model computes. */
  public AcceleratorOptions overlapFeatureFetch(boolean on) {
    return new AcceleratorOptions(deviceIndex, on, overlapGraphFetch, fetchThreads, precision);
  }

  /** Reads in-edges and samples them on streams of their own, while the model computes. */
  public AcceleratorOptions overlapGraphFetch(boolean on) {
    return new AcceleratorOptions(deviceIndex, overlapFeatureFetch, on, fetchThreads, precision);
  }

  /**
   * The GPU threads of an overlapped fetch: more starve the model, and fewer leave the bus idle.
   */
  public AcceleratorOptions fetchThreads(int threads) {
    return new AcceleratorOptions(
        deviceIndex, overlapFeatureFetch, overlapGraphFetch, threads, precision);
  }

  /** Trades the accuracy of matrix products for speed. */
  public AcceleratorOptions precision(Precision products) {
    return new AcceleratorOptions(
        deviceIndex, overlapFeatureFetch, overlapGraphFetch, fetchThreads, products);
  }
}
