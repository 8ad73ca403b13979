package io.graphflux.cache;

import io.graphflux.internal.memory.Ids;
import java.util.Arrays;

/**
 * Belady's rule over the batches that have been announced: keep the rows needed soonest.
 *
 * <p>Each row of the source has one int: the low 8 bits of the number of the last batch announced
 * to read it, and 24 bits for whether that batch and those before it are still to read it. A read
 * clears the oldest bit, so threads need not keep order; bits of batches that never came age out.
 * Each read sorts the slots by urgency again, which takes time in the size of the shard.
 */
final class Lookahead implements Eviction {
  /** Leaves 8 bits for batches that are being fetched. */
  static final int MOST_BATCHES = 16;

  private static final int USE_BITS = 24;
  private static final int USES = (1 << USE_BITS) - 1;

  private final SlotIndex slots;
  private final int[] future;

  /** A stack of slots for each urgency, linked through {@code below}. */
  private final int[] top = new int[USE_BITS + 1];

  private final int[] below;
  private int announced;

  Lookahead(SlotIndex slots, long tableRows) {
    this.slots = slots;
    future = new int[(int) tableRows];
    below = new int[slots.capacity()];
  }

  @Override
  public void announce(Ids ids, int from, int to) {
    announced++;
    for (int i = from; i < to; i++) {
      long id = ids.get(i);
      store(id, uses(id) | 1);
    }
  }

  @Override
  public void served(Ids ids, int from, int to) {
    for (int i = from; i < to; i++) {
      long id = ids.get(i);
      int uses = uses(id);
      store(id, uses - Integer.highestOneBit(uses));
    }
    Arrays.fill(top, SlotIndex.NONE);
    for (int slot = 0; slot < slots.used(); slot++) {
      filled(slot);
    }
  }

  @Override
  public int evictFor(long id) {
    for (int level = 0, wanted = urgency(id); level < wanted; level++) {
      int slot = top[level];
      if (slot != SlotIndex.NONE) {
        top[level] = below[slot];
        return slot;
      }
    }
    return SlotIndex.NONE;
  }

  @Override
  public void filled(int slot) {
    int level = urgency(slots.idOf(slot));
    below[slot] = top[level];
    top[level] = slot;
  }

  /** 0 if no announced batch reads the row, and otherwise higher the sooner one does. */
  private int urgency(long id) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(uses(id));
  }

  /** Bit k is set if the batch announced k before the last is still to read the row. */
  private int uses(long id) {
    int entry = future[(int) id];
    int age = (announced - (entry >>> USE_BITS)) & 0xFF;
    return age >= USE_BITS ? 0 : (entry << age) & USES;
  }

  private void store(long id, int uses) {
    future[(int) id] = announced << USE_BITS | uses;
  }
}
