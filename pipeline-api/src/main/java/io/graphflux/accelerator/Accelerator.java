package io.graphflux.accelerator;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.Feature;
import io.graphflux.internal.Checks;
import io.graphflux.internal.accelerator.AcceleratorProvider;
import io.graphflux.pipeline.Activity;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * An open GPU. Thread-safe. Whoever opens it closes it, after the batches and leases that use it.
 * Implemented only by GraphFlux.
 */
public interface Accelerator extends AutoCloseable {
  /** Opens the GPU that the options name, or refuses with the reason why it cannot be used. */
  static Accelerator open(AcceleratorOptions options) {
    AcceleratorProvider provider = AcceleratorProvider.load();
    Optional<String> reason = provider.whyUnavailable(options.deviceIndex());
    if (reason.isPresent()) {
      throw Checks.refuse(
          options.deviceIndex() == 0
              ? "no GPU can be used: %s; use the mode cpu-cpu-cpu"
              : "that GPU cannot be used: %s; use another deviceIndex",
          reason.get());
    }
    return provider.open(options);
  }

  /** Why {@link #open} would refuse the first GPU, or empty if it can be used. */
  static Optional<String> whyUnavailable() {
    return AcceleratorProvider.load().whyUnavailable(0);
  }

  /** The GPU's memory and kernels. Work on it is queued, and a copy to the host waits for it. */
  Device device();

  /** Page-locked host memory, which both Java code and the GPU read. Stages on it use the CPU. */
  Device pinned();

  /** The GPU's name and the libraries in use, for reports. */
  String description();

  /**
   * A feature on the GPU that keeps up to {@code rows} recently read rows of {@code source} there,
   * valid while {@code lease} is open. Send updates through the cache.
   */
  DeviceCache cache(Feature source, int rows, Lease lease);

  /**
   * From now on, reports each stretch of work with its stream as the lane, some time after it has
   * ended and on any thread that uses the GPU. Timing costs a few driver calls per kernel. There
   * can be one observer.
   */
  void observe(Consumer<Activity> observer);

  /** Waits until all queued work has ended and the memory of closed batches has come back. */
  void synchronize();

  /** Waits for queued work and frees the pools. Closing again does nothing. */
  @Override
  void close();
}
