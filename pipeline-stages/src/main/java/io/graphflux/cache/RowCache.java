package io.graphflux.cache;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A table of cached rows. Threads copy their hits out side by side, fetch their misses with no lock
 * held, and take turns only to admit them.
 */
final class RowCache {
  /** An upper bound on what the index, the policy and this class keep for each slot. */
  static final int BOOKKEEPING_BYTES = 32;

  private final Tensor table;
  private final long rowBytes;
  final SlotIndex slots;
  final Eviction eviction;
  private final boolean[] current;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  RowCache(Tensor table, SlotIndex slots, Eviction eviction) {
    this.table = table;
    this.rowBytes = DenseTensor.of(table).rowBytes();
    this.slots = slots;
    this.eviction = eviction;
    current = new boolean[slots.capacity()];
  }

  /** Runs {@code action} while no other thread uses the table or the policy. */
  void exclusively(Runnable action) {
    lock.writeLock().lock();
    try {
      action.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** The rows keep their slots, and are fetched again when they are next read. */
  void invalidate(Ids ids, long count) {
    exclusively(
        () -> {
          for (long i = 0; i < count; i++) {
            int slot = slots.find(ids.get(i));
            if (slot != SlotIndex.NONE) {
              current[slot] = false;
            }
          }
        });
  }

  /** Fills {@code out} from the cache and the source, and returns the number of misses. */
  long readThrough(Feature source, Tensor wanted, Tensor out) {
    long count = wanted.rows();
    Ids ids = new Ids(wanted);
    MemorySegment rows = out.segment();
    try (TensorLease lease = new TensorLease()) {
      Ids found = new Ids(lease.allocate(Device.cpu(), DataType.INT32, count, 1));
      long missed = copyHits(ids, count, found, rows);
      if (missed == count && missed > 0) {
        source.read(wanted, out);
      } else if (missed > 0) {
        Tensor missing = lease.allocate(Device.cpu(), wanted.dataType(), missed, 1);
        fetchMisses(source, ids, found, missing, out);
      }
      if (slots.capacity() > 0) {
        exclusively(() -> admit(ids, count, found, rows));
      }
      return missed;
    }
  }

  private long copyHits(Ids ids, long count, Ids found, MemorySegment out) {
    MemorySegment cached = table.segment();
    long missed = 0;
    lock.readLock().lock();
    try {
      for (long i = 0; i < count; i++) {
        int slot = slots.find(ids.get(i));
        found.set(i, slot != SlotIndex.NONE && current[slot] ? slot : SlotIndex.NONE);
      }
      for (long i = 0; i < count; i++) {
        long slot = found.get(i);
        if (slot == SlotIndex.NONE) {
          missed++;
        } else {
          MemorySegment.copy(cached, slot * rowBytes, out, i * rowBytes, rowBytes);
        }
      }
    } finally {
      lock.readLock().unlock();
    }
    return missed;
  }

  private void fetchMisses(Feature source, Ids ids, Ids found, Tensor missing, Tensor out) {
    Ids missingIds = new Ids(missing);
    for (long i = 0, next = 0; i < out.rows(); i++) {
      if (found.get(i) == SlotIndex.NONE) {
        missingIds.set(next++, ids.get(i));
      }
    }
    try (TensorLease lease = new TensorLease()) {
      Tensor fetched = lease.allocate(Device.cpu(), out.dataType(), missing.rows(), out.columns());
      source.read(missing, fetched);
      MemorySegment from = fetched.segment();
      MemorySegment to = out.segment();
      for (long i = 0, next = 0; i < out.rows(); i++) {
        if (found.get(i) == SlotIndex.NONE) {
          MemorySegment.copy(from, next++ * rowBytes, to, i * rowBytes, rowBytes);
        }
      }
    }
  }

  /** Hits are reported first, so that a read's misses do not push out its own hits. */
  private void admit(Ids ids, long count, Ids found, MemorySegment rows) {
    eviction.served(ids, count);
    for (long i = 0; i < count; i++) {
      int slot = (int) found.get(i);
      if (slot != SlotIndex.NONE && slots.idOf(slot) == ids.get(i)) {
        eviction.hit(slot);
      }
    }
    for (long i = 0; i < count; i++) {
      found.set(i, found.get(i) == SlotIndex.NONE ? slotFor(ids.get(i)) : SlotIndex.NONE);
    }
    // Copied last, because a later miss may have taken the slot back.
    MemorySegment cached = table.segment();
    for (long i = 0; i < count; i++) {
      int slot = (int) found.get(i);
      if (slot != SlotIndex.NONE && !current[slot] && slots.idOf(slot) == ids.get(i)) {
        MemorySegment.copy(rows, i * rowBytes, cached, slot * rowBytes, rowBytes);
        current[slot] = true;
      }
    }
  }

  private int slotFor(long id) {
    int slot = slots.find(id);
    if (slot != SlotIndex.NONE) {
      return slot;
    }
    if (slots.used() < slots.capacity()) {
      slot = slots.add(id);
    } else {
      slot = eviction.evictFor(id);
      if (slot == SlotIndex.NONE) {
        return slot;
      }
      slots.replace(slot, id);
    }
    current[slot] = false;
    eviction.filled(slot);
    return slot;
  }
}
