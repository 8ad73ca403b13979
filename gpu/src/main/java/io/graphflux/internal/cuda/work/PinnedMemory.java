package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.memory.HostMemory;
import io.graphflux.internal.memory.RawMemory;
import org.jspecify.annotations.Nullable;

/** Ordinary host memory, then pinned: JCuda's own pinned allocation stops at 2 GiB. */
record PinnedMemory(Driver driver) implements RawMemory {
  private static final HostMemory HOST = new HostMemory();

  @Override
  public @Nullable Slab allocate(long bytes) {
    Slab slab = HOST.allocate(bytes);
    boolean pinned = false;
    try {
      pinned = slab != null && Pins.pin(driver, slab);
    } finally {
      if (slab != null && !pinned) {
        HOST.free(slab);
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
    HOST.free(slab);
  }
}
