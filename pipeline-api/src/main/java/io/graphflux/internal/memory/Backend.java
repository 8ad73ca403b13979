package io.graphflux.internal.memory;

import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.errors.Checks;

/** What every {@link Device} is to the rest of GraphFlux: a pool, copies and kernels. */
public abstract class Backend implements Device {
  private final SlabPool pool;

  protected Backend(SlabPool pool) {
    this.pool = pool;
  }

  public static Backend of(Device device) {
    return (Backend) device;
  }

  public final SlabPool pool() {
    return pool;
  }

  @Override
  public final String name() {
    return pool.device;
  }

  @Override
  public final MemoryUse memory() {
    poll();
    return pool.use();
  }

  @Override
  public final void trim() {
    poll();
    pool.trim();
  }

  /** Takes back the scratch space of queued work that has ended. */
  protected void poll() {}

  /** Whether Java code can read and write this device's memory. */
  public abstract boolean onHost();

  /** Whether a stage may wait for this device, so that it must stay off Reactor's threads. */
  public abstract boolean waits();

  /**
   * Copies between tensors of equal size. If either is off the host, its backend does the copy. A
   * copy into host memory has ended on return; any other is ordered by the target's lease.
   */
  public abstract void copy(DenseTensor from, DenseTensor to);

  /** The host memory from which copies to this device are fastest. */
  public Backend staging() {
    return this;
  }

  /** Waits until no queued work uses a host tensor, before Java code touches it. */
  public void awaitHostAccess(DenseTensor tensor) {}

  /** A long-lived table on this device, valid until {@code lease} closes. */
  public DenseTensor place(DenseTensor table, TensorLease lease) {
    DenseTensor placed = lease.allocateTable(this, table.dataType(), table.rows(), table.columns());
    placed.copyFrom(table);
    return placed;
  }

  /** This device's implementation of a kernel interface. */
  public abstract <K> K kernels(Class<K> type);

  /** Refuses an input that work on this device cannot reach, before any kernel starts. */
  public void requireReadable(String what, Device place) {
    if (!canRead(place)) {
      throw Checks.refuse(
          "the batch is on %s, which cannot read %s on %s; run this stage before copyTo(%s), add"
              + " copyTo(%s) before it, or move %s with to(%s, lease)",
          name(), what, place.name(), name(), place.name(), what, name());
    }
  }

  @Override
  public final String toString() {
    return name();
  }
}
