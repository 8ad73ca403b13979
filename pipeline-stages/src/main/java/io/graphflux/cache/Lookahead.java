package io.graphflux.cache;

import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Ids;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Belady's rule over the batches that have been announced: keep the rows needed soonest.
 *
 * <p>Each row of the source has one int: the low 8 bits of the number of the last batch announced
 * to read it, and 24 bits for whether that batch and those before it are still to read it. A read
 * clears the oldest bit, so threads need not keep order; bits of batches that never came age out.
 * There is no lock, since a lost write only makes a worse choice.
 */
final class Lookahead {
  /** Leaves 8 bits for batches that are being fetched. */
  static final int MOST_BATCHES = 16;

  private static final int USE_BITS = 24;
  private static final int USES = (1 << USE_BITS) - 1;

  private final int[] future;
  private final AtomicInteger announced = new AtomicInteger();

  Lookahead(long tableRows) {
    if (tableRows > Integer.MAX_VALUE - 16) {
      throw Checks.refuse(
          "lookahead: the feature has %d rows, more than a node feature can; use another policy",
          tableRows);
    }
    future = new int[(int) tableRows];
  }

  /** The next batch, after all those announced before, will read these rows. */
  void announce(Ids ids, long count) {
    int batch = announced.incrementAndGet();
    for (long i = 0; i < count; i++) {
      int id = (int) ids.get(i);
      int last = announced.get();
      future[id] = last << USE_BITS | ((uses(id, last) | 1 << (last - batch)) & USES);
    }
  }

  void served(Ids ids, long count) {
    for (long i = 0; i < count; i++) {
      int id = (int) ids.get(i);
      int last = announced.get();
      int uses = uses(id, last);
      future[id] = last << USE_BITS | (uses - Integer.highestOneBit(uses));
    }
  }

  /** 0 if no announced batch reads the row, and otherwise higher the sooner one does. */
  int urgency(long id) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(uses((int) id, announced.get()));
  }

  /** Bit k is set if the batch announced k before the {@code last} is still to read the row. */
  private int uses(int id, int last) {
    int entry = future[id];
    int age = (last - (entry >>> USE_BITS)) & 0xFF;
    return age >= USE_BITS ? 0 : (entry << age) & USES;
  }
}
