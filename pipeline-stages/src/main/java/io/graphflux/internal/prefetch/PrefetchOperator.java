package io.graphflux.internal.prefetch;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.BatchIterator;
import io.graphflux.internal.flow.Discards;
import io.graphflux.internal.flow.WorkerRegistry;
import io.graphflux.internal.flow.Workers;
import io.graphflux.stages.Prefetch;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Keeps a bounded number of batches in the making or waiting, and lends the stages upstream its
 * workers. It never blocks: both bounds act only on how much it requests.
 *
 * <p>A batch that is waiting when it is asked for leaves on the asking thread. One that arrives
 * later leaves on a thread of its own, so that a slow subscriber never holds up a worker.
 */
public final class PrefetchOperator<B extends Batch> extends FluxOperator<B, B> {
  private final Prefetch settings;

  public PrefetchOperator(Flux<B> source, Prefetch settings) {
    super(source);
    this.settings = settings;
  }

  @Override
  public void subscribe(CoreSubscriber<? super B> actual) {
    source.subscribe(new Run(actual));
  }

  @Override
  public String stepName() {
    return "prefetch";
  }

  private final class Run implements CoreSubscriber<B>, Subscription {
    private final CoreSubscriber<? super B> actual;
    private final Workers workers = Workers.ahead(settings.workers());
    private final Workers delivery = new Workers(1);
    private final Context context;
    private final AtomicInteger drains = new AtomicInteger();
    private Subscription upstream = Operators.emptySubscription();

    // Guarded by this.
    private final PrefetchQueue<B> queue = new PrefetchQueue<>(settings);
    private long demand;
    private @Nullable Throwable error;
    private boolean upstreamDone;
    private boolean stopped;

    Run(CoreSubscriber<? super B> actual) {
      this.actual = actual;
      this.context = Discards.closingBatches(actual.currentContext()).put(Workers.class, workers);
      WorkerRegistry.register(context, workers);
      WorkerRegistry.register(context, delivery);
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      upstream = subscription;
      actual.onSubscribe(this);
      refill();
    }

    @Override
    public void onNext(B batch) {
      boolean queued;
      boolean wanted;
      synchronized (this) {
        queued = !stopped;
        wanted = demand > 0;
        if (queued) {
          queue.add(batch);
        }
      }
      if (!queued) {
        batch.close();
      } else if (wanted) {
        drainElsewhere();
      } else {
        refill();
      }
    }

    @Override
    public void onError(Throwable failure) {
      synchronized (this) {
        error = failure;
      }
      onComplete();
    }

    @Override
    public void onComplete() {
      synchronized (this) {
        upstreamDone = true;
      }
      workers.shutdown();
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
      waiting.forEach(Batch::close);
      workers.shutdown();
      delivery.shutdown();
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
          actual.onNext(batch);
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
      delivery.shutdown();
      if (failure == null) {
        actual.onComplete();
      } else {
        actual.onError(failure);
      }
    }
  }
}
