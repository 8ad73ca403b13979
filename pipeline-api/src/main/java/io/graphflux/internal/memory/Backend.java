package io.graphflux.internal.memory;

import io.graphflux.device.Device;
import io.graphflux.errors.Checks;

/** What every {@link Device} implements for the rest of GraphFlux. */
public interface Backend extends Device {
  static Backend of(Device device) {
    return (Backend) device;
  }

  SlabPool pool();

  /** Whether Java code can read and write this device's memory. */
  boolean onHost();

  /** Whether a stage may wait for this device, so that it must stay off Reactor's threads. */
  boolean waits();

  /**
   * Copies between tensors of equal size. If either is off the host, its backend does the copy. A
   * copy into host memory has ended on return; any other is ordered by the target's lease.
   */
  void copy(DenseTensor from, DenseTensor to);

  /** The host memory from which copies to this device are fastest. */
  default Backend staging() {
    return this;
  }

  /** Waits until no queued work uses a host tensor, before Java code touches it. */
  default void awaitHostAccess(DenseTensor tensor) {}

  /** A long-lived table on this device, valid until {@code lease} closes. */
  default DenseTensor place(DenseTensor table, TensorLease lease) {
    DenseTensor placed = lease.allocateTable(this, table.dataType(), table.rows(), table.columns());
    placed.copyFrom(table);
    return placed;
  }

  /** This device's implementation of a kernel interface. */
  <K> K kernels(Class<K> type);

  /** Refuses an input that work on this device cannot reach, before any kernel starts. */
  default void requireReadable(String what, Device place) {
    if (!canRead(place)) {
      throw Checks.refuse(
          "the batch is on %s, which cannot read %s on %s; run this stage before copyTo(%s), add"
              + " copyTo(%s) before it, or move %s with to(%s, lease)",
          name(), what, place.name(), name(), place.name(), what, name());
    }
  }
}
