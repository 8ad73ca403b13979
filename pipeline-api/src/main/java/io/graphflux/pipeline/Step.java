package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.flow.Workers;
import io.graphflux.internal.memory.Backend;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** One stage's work on one batch. It ends once, with a batch, a failure or neither. */
final class Step<I extends Batch, O extends Batch> implements CoreSubscriber<O> {
  private final NamedStage<I, O> stage;
  private final I input;
  private final Context context;
  private final Runnable onEnd;
  private final AtomicBoolean ending = new AtomicBoolean();
  private @Nullable Stopwatch stopwatch;
  private volatile @Nullable Subscription pending;
  private volatile boolean abandoned;
  private @Nullable O output;
  private @Nullable Throwable failure;
  private volatile boolean ended;

  Step(NamedStage<I, O> stage, I input, Context context, Runnable onEnd) {
    this.stage = stage;
    this.input = input;
    this.context = context;
    this.onEnd = onEnd;
  }

  /** Works on the calling thread, unless that must not block and the work might. */
  void start() {
    if (Schedulers.isInNonBlockingThread()
        && (stage.blocks() || Backend.of(input.device()).waits())) {
      Workers.offload(Scope.of(context), this::run);
    } else {
      Scope.of(context).run(this::run);
    }
  }

  /** Ends without a result: at once if it is waiting for a {@code Mono}, or else when it can. */
  void abandon() {
    abandoned = true;
    Subscription waiting = pending;
    if (waiting != null) {
      waiting.cancel();
      end(null, null);
    }
  }

  boolean hasEnded() {
    return ended;
  }

  I input() {
    return input;
  }

  /** If there is none, the input is still open. */
  @Nullable O output() {
    return output;
  }

  @Nullable Throwable failure() {
    return failure;
  }

  private void run() {
    if (abandoned) {
      end(null, null);
      return;
    }
    try {
      stopwatch = new Stopwatch(stage.name(), input, context);
      NamedStage.given(stage.step().apply(input)).subscribe(this);
    } catch (Throwable e) {
      onError(e);
    }
  }

  /** The {@code Mono} may discard the batch and still answer with it, as {@code retry} does. */
  @Override
  public Context currentContext() {
    return Operators.enableOnDiscard(
        context,
        (Object dropped) -> {
          if (!(dropped instanceof Batch batch && isInput(batch))) {
            Operators.onDiscard(dropped, context);
          }
        });
  }

  private boolean isInput(Batch batch) {
    return BaseBatch.of(batch).lease().equals(BaseBatch.of(input).lease());
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    pending = subscription;
    if (abandoned) {
      abandon();
    } else {
      subscription.request(Long.MAX_VALUE);
    }
  }

  @Override
  public void onNext(O batch) {
    try {
      end(NamedStage.given(batch), null);
    } catch (IllegalStateException e) {
      onError(e);
    }
  }

  @Override
  public void onError(Throwable error) {
    end(null, error);
  }

  @Override
  public void onComplete() {
    end(null, null);
  }

  private void end(@Nullable O result, @Nullable Throwable error) {
    if (ending.getAndSet(true)) {
      Operators.onDiscard(result, context);
      return;
    }
    Throwable cause = error;
    try {
      if (stopwatch != null) {
        stopwatch.stop(error != null);
      }
      if (result != null && !isInput(result)) {
        input.close();
      }
      output = result;
    } catch (Throwable e) {
      cause = e;
      Operators.onDiscard(result, context);
    }
    failure = cause == null ? null : new StageException(stage.name(), input.position(), cause);
    ended = true;
    onEnd.run();
  }
}
