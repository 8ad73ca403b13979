package io.graphflux.internal.memory;

import io.graphflux.device.MemoryUse;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.internal.memory.RawMemory.Slab;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Reuses slabs, so that a steady pipeline never allocates, zeroes or faults a page.
 *
 * <p>Sizes are rounded up to one of four classes per power of two, each a lock-free stack. A
 * request may take a slab up to twice its size. The pool grows only when nothing fits, and then
 * first frees idle slabs beyond the most that was ever leased at once, which bounds it. Where
 * freeing stalls the device, it keeps twice that, which only sizes that keep growing reach.
 */
public final class SlabPool {
  private static final int CLASSES_PER_DOUBLING = 4;
  private static final int SMALLEST_LOG2 = 16;
  private static final int CLASSES = (63 - SMALLEST_LOG2) * CLASSES_PER_DOUBLING;
  private static final long LARGEST = 1L << 60;

  private record Idle(Slab slab, @Nullable Idle next) {}

  final String device;
  private final RawMemory memory;
  private final AtomicReferenceArray<@Nullable Idle> idle = new AtomicReferenceArray<>(CLASSES);
  private final Watermark leasedBytes = new Watermark();
  private final LongAdder idleBytes = new LongAdder();
  private final Watermark tableBytes = new Watermark();
  private final AtomicLong peakLeased = new AtomicLong();
  private volatile boolean closed;

  public SlabPool(String device, RawMemory memory) {
    this.device = device;
    this.memory = memory;
  }

  public Slab take(long bytes) {
    if (bytes > LARGEST) {
      throw new OutOfDeviceMemoryException(device, bytes, use());
    }
    int first = classOf(bytes);
    Slab slab = popFitting(first);
    if (slab == null && leasedBytes.reclaimIfHigh()) {
      slab = popFitting(first);
    }
    if (slab == null) {
      long peak = peakLeased.accumulateAndGet(leasedBytes.get() + bytes, Math::max);
      if (memory.freeingStalls()) {
        trimTo(2 * peak);
      } else {
        freeOneJustBelow(first);
        trimTo(peak);
      }
      slab = tryAllocate(sizeOf(first));
      if (slab == null) {
        throw new OutOfDeviceMemoryException(device, sizeOf(first), use());
      }
    }
    leasedBytes.add(slab.bytes());
    return slab;
  }

  public void give(Slab slab) {
    idleBytes.add(slab.bytes());
    idle.updateAndGet(classOf(slab.bytes()), top -> new Idle(slab, top));
    leasedBytes.add(-slab.bytes());
    if (closed) {
      trim();
    }
  }

  /** Frees the idle slabs, and from now on each slab that comes back. */
  public void close() {
    closed = true;
    trim();
  }

  /** A slab of exactly this size, for data that outlives many batches. */
  public Slab takeTable(long bytes) {
    boolean _ = tableBytes.reclaimIfHigh();
    Slab slab = tryAllocate(Math.max(1, bytes));
    if (slab == null) {
      throw new OutOfDeviceMemoryException(
          device,
          bytes,
          use(),
          "no batch wants them, but a graph, feature table, cache or model: leave the data on disk, or make the cache or the model smaller");
    }
    tableBytes.add(slab.bytes());
    return slab;
  }

  public void freeTable(Slab slab) {
    memory.free(slab);
    tableBytes.add(-slab.bytes());
  }

  public MemoryUse use() {
    return new MemoryUse(leasedBytes.get(), tableBytes.get(), idleBytes.sum());
  }

  public void trim() {
    peakLeased.set(0);
    leasedBytes.reset();
    tableBytes.reset();
    trimTo(0);
  }

  /**
   * The new slab serves that one's requests too, so sizes near a class boundary do not keep two
   * sets.
   */
  private void freeOneJustBelow(int sizeClass) {
    Slab slab = sizeClass > 0 ? pop(sizeClass - 1) : null;
    if (slab != null) {
      memory.free(slab);
    }
  }

  private void trimTo(long limit) {
    for (int c = CLASSES - 1; c >= 0; c--) {
      Slab slab;
      while (idleBytes.sum() > limit && (slab = pop(c)) != null) {
        memory.free(slab);
      }
    }
  }

  private @Nullable Slab tryAllocate(long bytes) {
    Slab slab = memory.allocate(bytes);
    if (slab == null) {
      trim();
      slab = memory.allocate(bytes);
    }
    // Other threads may take what is reclaimed, so it goes on for as long as there is any.
    for (boolean more = true; slab == null && more; ) {
      more = Ledger.ALL.reclaim(true);
      trim();
      slab = memory.allocate(bytes);
    }
    return slab;
  }

  private @Nullable Slab popFitting(int first) {
    Slab slab = null;
    for (int c = first; slab == null && c <= first + CLASSES_PER_DOUBLING; c++) {
      slab = pop(c);
    }
    return slab;
  }

  private @Nullable Slab pop(int sizeClass) {
    for (Idle top = idle.get(sizeClass); top != null; top = idle.get(sizeClass)) {
      if (idle.compareAndSet(sizeClass, top, top.next())) {
        idleBytes.add(-top.slab().bytes());
        return top.slab();
      }
    }
    return null;
  }

  private static int classOf(long bytes) {
    if (bytes <= 1L << SMALLEST_LOG2) {
      return 0;
    }
    int log2 = 63 - Long.numberOfLeadingZeros(bytes - 1);
    int quarter = (int) ((bytes - 1) >>> (log2 - 2)) & 3;
    return (log2 - SMALLEST_LOG2) * CLASSES_PER_DOUBLING + quarter + 1;
  }

  private static long sizeOf(int sizeClass) {
    long quarters = (long) CLASSES_PER_DOUBLING + sizeClass % CLASSES_PER_DOUBLING;
    return quarters << (SMALLEST_LOG2 - 2 + sizeClass / CLASSES_PER_DOUBLING);
  }
}
