package io.graphflux.internal.memory;

import org.jspecify.annotations.Nullable;

/** A device's own allocator, which {@link SlabPool} calls rarely. */
public interface RawMemory {
  /**
   * One allocation.
   *
   * @param handle what the allocator needs to free it
   * @param address its first usable byte, aligned to 256 bytes or more
   */
  record Slab(long handle, long address, long bytes) {}

  /** A new slab, or null if there is no room. */
  @Nullable Slab allocate(long bytes);

  void free(Slab slab);

  /** Whether {@link #free} waits for all queued work, so that idle slabs are better kept. */
  default boolean freeingStalls() {
    return false;
  }
}
