package io.graphflux.internal.flow;

import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Runs one subscription's tasks on a scheduler, a bounded number at a time. The oldest batch goes
 * first, so that it is finished before a newer one takes memory.
 */
public final class Workers {
  public static final String THREAD_PREFIX = "graphflux-worker-";

  private static final int IDLE_SECONDS = 10;

  /** Keyed by Reactor's own, which is another whenever a test installs virtual time. */
  private static final Map<Scheduler, Scheduler> SHARED =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();

  /**
   * What a prefetch lends the stages upstream, which find it in the Reactor context.
   *
   * @param waiters for stages that block, which may be more than there are cores
   */
  public record Loan(Workers workers, Workers waiters, int batches) {}

  private record Task(long order, Runnable work) {}

  private final Scheduler scheduler;
  private final int limit;
  private final int firstNumber;
  private final Scope scope;
  private final Consumer<Throwable> onFailure;

  // Guarded by this.
  private final Queue<Task> tasks = new PriorityQueue<>(Comparator.comparingLong(Task::order));
  private final BitSet busy = new BitSet();

  /**
   * @param firstNumber the {@link #number} of the first worker
   * @param onFailure is told if a task throws, or the scheduler refuses it
   */
  public Workers(
      Scheduler scheduler, int limit, int firstNumber, Scope scope, Consumer<Throwable> onFailure) {
    this.scheduler = scheduler;
    this.limit = limit;
    this.firstNumber = firstNumber;
    this.scope = scope;
    this.onFailure = onFailure;
  }

  /** The first of so many numbers, for workers that make batches ahead of their consumer. */
  public static int numbersFor(int count) {
    return NUMBERS.getAndAdd(count) & 0xFFFF;
  }

  /**
   * Threads that may block, and end when idle. On Reactor's {@code boundedElastic()} a worker could
   * be queued behind the very loop that waits for its batch, so these have no such cap.
   */
  public static Scheduler shared() {
    return SHARED.computeIfAbsent(
        Schedulers.boundedElastic(),
        _ ->
            Schedulers.newBoundedElastic(
                Short.MAX_VALUE,
                Integer.MAX_VALUE,
                Thread.ofPlatform().daemon().name(THREAD_PREFIX, 1).factory(),
                IDLE_SECONDS));
  }

  /**
   * For a thread that works ahead of its consumer, a number that its fellows lack; else below 0.
   */
  public static int number() {
    return NUMBER.orElse(-1);
  }

  /** Runs {@code work} on a thread that may block, as the worker that the caller is. */
  public static void offload(Scope scope, Runnable work) {
    Consumer<Throwable> log = failure -> Operators.onErrorDropped(failure, Context.empty());
    new Workers(shared(), 1, number(), scope, log).execute(0, work);
  }

  /** Runs {@code work} exactly once; tasks of lower {@code order} go first. */
  public void execute(long order, Runnable work) {
    scope.enter();
    int worker;
    synchronized (this) {
      tasks.add(new Task(order, work));
      worker = busy.nextClearBit(0);
      if (worker == limit) {
        return;
      }
      busy.set(worker);
    }
    Runnable loop = () -> ScopedValue.where(NUMBER, firstNumber + worker).run(() -> work(worker));
    try {
      Disposable _ = scheduler.schedule(loop);
    } catch (RejectedExecutionException e) {
      onFailure.accept(e);
      loop.run(); // The tasks now only have batches to free.
    }
  }

  private void work(int worker) {
    for (Task task = next(worker); task != null; task = next(worker)) {
      try {
        task.work().run();
      } catch (Throwable e) {
        onFailure.accept(e);
      } finally {
        scope.exit();
      }
    }
  }

  private synchronized @Nullable Task next(int worker) {
    busy.set(worker, !tasks.isEmpty());
    return tasks.poll();
  }
}
