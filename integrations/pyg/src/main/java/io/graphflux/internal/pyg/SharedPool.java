package io.graphflux.internal.pyg;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Hands out regions of the shared memory, to any thread. A region is Python's from the reply that
 * names it until Python releases it.
 *
 * <p>The memory is a sparse file, so only written pages count, and rounding a region up to a power
 * of two costs nothing but addresses. The latest region released is the first reused, because its
 * pages are already mapped in both processes.
 */
final class SharedPool {
  /** The largest page size in use, since Python gives whole regions back to the system. */
  private static final long SMALLEST = 1 << 16;

  record Region(long offset, long capacity) {}

  /** Where a tensor of Python's is. */
  record Place(long offset, DataType type, long rows, int columns) {}

  private final MemorySegment memory;
  private final Map<Long, ArrayDeque<Region>> freeByCapacity = new HashMap<>();
  private final Map<Long, Region> usedByOffset = new HashMap<>();
  private long end;

  private SharedPool(MemorySegment memory) {
    this.memory = memory;
  }

  static SharedPool map(Path file) throws IOException {
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MemorySegment mapped =
          channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), Arena.global());
      // Never unmapped or cut short, so it can be the same class of segment as all other tensors,
      // which keeps the kernels' call sites monomorphic.
      return new SharedPool(
          MemorySegment.ofAddress(mapped.address()).reinterpret(mapped.byteSize()));
    }
  }

  synchronized Region take(long bytes) {
    long capacity = Math.max(SMALLEST, Long.highestOneBit(bytes) << 1);
    Region region = free(capacity).poll();
    if (region == null) {
      if (capacity > memory.byteSize() - end) {
        throw Checks.refuse(
            "shared memory has no room for %d more bytes; keep fewer batches, or make them smaller",
            bytes);
      }
      region = new Region(end, capacity);
      end += capacity;
    }
    usedByOffset.put(region.offset(), region);
    return region;
  }

  synchronized void release(long offset) {
    Region region = Objects.requireNonNull(usedByOffset.remove(offset));
    free(region.capacity()).push(region);
  }

  Tensor view(Place place) {
    long bytes = place.rows * place.columns * place.type.bytes();
    return Tensor.wrap(memory.asSlice(place.offset, bytes), place.type, place.rows, place.columns);
  }

  private ArrayDeque<Region> free(long capacity) {
    return freeByCapacity.computeIfAbsent(capacity, _ -> new ArrayDeque<>());
  }
}
