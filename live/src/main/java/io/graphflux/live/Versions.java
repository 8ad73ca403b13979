package io.graphflux.live;

import io.graphflux.device.Lease;
import io.graphflux.pipeline.Failures;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes versions, and merges their changes on a thread of its own. Writers take turns under
 * this object's lock, which no reader takes.
 *
 * <p>A merge rewrites all edges of each changed type, so it starts once the changes weigh a byte
 * for each edge, or half their limit; or once readers have spent about as long on changed rows as a
 * merge would take.
 */
final class Versions {
  private static final long LEAST_BYTES = 1 << 20;

  /** About how many edges a merge writes while a reader reads one change. */
  private static final int CHANGE_COST = 16;

  private record Entered(Version version) implements AutoCloseable {
    @Override
    public void close() {
      version.generation.leave();
    }
  }

  private final long limit;
  private final AtomicBoolean merging = new AtomicBoolean();
  private final AtomicLong effort = new AtomicLong();
  private volatile Version newest;
  private volatile long mergedEdges;
  private volatile boolean closed;

  /** The bytes of all changes so far, and of those that have been merged. */
  private long written;

  private long settled;
  private @Nullable Throwable failure;

  Versions(Version first, long limit) {
    this.limit = limit;
    newest = first;
    mergedEdges = LongStream.of(first.edgeCounts).sum();
  }

  /** Only its counts and position may be read. */
  Version newest() {
    return newest;
  }

  /** The version that was the newest when {@code lease} first asked, valid until that closes. */
  Version of(Lease lease) {
    return lease.once(this, Entered.class, this::enter).version;
  }

  private Entered enter() {
    while (true) {
      requireOpen();
      Version version = newest;
      if (version.generation.enter()) {
        return new Entered(version);
      }
    }
  }

  /** Makes the next version of the newest, once there is room for changes. */
  synchronized void write(Function<Version, Change> update) {
    mergeUntil(() -> written - settled < limit);
    Change change = update.apply(newest);
    newest = change.version;
    written += change.bytes;
    if (isDue()) {
      startMerge();
    }
  }

  /** The next version, and what it adds to the unmerged changes. */
  record Change(Version version, long bytes) {}

  synchronized void mergeAll() {
    long target = written;
    mergeUntil(() -> settled >= target);
  }

  synchronized long unmergedBytes() {
    return written - settled;
  }

  /** A reader has read so many unmerged changes. */
  void spent(long changes) {
    if (effort.addAndGet(changes) * CHANGE_COST > Math.max(mergedEdges, LEAST_BYTES)) {
      startMerge();
    }
  }

  synchronized void close() {
    if (!closed) {
      closed = true;
      notifyAll();
      newest.generation.leave();
    }
    waitUntil(() -> !merging.get());
  }

  private boolean isDue() {
    return written - settled >= Math.min(limit / 2, Math.max(LEAST_BYTES, mergedEdges));
  }

  private void mergeUntil(BooleanSupplier done) {
    waitUntil(
        () -> {
          requireOpen();
          if (done.getAsBoolean()) {
            return true;
          }
          if (failure != null) {
            Throwable cause = failure;
            failure = null;
            throw new IllegalStateException(
                "LiveGraph: changes cannot be merged: " + Failures.describe(cause), cause);
          }
          startMerge();
          return false;
        });
  }

  private void waitUntil(BooleanSupplier done) {
    try {
      while (!done.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("LiveGraph: interrupted while changes were merged", e);
    }
  }

  private void startMerge() {
    if (merging.compareAndSet(false, true)) {
      Thread.ofPlatform().daemon().name("graphflux-merge").start(this::mergeOnce);
    }
  }

  private void mergeOnce() {
    Throwable fault = null;
    try (Lease work = Lease.open()) {
      merge(work);
    } catch (RuntimeException | Error e) {
      fault = e;
    }
    synchronized (this) {
      failure = fault;
      effort.set(0);
      merging.set(false);
      if (fault == null && !closed && isDue()) {
        startMerge();
      }
      notifyAll();
    }
  }

  private void merge(Lease work) {
    Version version;
    long upTo;
    synchronized (this) {
      version = of(work);
      upTo = written;
    }
    Supplier<Generation> merged = version.generation.merged(version, work);
    synchronized (this) {
      requireOpen();
      Generation next = merged.get();
      newest = newest.in(next);
      version.generation.leave();
      settled = upTo;
      mergedEdges =
          next.edges.stream().mapToLong(own -> own.merged().rows().sources().rows()).sum();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the live graph is closed; close it after its last use");
    }
  }
}
