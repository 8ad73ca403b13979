package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.memory.RawMemory;
import org.jspecify.annotations.Nullable;

/** The GPU's own memory. */
record DeviceMemory(Driver driver, Lanes lanes) implements RawMemory {
  @Override
  public @Nullable Slab allocate(long bytes) {
    long address = driver.allocate(bytes);
    if (address != 0) {
      return new Slab(address, address, bytes);
    }
    // The pool tries again, and by then closed batches and ended work have given theirs back.
    Releaser.awaitAll();
    lanes.poll();
    return null;
  }

  @Override
  public boolean freeingStalls() {
    return true;
  }

  @Override
  public void free(Slab slab) {
    driver.free(slab.handle());
  }
}
