package io.graphflux.cache;

import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;

/** One part of a {@link RowCache}, which knows its rows by keys of its own. */
final class Shard {
  private final Lock lock = new ReentrantLock();
  private final Eviction eviction;
  private final Tensor table;
  private final long rowBytes;
  private final SlotIndex slots;
  private final boolean[] current;

  Shard(Tensor table, long keys, CachePolicy policy) {
    this.table = table;
    rowBytes = DenseTensor.of(table).rowBytes();
    slots = new SlotIndex((int) table.rows());
    eviction = table.rows() == 0 ? Eviction.NEVER : policy.factory.create(slots, keys);
    current = new boolean[slots.capacity()];
  }

  /** The way to call the other methods. Without {@code wait}, a busy shard returns false. */
  boolean run(BiConsumer<Shard, Part> action, Part part, boolean wait) {
    if (wait) {
      lock.lock();
    } else if (!lock.tryLock()) {
      return false;
    }
    try {
      action.accept(this, part);
      return true;
    } finally {
      lock.unlock();
    }
  }

  void announce(Part part) {
    eviction.announce(part.keys(), part.from(), part.to());
  }

  /** The rows keep their slots, and are fetched again when they are next read. */
  void invalidate(Part part) {
    for (int i = part.from(); i < part.to(); i++) {
      int slot = slots.find(part.keys().get(i));
      if (slot != SlotIndex.NONE) {
        current[slot] = false;
      }
    }
  }

  /** Copies the rows that are here to their places in {@code out}, and notes their slots. */
  void copyHits(Part part, MemorySegment out) {
    eviction.served(part.keys(), part.from(), part.to());
    // Separate passes, so that their cache misses overlap.
    for (int i = part.from(); i < part.to(); i++) {
      int slot = slots.find(part.keys().get(i));
      part.slots().set(i, slot != SlotIndex.NONE && current[slot] ? slot : SlotIndex.NONE);
    }
    MemorySegment cached = table.segment();
    for (int i = part.from(); i < part.to(); i++) {
      int slot = (int) part.slots().get(i);
      if (slot != SlotIndex.NONE) {
        eviction.hit(slot);
        MemorySegment.copy(cached, slot * rowBytes, out, part.places().get(i) * rowBytes, rowBytes);
      }
    }
  }

  /** Takes in the rows that {@link #copyHits} missed, which {@code rows} now has. */
  void admit(Part part, MemorySegment rows) {
    Ids found = part.slots();
    for (int i = part.from(); i < part.to(); i++) {
      found.set(i, found.get(i) == SlotIndex.NONE ? slotFor(part.keys().get(i)) : SlotIndex.NONE);
    }
    // Copied last, because a later miss may have taken the slot back.
    MemorySegment cached = table.segment();
    for (int i = part.from(); i < part.to(); i++) {
      int slot = (int) found.get(i);
      if (slot != SlotIndex.NONE && !current[slot] && slots.idOf(slot) == part.keys().get(i)) {
        MemorySegment.copy(
            rows, part.places().get(i) * rowBytes, cached, slot * rowBytes, rowBytes);
        current[slot] = true;
      }
    }
  }

  private int slotFor(long key) {
    int slot = slots.find(key);
    if (slot != SlotIndex.NONE) {
      return slot;
    }
    if (slots.used() < slots.capacity()) {
      slot = slots.add(key);
    } else {
      slot = eviction.evictFor(key);
      if (slot == SlotIndex.NONE) {
        return slot;
      }
      slots.replace(slot, key);
    }
    current[slot] = false;
    eviction.filled(slot);
    return slot;
  }

  /** A range of a sorted request: each row's key, its place in the request, and its slot. */
  record Part(int from, int to, Ids keys, Ids places, Ids slots) {
    Part range(int start, int end) {
      return new Part(start, end, keys, places, slots);
    }
  }
}
