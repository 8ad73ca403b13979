package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.memory.HostMemory;
import io.graphflux.internal.memory.RawMemory;
import org.jspecify.annotations.Nullable;

/** Ordinary host memory, then pinned: JCuda's own pinned allocation stops at 2 GiB. */
final class PinnedMemory implements RawMemory {
  private final HostMemory host = new HostMemory();
  private final Driver driver;

  PinnedMemory(Driver driver) {
    this.driver = driver;
  }

  @Override
  public @Nullable Slab allocate(long bytes) {
    Slab slab = host.allocate(bytes);
    boolean pinned = false;
    try {
      pinned = slab != null && Pins.pin(driver, slab);
    } finally {
      if (slab != null && !pinned) {
        host.free(slab);
      }
    }
    if (pinned) {
      return slab;
    }
    // The pool tries again, and by then closed batches have given theirs back.
    Releaser.awaitAll();
    return null;
  }

  @Override
  public boolean freeingStalls() {
    return true;
  }

  @Override
  public void free(Slab slab) {
    Pins.unpin(slab);
    host.free(slab);
  }
}
