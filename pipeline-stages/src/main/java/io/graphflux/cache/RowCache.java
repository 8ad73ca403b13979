package io.graphflux.cache;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * A table of cached rows in which no thread waits for another. A row may lie in any slot of one
 * small set, where it replaces a row that is worth less.
 *
 * <p>Each set has a version, which is odd while a thread writes there. A hit counts only if the
 * version is even and the same after the copy, and a row whose set is being written is not taken
 * in. Either way a race costs a miss.
 */
final class RowCache {
  /** An upper bound on what is kept for each slot. */
  static final int BOOKKEEPING_BYTES = 32;

  static final int MOST_SLOTS = 1 << 29;

  private static final int WAYS = 16;
  private static final int NONE = -1;

  private final Feature source;
  private final Tensor table;
  private final long sourceRows;
  private final long rowBytes;
  private final int[] only;
  private final @Nullable Lookahead future;
  private final long[] held;
  private final long[] lastRead;
  private final AtomicLongArray versions;
  private final AtomicLong reads = new AtomicLong();

  /**
   * @param only the ascending ids of the only rows to keep, if there are any
   * @param future what rows are worth; without it, those read later are worth more
   */
  RowCache(Feature source, Tensor table, int[] only, @Nullable Lookahead future) {
    this.source = source;
    this.table = table;
    this.only = only;
    this.future = future;
    sourceRows = source.rows();
    rowBytes = FeatureRows.bytesPerRow(source);
    held = new long[(int) table.rows()];
    Arrays.fill(held, NONE);
    lastRead = new long[held.length];
    versions = new AtomicLongArray(Math.ceilDiv(held.length, WAYS));
  }

  /** No read may be running. */
  void invalidate(Ids ids, long count) {
    for (long i = 0; i < count; i++) {
      int set = setOf(ids.get(i));
      int slot = set == NONE ? NONE : find(set, ids.get(i));
      if (slot != NONE) {
        held[slot] = NONE;
      }
    }
  }

  /** Fills {@code out} from the cache and the source, and returns the number of misses. */
  long readThrough(Tensor ids, Tensor out) {
    long now = reads.incrementAndGet();
    try (TensorLease lease = new TensorLease()) {
      Tensor places = lease.allocate(Device.cpu(), DataType.INT32, ids.rows(), 1);
      Tensor missed = places.slice(0, BriefAccess.call(() -> copyHits(ids, out, places, now)));
      if (missed.rows() == 0) {
        return 0;
      } else if (missed.rows() == ids.rows()) {
        source.read(ids, out);
      } else {
        Tensor fetched =
            FeatureRows.read(lease, Device.cpu(), source, RowKernels.select(ids, missed, lease));
        BriefAccess.run(() -> RowKernels.on(Device.cpu()).scatter(fetched, missed, out));
      }
      BriefAccess.run(() -> admit(ids, out, missed, now));
      return missed.rows();
    }
  }

  /** Lists the places of the other rows in {@code missed}, and counts them. */
  private int copyHits(Tensor wanted, Tensor out, Tensor missed, long now) {
    Ids ids = new Ids(wanted);
    Ids places = new Ids(missed);
    MemorySegment cached = table.segment();
    MemorySegment rows = out.segment();
    if (future != null) {
      future.served(ids, wanted.rows());
    }
    int misses = 0;
    for (int i = 0, count = Math.toIntExact(wanted.rows()); i < count; i++) {
      if (!copyHit(ids.get(i), cached, rows, i * rowBytes, now)) {
        places.set(misses++, i);
      }
    }
    return misses;
  }

  private boolean copyHit(long id, MemorySegment cached, MemorySegment out, long at, long now) {
    int set = setOf(id);
    long version = set == NONE ? 1 : versions.getAcquire(set);
    int slot = version % 2 == 0 ? find(set, id) : NONE;
    if (slot == NONE) {
      return false;
    }
    MemorySegment.copy(cached, slot * rowBytes, out, at, rowBytes);
    lastRead[slot] = now;
    VarHandle.acquireFence();
    return versions.getAcquire(set) == version;
  }

  private void admit(Tensor wanted, Tensor out, Tensor missed, long now) {
    Ids ids = new Ids(wanted);
    Ids places = new Ids(missed);
    MemorySegment cached = table.segment();
    MemorySegment rows = out.segment();
    for (int i = 0, count = (int) missed.rows(); i < count; i++) {
      long place = places.get(i);
      admitRow(ids.get(place), rows, place * rowBytes, cached, now);
    }
  }

  private void admitRow(long id, MemorySegment rows, long at, MemorySegment cached, long now) {
    int set = setOf(id);
    long version = set == NONE ? 1 : versions.getAcquire(set);
    int slot = version % 2 == 0 && find(set, id) == NONE ? victim(set, worth(id, now)) : NONE;
    if (slot == NONE || !versions.compareAndSet(set, version, version + 1)) {
      return;
    }
    VarHandle.storeStoreFence();
    try {
      // Empty meanwhile, since the copy fails if the batch is closed.
      held[slot] = NONE;
      MemorySegment.copy(rows, at, cached, slot * rowBytes, rowBytes);
      held[slot] = id;
      lastRead[slot] = now;
    } finally {
      versions.setRelease(set, version + 2);
    }
  }

  /** If all the rows to keep fit, they fill the sets evenly, and none is ever evicted. */
  private int setOf(long id) {
    long slot;
    if (only.length > 0) {
      slot = id == (int) id ? Arrays.binarySearch(only, (int) id) : NONE;
    } else {
      slot = held.length == sourceRows ? id : Hash.below(Hash.key(id), held.length);
    }
    return slot < 0 || held.length == 0 ? NONE : (int) slot / WAYS;
  }

  private int find(int set, long id) {
    for (int slot = set * WAYS, end = Math.min(slot + WAYS, held.length); slot < end; slot++) {
      if (held[slot] == id) {
        return slot;
      }
    }
    return NONE;
  }

  /** An empty slot, or else that of the row that is worth least, if less than {@code bound}. */
  private int victim(int set, long bound) {
    int victim = NONE;
    long least = bound;
    for (int slot = set * WAYS, end = Math.min(slot + WAYS, held.length); slot < end; slot++) {
      long id = held[slot];
      long worth = id == NONE ? -1 : worth(id, lastRead[slot]);
      victim = worth < least ? slot : victim;
      least = Math.min(least, worth);
    }
    return victim;
  }

  private long worth(long id, long read) {
    return future == null ? read : future.urgency(id);
  }
}
