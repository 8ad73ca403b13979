package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.flow.Signals;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** {@link Batches#scoped}. */
final class ScopeOperator<T> extends FluxOperator<T, T> {
  /**
   * How long the end waits for work that is running, so that a hung fetch cannot hide a timeout.
   */
  private static final long PATIENCE_MILLIS = 1000;

  ScopeOperator(Flux<T> source) {
    super(source);
  }

  @Override
  public void subscribe(CoreSubscriber<? super T> actual) {
    source.subscribe(new Run(actual));
  }

  @Override
  public String stepName() {
    return "scoped";
  }

  private final class Run implements CoreSubscriber<T>, Subscription {
    private final Scope scope = new Scope();
    private final CoreSubscriber<? super T> actual;
    private final Context context;
    private Subscription upstream = Operators.emptySubscription();

    Run(CoreSubscriber<? super T> actual) {
      this.actual = actual;
      context = scope.covering(actual.currentContext());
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
      try {
        upstream.request(count);
      } catch (Throwable e) {
        fail(e);
      }
    }

    @Override
    public void cancel() {
      upstream.cancel();
      Future<?> _ = scope.end();
    }

    private void fail(Throwable thrown) {
      upstream.cancel();
      end(thrown);
    }

    private void end(@Nullable Throwable failure) {
      Future<?> _ =
          scope
              .end()
              .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
              .thenRun(() -> Signals.end(actual, failure));
    }
  }
}
