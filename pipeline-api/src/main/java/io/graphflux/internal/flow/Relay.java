package io.graphflux.internal.flow;

import java.util.function.Function;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** One subscription to one of GraphFlux's operators. */
public abstract class Relay<I, O> implements CoreSubscriber<I>, Subscription {
  protected final CoreSubscriber<? super O> actual;
  protected Subscription upstream = Operators.emptySubscription();
  protected Context context;

  @SuppressWarnings("this-escape") // Nothing fails before the subscription.
  protected Relay(CoreSubscriber<? super O> actual) {
    this.actual = actual;
    context = Signals.listening(actual.currentContext(), this::fail);
  }

  /** {@code source}, with a new relay for each subscriber. */
  public static <I, O> Flux<O> after(
      Flux<I> source, String name, Function<CoreSubscriber<? super O>, Relay<I, O>> relays) {
    return new FluxOperator<I, O>(source) {
      @Override
      public void subscribe(CoreSubscriber<? super O> subscriber) {
        Relay<I, O> relay = relays.apply(subscriber);
        try {
          source.subscribe(relay);
        } catch (Throwable e) {
          relay.fail(e);
        }
      }

      @Override
      public String stepName() {
        return name;
      }
    };
  }

  @Override
  public final Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream = subscription;
    actual.onSubscribe(this);
  }

  /** Ends with {@code thrown}, after the batches that have arrived. */
  protected final void fail(Throwable thrown) {
    upstream.cancel();
    onError(thrown);
  }

  protected final void ask(long count) {
    try {
      upstream.request(count);
    } catch (Throwable e) {
      fail(e);
    }
  }
}
