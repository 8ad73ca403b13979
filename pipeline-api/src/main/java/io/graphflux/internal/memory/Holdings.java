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

  Holdings(TensorLease lease, String name) {
    this.lease = new PhantomReference<>(lease, null);
    this.name = name;
  }

  static IllegalStateException closedError() {
    return new IllegalStateException(
        "this memory was freed when its batch, data set or lease closed; copy out what you need before closing");
  }

  void requireOpen() {
    if (!arena.scope().isAlive()) {
      throw closedError();
    }
  }

  synchronized void add(Runnable release) {
    if (!arena.scope().isAlive()) {
      release.run();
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
    requireOpen();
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
      if (!arena.scope().isAlive()) {
        return;
      }
      // Throws, and frees nothing, while a native call or channel is using the memory.
      arena.close();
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
        release.run();
      } catch (RuntimeException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
