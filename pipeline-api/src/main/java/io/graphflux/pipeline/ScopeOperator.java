package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.Relay;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.flow.Signals;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;

/** {@link Batches#scoped}. */
final class ScopeOperator<T> extends Relay<T, T> {
  /**
   * How long the end waits for work that is running, so that a hung fetch cannot hide a timeout.
   */
  private static final long PATIENCE_MILLIS = 1000;

  private final Scope scope = new Scope();
  private final AtomicBoolean ended = new AtomicBoolean();

  ScopeOperator(CoreSubscriber<? super T> actual) {
    super(actual);
    context = context.put(Scope.class, scope);
  }

  @Override
  public void onNext(T value) {
    scope.run(() -> pass(value));
  }

  private void pass(T value) {
    try (Batch _ = value instanceof Batch batch ? batch : null) {
      actual.onNext(value);
    } catch (Throwable e) {
      fail(e);
    }
  }

  @Override
  public void onError(Throwable failure) {
    end(failure);
  }

  @Override
  public void onComplete() {
    end(null);
  }

  @Override
  public void request(long count) {
    ask(count);
  }

  @Override
  public void cancel() {
    upstream.cancel();
    Future<?> _ = scope.end();
  }

  private void end(@Nullable Throwable failure) {
    if (ended.getAndSet(true)) {
      return;
    }
    Future<?> _ =
        scope
            .end()
            .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
            .thenRun(() -> Signals.end(actual, failure));
  }
}
