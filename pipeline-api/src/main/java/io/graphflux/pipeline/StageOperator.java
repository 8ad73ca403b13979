package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.flow.Relay;
import io.graphflux.internal.flow.Signals;
import io.graphflux.internal.flow.Workers;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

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
final class StageOperator<I extends Batch, O extends Batch> extends Relay<I, O> {
  private final NamedStage<I, O> stage;
  private final Workers.@Nullable Loan loan;
  private final Queue<Step<I, O>> steps = new ConcurrentLinkedQueue<>();
  private final AtomicInteger drains = new AtomicInteger();

  private long arrived;
  private volatile @Nullable Throwable upstreamError;
  private volatile boolean upstreamDone;
  private volatile boolean stopped;

  // Guarded by this: the demand that is not passed upstream yet, and how much more may be.
  private long owed;
  private long room;

  StageOperator(NamedStage<I, O> stage, CoreSubscriber<? super O> actual) {
    super(actual);
    this.stage = stage;
    loan = context.getOrDefault(Workers.Loan.class, null);
    room = loan == null ? 1 : loan.batches();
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
      (stage.blocks() ? loan.waiters() : loan.workers()).execute(arrived++, step::start);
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
    if (count > 0 && !stopped) {
      ask(count);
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
    Throwable thrown = null;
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
      thrown = e;
    }
    Batch left = output == null ? step.input() : output;
    if (!passed && BaseBatch.of(left).lease().isOpen()) {
      Operators.onDiscard(left, context);
    }
    if (thrown != null) {
      cancel();
      Signals.thrown(actual, thrown);
    } else if (failure == null) {
      pull(passed ? 0 : 1, 1);
    } else {
      cancel();
      Signals.end(actual, failure);
    }
  }
}
