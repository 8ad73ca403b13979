package io.graphflux.device;

import java.lang.foreign.MemorySegment;

/**
 * A place where tensors live and stages compute. A stage runs on the device that its batch is on.
 * Thread-safe. It is never closed; its memory belongs to batches and leases. Implemented only by
 * GraphFlux.
 */
public interface Device {
  /** Ordinary memory and the processor's cores. */
  static Device cpu() {
    return Host.PROVIDER.cpu();
  }

  /** A short name for messages, such as {@code cpu}, {@code pinned} or {@code cuda:0}. */
  String name();

  /** Whether work on this device can read memory on {@code other} without a copy. */
  boolean canRead(Device other);

  /** The bytes held now. */
  MemoryUse memory();

  /** Gives idle pooled memory back to the system. */
  void trim();

  /** The service behind the factories of this package. It is not for users to call or implement. */
  interface Provider {
    Device cpu();

    Lease openLease();

    Tensor newTensor(DataType type, long rows, int columns);

    Tensor wrap(MemorySegment memory, DataType type, long rows, int columns);
  }
}
