package io.graphflux.accelerator;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.internal.Services;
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
    Optional<String> reason = whyUnavailable(options.deviceIndex());
    if (reason.isPresent()) {
      throw Checks.refuse(
          options.deviceIndex() == 0
              ? "no GPU can be used: %s; use the mode cpu-cpu-cpu"
              : "that GPU cannot be used: %s; use another deviceIndex",
          reason.get());
    }
    return Services.require(Provider.class, "gpu").get().open(options);
  }

  /** Why {@link #open} would refuse the first GPU, or empty if it can be used. */
  static Optional<String> whyUnavailable() {
    return whyUnavailable(0);
  }

  private static Optional<String> whyUnavailable(int index) {
    return Services.find(Provider.class)
        .map(provider -> provider.get().whyUnavailable(index))
        .orElse(Optional.of("io.graphflux:gpu is not on the class path"));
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

  /** The service that the {@code gpu} module offers. It is not for users to call or implement. */
  interface Provider {
    Optional<String> whyUnavailable(int index);

    Accelerator open(AcceleratorOptions options);
  }
}
