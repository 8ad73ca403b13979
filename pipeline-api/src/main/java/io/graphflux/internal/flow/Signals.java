package io.graphflux.internal.flow;

import io.graphflux.batch.Batch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** What GraphFlux's operators tell those around them. */
public final class Signals {
  private record Listener(Consumer<Throwable> onThrown) {}

  private Signals() {}

  /**
   * The context for the operators upstream. Its discard hook closes batches, after any hook that
   * {@code downstream} had, and {@code onThrown} is told of what those operators throw.
   */
  static Context listening(Context downstream, Consumer<Throwable> onThrown) {
    return Operators.enableOnDiscard(
        downstream.put(Listener.class, new Listener(onThrown)),
        (Object dropped) -> {
          Operators.onDiscard(dropped, downstream);
          if (dropped instanceof Batch batch) {
            batch.close();
          }
        });
  }

  /**
   * Passes on what a signal to {@code actual} threw. Reactor's operators rethrow the JVM's own
   * errors, which on a worker would reach nobody. Those with a queue are then stuck, so the error
   * goes around them where it can.
   */
  public static void thrown(CoreSubscriber<?> actual, Throwable thrown) {
    actual
        .currentContext()
        .<Listener>getOrEmpty(Listener.class)
        .ifPresentOrElse(next -> next.onThrown().accept(thrown), () -> end(actual, thrown));
  }

  /** Completes {@code actual}, or fails it. */
  public static void end(CoreSubscriber<?> actual, @Nullable Throwable failure) {
    try {
      if (failure == null) {
        actual.onComplete();
      } else {
        actual.onError(failure);
      }
    } catch (Throwable e) {
      if (failure == null) {
        thrown(actual, e);
      } else {
        Operators.onErrorDropped(e, actual.currentContext());
      }
    }
  }
}
