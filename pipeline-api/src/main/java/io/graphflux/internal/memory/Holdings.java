package io.graphflux.internal.memory;

import java.lang.foreign.Arena;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a lease must give back. Kept apart from it, so that a cleaner can outlive the lease. */
final class Holdings {
  static final AtomicReference<Ledger.Dropped> DROPPED =
      new AtomicReference<>(new Ledger.Dropped(0, ""));

  private static final AtomicLong SERIALS = new AtomicLong();

  /** Beyond so many, as in a loop over single elements, they cost more than closing the arena. */
  private static final int MOST_ACCESSES = 512;

  final Arena arena = Arena.ofShared();
  final long serial = SERIALS.incrementAndGet();
  final String name;
  volatile boolean adopted;

  /** The lease whose memory this one keeps, for a retained buffer. */
  volatile @Nullable Holdings kept;

  private final List<Runnable> releases = new ArrayList<>();
  private final Reference<TensorLease> lease;
  private final AtomicInteger owners = new AtomicInteger(1);
  private @Nullable Fence fence;
  private volatile long slabBytes;
  private volatile boolean closed;

  // Written under the lock. A stale read of either only leads to the lock.
  private boolean exposed;
  private BriefAccess access = BriefAccess.NONE;
  private int accesses;

  Holdings(TensorLease lease, String name) {
    this.lease = new PhantomReference<>(lease, null);
    this.name = name;
  }

  static IllegalStateException closedError() {
    return new IllegalStateException(
        "this memory was freed when its batch, data set or lease closed; copy out what you need before closing");
  }

  boolean isOpen() {
    return !closed;
  }

  void requireOpen() {
    if (closed) {
      throw closedError();
    }
  }

  /** Whether anyone may hold a segment, which only closing the arena takes back. */
  boolean isExposed() {
    return exposed;
  }

  synchronized void expose() {
    requireOpen();
    exposed = true;
  }

  /** Comes before this thread is given a segment. */
  void lend() {
    if (exposed) {
      return;
    }
    BriefAccess now = BriefAccess.current();
    if (now == BriefAccess.NONE || now != access) {
      synchronized (this) {
        requireOpen();
        // Only one access is remembered, so two at once count as exposure.
        exposed |= now == BriefAccess.NONE || access.isRunning() || ++accesses > MOST_ACCESSES;
        access = now;
      }
    }
  }

  synchronized void add(Runnable release) {
    if (closed) {
      BriefAccess.runUnmarked(release);
      throw closedError();
    }
    releases.add(release);
  }

  synchronized void addPooled(long bytes, Runnable release) {
    add(release);
    slabBytes += bytes;
  }

  long slabBytes() {
    return slabBytes;
  }

  /** Keeps the memory from being reused, even after closing, until the result has run. */
  synchronized Runnable retain() {
    requireOpen();
    owners.incrementAndGet();
    return this::release;
  }

  boolean isUnreachable() {
    return lease.refersTo(null);
  }

  synchronized Fence fence(Supplier<? extends Fence> factory) {
    expose();
    if (fence == null) {
      fence = factory.get();
    }
    return fence;
  }

  void close() {
    close(false);
  }

  void closeDropped() {
    close(true);
  }

  private void close(boolean dropped) {
    Fence pending;
    synchronized (this) {
      if (closed) {
        return;
      }
      // Marked work that closes a lease itself has finished with its segments.
      if (exposed || (access.isRunning() && access != BriefAccess.current())) {
        // Throws, and frees nothing, while a native call or channel is using the memory.
        arena.close();
      }
      closed = true;
      pending = fence;
    }
    if (dropped && !adopted && slabBytes > 0) {
      report();
    }
    if (pending == null) {
      release();
    } else {
      pending.retire(this::release);
    }
  }

  private void report() {
    if (DROPPED.updateAndGet(before -> new Ledger.Dropped(before.count() + 1, name)).count() == 1) {
      // Logging may block, and this may be a thread that must not.
      Thread.startVirtualThread(
          () ->
              System.getLogger("io.graphflux")
                  .log(
                      System.Logger.Level.WARNING,
                      name
                          + " was dropped without close(), and others may be; they are freed late, so end the pipeline with Batches.of, scoped or consume"));
    }
  }

  private void release() {
    if (owners.decrementAndGet() > 0) {
      return;
    }
    RuntimeException failure = null;
    for (Runnable release : releases.reversed()) {
      try {
        BriefAccess.runUnmarked(release);
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
