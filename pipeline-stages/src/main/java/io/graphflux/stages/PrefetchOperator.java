package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.BatchIterator;
import io.graphflux.internal.flow.Relay;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.flow.Signals;
import io.graphflux.internal.flow.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;

/**
 * Keeps a bounded number of batches in the making or waiting, and lends the stages upstream its
 * workers. It never blocks: both bounds act only on how much it requests.
 *
 * <p>A batch that is waiting when it is asked for leaves on the asking thread. One that arrives
 * later leaves in a task of its own, so that a slow subscriber never holds up a worker.
 */
final class PrefetchOperator<B extends Batch> extends Relay<B, B> {
  private final Workers workers;
  private final Workers delivery;
  private final AtomicInteger drains = new AtomicInteger();

  // Guarded by this.
  private final PrefetchQueue<B> queue;
  private long demand;
  private @Nullable Throwable error;
  private boolean upstreamDone;
  private boolean stopped;

  PrefetchOperator(Prefetch settings, CoreSubscriber<? super B> actual) {
    super(actual);
    queue = new PrefetchQueue<>(settings);
    Scope scope = Scope.of(actual.currentContext());
    Scheduler scheduler = settings.scheduler == null ? Workers.shared() : settings.scheduler;
    workers =
        new Workers(
            scheduler, settings.workers, Workers.numbersFor(settings.workers), scope, this::fail);
    delivery = new Workers(scheduler, 1, -1, scope, this::fail);
    Workers waiters =
        settings.waiters == 0
            ? workers
            : new Workers(
                scheduler,
                settings.waiters,
                Workers.numbersFor(settings.waiters),
                scope,
                this::fail);
    context = context.put(Workers.Loan.class, new Workers.Loan(workers, waiters, settings.batches));
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    super.onSubscribe(subscription);
    refill();
  }

  @Override
  public void onNext(B batch) {
    boolean queued;
    boolean wanted;
    synchronized (this) {
      queued = !stopped && !upstreamDone;
      wanted = demand > 0;
      if (queued) {
        queue.add(batch);
      }
    }
    if (!queued) {
      Operators.onDiscard(batch, context);
    } else if (wanted) {
      drainElsewhere();
    } else {
      refill();
    }
  }

  @Override
  public void onError(Throwable failure) {
    synchronized (this) {
      error = error == null ? failure : error;
    }
    onComplete();
  }

  @Override
  public void onComplete() {
    synchronized (this) {
      upstreamDone = true;
    }
    drainElsewhere();
  }

  @Override
  public void request(long count) {
    if (Operators.validate(count)) {
      synchronized (this) {
        demand = Operators.addCap(demand, count);
      }
      drainHere();
    }
  }

  @Override
  public void cancel() {
    List<B> waiting;
    synchronized (this) {
      stopped = true;
      waiting = queue.clear();
    }
    upstream.cancel();
    Operators.onDiscardMultiple(waiting, context);
  }

  private void refill() {
    int count;
    synchronized (this) {
      count = stopped || upstreamDone ? 0 : queue.reserve();
    }
    if (count > 0) {
      // On a worker, because the source makes its batches on the thread that requests them.
      workers.execute(Long.MIN_VALUE, () -> upstream.request(count));
    }
  }

  private void drainElsewhere() {
    if (actual instanceof BatchIterator) {
      drainHere(); // It only stores the batch, so a second hand-over would be wasted.
    } else if (drains.getAndIncrement() == 0) {
      delivery.execute(0, this::drainLoop);
    }
  }

  private void drainHere() {
    if (drains.getAndIncrement() == 0) {
      drainLoop();
    }
  }

  private void drainLoop() {
    int missed = 1;
    do {
      for (B batch = take(); batch != null; batch = take()) {
        refill();
        try {
          actual.onNext(batch);
        } catch (Throwable e) {
          Operators.onDiscard(batch, context);
          cancel();
          Signals.thrown(actual, e);
        }
      }
      finishIfEmpty();
      missed = drains.addAndGet(-missed);
    } while (missed != 0);
  }

  private synchronized @Nullable B take() {
    if (stopped || demand == 0 || queue.isEmpty()) {
      return null;
    }
    demand -= demand == Long.MAX_VALUE ? 0 : 1;
    return queue.remove();
  }

  private void finishIfEmpty() {
    Throwable failure;
    synchronized (this) {
      if (stopped || !upstreamDone || !queue.isEmpty()) {
        return;
      }
      stopped = true;
      failure = error;
    }
    Signals.end(actual, failure);
  }
}
