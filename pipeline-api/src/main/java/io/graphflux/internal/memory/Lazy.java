package io.graphflux.internal.memory;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value made on first use from a lease's memory. Closing the lease waits for the making. */
public final class Lazy<T> implements Supplier<T> {
  private final TensorLease lease;
  private final Supplier<T> make;
  private volatile @Nullable T value;

  public Lazy(TensorLease lease, Supplier<T> make) {
    this.lease = lease;
    this.make = make;
  }

  @Override
  public T get() {
    T known = value;
    if (known != null) {
      return known;
    }
    synchronized (lease) {
      lease.requireOpen();
      known = value;
      if (known == null) {
        known = make.get();
        value = known;
      }
      return known;
    }
  }
}
