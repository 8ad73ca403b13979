package io.graphflux.internal.memory;

import java.util.function.IntConsumer;
import java.util.function.Supplier;

/**
 * A stretch of one thread's work after which none of the segments that it took is used. A lease
 * whose segments were only ever taken in such stretches closes without closing its arena, which
 * would stop every thread of the process in turn.
 *
 * <p>So the work must neither keep a segment nor call a user's code, which could. Work that is not
 * marked is always safe, and only makes its leases slower to close.
 */
public final class BriefAccess {
  /** Stands for all work that is not marked. */
  static final BriefAccess NONE = new BriefAccess(false);

  private static final ScopedValue<BriefAccess> CURRENT = ScopedValue.newInstance();

  private volatile boolean running;

  private BriefAccess(boolean running) {
    this.running = running;
  }

  public static <T> T call(Supplier<T> work) {
    if (current() != NONE) {
      return work.get();
    }
    BriefAccess access = new BriefAccess(true);
    try {
      return ScopedValue.where(CURRENT, access).call(work::get);
    } finally {
      access.running = false;
    }
  }

  public static void run(Runnable work) {
    boolean _ =
        call(
            () -> {
              work.run();
              return true;
            });
  }

  /** Runs what may be a user's code, even from within marked work. */
  static void runUnmarked(Runnable work) {
    ScopedValue.where(CURRENT, NONE).run(work);
  }

  public static <T> T callUnmarked(Supplier<T> work) {
    return ScopedValue.where(CURRENT, NONE).call(work::get);
  }

  /** A task for other threads, as part of this one's work, which must wait for its end. */
  public static IntConsumer shared(IntConsumer task) {
    BriefAccess access = current();
    return access == NONE
        ? task
        : i -> ScopedValue.where(CURRENT, access).run(() -> task.accept(i));
  }

  static BriefAccess current() {
    return CURRENT.orElse(NONE);
  }

  boolean isRunning() {
    return running;
  }
}
