package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.work.LeaseFence.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The memory that open work has named. Until work closes there is no ticket to follow, and a user's
 * scope may stay open for long. So a scope waits for all claims that conflict with it, and other
 * work for the scopes'. That cannot deadlock: a scope claims all at once, and its thread is then
 * refused anything that could wait for a claim.
 */
final class Claim {
  /** How long the thread of an open scope may be parked before those behind it give up. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration GLANCE = Duration.ofMillis(100);
  private static final List<Claim> OPEN = new ArrayList<>();
  private static final List<Claim> SCOPES = new ArrayList<>();

  private final Thread owner = Thread.currentThread();
  private final Engine engine;
  private final List<Range> ranges = new ArrayList<>();

  Claim(Engine engine) {
    this.engine = engine;
    synchronized (OPEN) {
      OPEN.add(this);
    }
  }

  /** Waits until no scope conflicts with the host's use of {@code range}. */
  static void awaitFree(Range range) {
    awaitNone(SCOPES, scope -> scope.blocks(range));
  }

  /** Waits until no scope is open on {@code engine}. */
  static void awaitScopes(Engine engine) {
    awaitNone(SCOPES, scope -> scope.engine.equals(engine));
  }

  static void requireOutsideScope() {
    awaitNone(SCOPES, _ -> false);
  }

  void add(Range range) {
    synchronized (OPEN) {
      awaitFree(range);
      ranges.add(range);
    }
  }

  /** Makes this, which has no ranges yet, the claim of a user's scope. */
  void becomeScope(List<Range> all) {
    synchronized (OPEN) {
      awaitNone(OPEN, other -> all.stream().anyMatch(other::blocks));
      ranges.addAll(all);
      SCOPES.add(this);
    }
  }

  /** For the owner's thread. */
  boolean covers(Range wanted) {
    return ranges.stream().anyMatch(range -> range.covers(wanted));
  }

  void release() {
    synchronized (OPEN) {
      OPEN.remove(this);
      SCOPES.remove(this);
      OPEN.notifyAll();
    }
  }

  private boolean blocks(Range other) {
    return ranges.stream().anyMatch(other::conflictsWith);
  }

  private static void awaitNone(List<Claim> claims, Predicate<Claim> inTheWay) {
    synchronized (OPEN) {
      if (first(SCOPES, scope -> scope.owner.equals(Thread.currentThread())) != null) {
        throw new IllegalStateException(
            "this thread has an open CudaWork, in which only your own calls may use the GPU; close that first");
      }
      long moved = System.nanoTime();
      Claim last = null;
      for (Claim claim; (claim = first(claims, inTheWay)) != null; last = claim) {
        if (!claim.equals(last) || !claim.isStalled()) {
          moved = System.nanoTime();
        } else if (System.nanoTime() - moved > PATIENCE.toNanos()) {
          throw new IllegalStateException(
              "the thread %s has left a CudaWork open, or waits inside one; open it with try-with-resources, around the calls of one step"
                  .formatted(claim.owner.getName()));
        }
        Monitors.awaitAtMost(OPEN, GLANCE);
      }
    }
  }

  /** A thread that waits for the GPU is in native code, and counts as running. */
  private boolean isStalled() {
    return SCOPES.contains(this) && owner.getState() != Thread.State.RUNNABLE;
  }

  private static @Nullable Claim first(List<Claim> claims, Predicate<Claim> test) {
    for (Claim claim : claims) {
      if (test.test(claim)) {
        return claim;
      }
    }
    return null;
  }
}
