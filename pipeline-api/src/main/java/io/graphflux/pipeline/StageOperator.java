package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.Signals;
import io.graphflux.internal.flow.Workers;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * An ordered, parallel {@code map} that never loses a batch.
 *
 * <p>It adopts each batch on arrival, into a queue of steps. A step is run by the workers of the
 * nearest prefetch downstream, or at once if there is none. Steps leave in order, and a failure
 * waits its turn like a value. Once stopped, the same drain loop discards what it would have
 * emitted. ({@code flatMapSequential} drops inner values without the discard hook on cancel.)
 *
 * <p>Whatever the demand, it has no more batches than that prefetch allows, or else one.
 */
final class StageOperator<I extends Batch, O extends Batch> extends FluxOperator<I, O> {
  private final NamedStage<I, O> stage;

  StageOperator(Flux<I> source, NamedStage<I, O> stage) {
    super(source);
    this.stage = stage;
  }

  @Override
  public void subscribe(CoreSubscriber<? super O> actual) {
    source.subscribe(new Run(actual));
  }

  @Override
  public String stepName() {
    return stage.name();
  }

  private final class Run implements CoreSubscriber<I>, Subscription {
    private final CoreSubscriber<? super O> actual;
    private final Context context;
    private final Workers.@Nullable Loan loan;
    private final Queue<Step<I, O>> steps = new ConcurrentLinkedQueue<>();
    private final AtomicInteger drains = new AtomicInteger();
    private Subscription upstream = Operators.emptySubscription();
    private long arrived;
    private volatile @Nullable Throwable upstreamError;
    private volatile boolean upstreamDone;
    private volatile boolean stopped;

    // Guarded by this: the demand that is not passed upstream yet, and how much more may be.
    private long owed;
    private long room;

    Run(CoreSubscriber<? super O> actual) {
      this.actual = actual;
      context = Signals.closingDiscards(actual.currentContext());
      loan = context.getOrDefault(Workers.Loan.class, null);
      room = loan == null ? 1 : loan.batches();
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      upstream = subscription;
      actual.onSubscribe(this);
    }

    @Override
    public void onNext(I batch) {
      Step<I, O> step = new Step<>(stage, batch, context, this::drain);
      steps.add(step);
      if (stopped) {
        step.abandon();
      }
      if (loan == null) {
        step.start();
      } else {
        loan.workers().execute(arrived++, step::start);
      }
    }

    @Override
    public void onError(Throwable error) {
      upstreamError = error;
      onComplete();
    }

    @Override
    public void onComplete() {
      upstreamDone = true;
      drain();
    }

    @Override
    public void request(long count) {
      if (Operators.validate(count)) {
        pull(count, 0);
      }
    }

    @Override
    public void cancel() {
      stopped = true;
      upstream.cancel();
      steps.forEach(Step::abandon);
    }

    private void pull(long demand, int freed) {
      long count;
      synchronized (this) {
        owed = Operators.addCap(owed, demand);
        count = Math.min(owed, room + freed);
        owed -= count;
        room += freed - count;
      }
      try {
        if (count > 0 && !stopped) {
          upstream.request(count);
        }
      } catch (Throwable e) {
        upstream.cancel();
        onError(e);
      }
    }

    private void drain() {
      if (drains.getAndIncrement() != 0) {
        return;
      }
      int missed = 1;
      do {
        boolean ended = upstreamDone;
        for (Step<I, O> head = steps.peek(); head != null && head.hasEnded(); head = steps.peek()) {
          deliver(steps.remove());
        }
        if (ended && steps.isEmpty() && !stopped) {
          stopped = true;
          Signals.end(actual, upstreamError);
        }
        missed = drains.addAndGet(-missed);
      } while (missed != 0);
    }

    private void deliver(Step<I, O> step) {
      O output = step.output();
      Throwable failure = stopped ? null : step.failure();
      boolean passed = false;
      try {
        if (output != null && !stopped) {
          actual.onNext(output);
          passed = true;
        } else if (failure != null) {
          // Null if onErrorContinue, downstream, takes it.
          failure = Operators.onNextError(step.input(), failure, context);
        }
      } catch (Throwable e) {
        failure = e;
      }
      Batch left = output == null ? step.input() : output;
      if (!passed && BaseBatch.of(left).lease().isOpen()) {
        Operators.onDiscard(left, context);
      }
      if (failure == null) {
        pull(passed ? 0 : 1, 1);
      } else {
        cancel();
        Signals.end(actual, failure);
      }
    }
  }
}
