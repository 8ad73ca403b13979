package io.graphflux.internal.math;

import io.graphflux.internal.memory.BriefAccess;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Spreads independent tasks over the cores. Results must not depend on who runs which. */
public final class Parallel {
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final ScopedValue<Integer> THREADS = ScopedValue.newInstance();

  /** Its daemon threads start on demand and end when idle. */
  private static final ForkJoinPool HELPERS = new ForkJoinPool(Math.max(8, CORES));

  /** About the number of elements that is worth waking another thread for. */
  private static final long GRAIN = 1 << 15;

  private Parallel() {}

  /** Work on the items from {@code from} up to {@code to}. */
  @FunctionalInterface
  public interface Range {
    void run(long from, long to);
  }

  /**
   * Runs {@code work}, whose kernels use at most {@code threads} threads, the caller's included.
   */
  public static <T> T withThreads(int threads, Supplier<T> work) {
    return ScopedValue.where(THREADS, threads).call(work::get);
  }

  /** The threads that kernels called from here may use: all cores unless limited. */
  public static int threads() {
    return THREADS.orElse(CORES);
  }

  /** Covers {@code count} items, each of about {@code cost} elements, with ranges. */
  public static void forRanges(long count, long cost, Range work) {
    long step =
        Math.max(Math.ceilDiv(GRAIN, Math.max(1, cost)), Math.ceilDiv(count, 16L * threads()));
    forEach(
        (int) Math.ceilDiv(count, step),
        task -> work.run(task * step, Math.min(count, (task + 1) * step)));
  }

  /**
   * As {@link #forEach}, for tasks so large that their own kernels had better not be shared out.
   */
  public static void forEachAlone(int count, IntConsumer task) {
    forEach(count, i -> ScopedValue.where(THREADS, 1).run(() -> task.accept(i)));
  }

  /** Runs tasks 0 to {@code count - 1}. All have ended on return, even if one threw. */
  public static void forEach(int count, IntConsumer task) {
    int helpers = Math.min(threads(), count) - 1;
    if (helpers <= 0) {
      for (int i = 0; i < count; i++) {
        task.accept(i);
      }
      return;
    }
    Job job = new Job(count, BriefAccess.shared(task));
    for (int i = 0; i < helpers; i++) {
      HELPERS.execute(job);
    }
    job.run();
    job.await();
  }

  /** The caller waits for tasks, not for helpers, so a helper that starts late delays nothing. */
  private static final class Job implements Runnable {
    private final Thread caller = Thread.currentThread();
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();
    private final int count;
    private final IntConsumer task;
    private volatile @Nullable Throwable failure;

    Job(int count, IntConsumer task) {
      this.count = count;
      this.task = task;
    }

    @Override
    public void run() {
      for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
        try {
          task.accept(i);
        } catch (RuntimeException | Error e) {
          failure = e;
        }
        if (ended.incrementAndGet() == count) {
          LockSupport.unpark(caller);
        }
      }
    }

    void await() {
      while (ended.get() < count) {
        LockSupport.park(this);
      }
      switch (failure) {
        case RuntimeException e -> throw e;
        case Error e -> throw e;
        case null, default -> {}
      }
    }
  }
}
