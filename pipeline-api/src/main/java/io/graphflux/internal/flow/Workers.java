package io.graphflux.internal.flow;

import java.time.Duration;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The threads of one prefetch, which stages upstream find in the Reactor context. The oldest batch
 * goes first, so that it is finished before a newer one takes memory.
 */
public final class Workers {
  public static final String THREAD_PREFIX = "graphflux-worker-";

  private static final Duration IDLE = Duration.ofSeconds(30);
  private static final AtomicInteger LIVE_THREADS = new AtomicInteger();

  private static final AtomicLong THREAD_NUMBERS = new AtomicLong();

  private static final ScopedValue<Boolean> AHEAD = ScopedValue.newInstance();

  private record Task(long order, Runnable work) implements Runnable, Comparable<Task> {
    @Override
    public void run() {
      work.run();
    }

    @Override
    public int compareTo(Task other) {
      return Long.compare(order, other.order);
    }
  }

  private static final class Waiting {
    static final Workers INSTANCE =
        new Workers(Runtime.getRuntime().availableProcessors(), Duration.ofMillis(500), false);
  }

  private final ThreadPoolExecutor executor;

  /** Threads start on demand, and end when idle so that an abandoned pipeline keeps none. */
  public Workers(int threads) {
    this(threads, IDLE, false);
  }

  private Workers(int threads, Duration idle, boolean ahead) {
    executor =
        new ThreadPoolExecutor(
            threads,
            threads,
            idle.toMillis(),
            TimeUnit.MILLISECONDS,
            new PriorityBlockingQueue<>(),
            work -> newThread(() -> ScopedValue.where(AHEAD, ahead).run(work)),
            // After shutdown a task only has batches to free, so the caller does that.
            (task, _) -> task.run());
    executor.allowCoreThreadTimeOut(true);
  }

  /** Threads that make batches ahead of their consumer. */
  public static Workers ahead(int threads) {
    return new Workers(threads, IDLE, true);
  }

  /** Whether the calling thread is one of those of {@link #ahead}. */
  public static boolean isAhead() {
    return AHEAD.orElse(false);
  }

  /** The worker threads that are running, in all pipelines. */
  public static int liveThreads() {
    return LIVE_THREADS.get();
  }

  private static Thread newThread(Runnable work) {
    return Thread.ofPlatform()
        .daemon()
        .name(THREAD_PREFIX + THREAD_NUMBERS.incrementAndGet())
        .unstarted(
            () -> {
              LIVE_THREADS.incrementAndGet();
              try {
                work.run();
              } finally {
                LIVE_THREADS.decrementAndGet();
              }
            });
  }

  /** Shared threads for stages that would otherwise wait for a device on a Reactor thread. */
  static Workers forWaiting() {
    return Waiting.INSTANCE;
  }

  /** Runs {@code work} exactly once; tasks of lower {@code order} go first. */
  public void execute(long order, Runnable work) {
    executor.execute(new Task(order, work));
  }

  /** Lets the threads end once the queued tasks have run. */
  public void shutdown() {
    executor.shutdown();
  }

  boolean hasEnded() {
    return executor.isTerminated();
  }

  void awaitEnd() throws InterruptedException {
    executor.shutdown();
    boolean _ = executor.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
  }
}
