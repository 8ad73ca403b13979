package io.graphflux.internal.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/**
 * A count of bytes in use that has dropped leases reclaimed whenever it has doubled. The limit
 * alone would come too late, since by default it is nearly all of the machine's memory.
 */
final class Watermark {
  private static final long LOWEST = 256 << 20;

  private final LongAdder bytes = new LongAdder();
  private final AtomicLong mark = new AtomicLong(LOWEST);

  void add(long count) {
    bytes.add(count);
  }

  long get() {
    return bytes.sum();
  }

  /** Called before the count grows. Returns whether anything was reclaimed. */
  boolean reclaimIfHigh() {
    long last = mark.get();
    if (get() < last || !mark.compareAndSet(last, Long.MAX_VALUE)) {
      return false;
    }
    try {
      return Ledger.ALL.reclaim(false);
    } finally {
      reset();
    }
  }

  void reset() {
    mark.set(Math.max(LOWEST, 2 * get()));
  }
}
