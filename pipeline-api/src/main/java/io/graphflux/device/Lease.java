package io.graphflux.device;

import io.netty.buffer.ByteBuf;
import java.util.function.Supplier;

/**
 * Owns off-heap memory, on any devices, until it is closed. Whoever opens a lease closes it, from
 * any thread; its tensors then throw {@link IllegalStateException} on access. Implemented only by
 * GraphFlux.
 */
public interface Lease extends AutoCloseable {
  /** Opens an empty lease. */
  static Lease open() {
    return Host.PROVIDER.openLease();
  }

  /** A new tensor in pooled memory. Its contents are unspecified until written. */
  Tensor allocate(Device device, DataType type, long rows, int columns);

  /** The same outside the pool, for what is large and lasts, such as a graph or a cache. */
  Tensor allocateTable(Device device, DataType type, long rows, int columns);

  /**
   * A copy of {@code source} on {@code device}. The source must stay valid while this lease is
   * open.
   */
  Tensor copy(Tensor source, Device device);

  /**
   * A view of the readable bytes of a direct {@code buffer}, in the machine's byte order. The lease
   * retains the buffer until it closes, so release your own reference as usual.
   */
  Tensor wrap(ByteBuf buffer, DataType type, long rows, int columns);

  /**
   * What this lease holds under {@code key}, which {@code make} gives on first use. If that is
   * {@link AutoCloseable}, it is closed with the lease. Stores that share a key thus share a
   * transaction.
   */
  <T> T once(Object key, Class<T> type, Supplier<? extends T> make);

  /**
   * Runs {@code action} after this lease has closed and the work on it has ended; last in, first
   * run.
   */
  void onClose(Runnable action);

  /** Frees all tensors of this lease. Closing again does nothing. */
  @Override
  void close();
}
