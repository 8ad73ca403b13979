package io.graphflux.internal.flow;

import io.graphflux.batch.Batch;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** What GraphFlux's operators tell those around them. */
public final class Signals {
  private Signals() {}

  /**
   * {@code downstream} with a discard hook that closes batches, after any hook that it had. It
   * applies to every operator upstream.
   */
  public static Context closingDiscards(Context downstream) {
    return Operators.enableOnDiscard(
        downstream,
        (Object dropped) -> {
          Operators.onDiscard(dropped, downstream);
          if (dropped instanceof Batch batch) {
            batch.close();
          }
        });
  }

  /**
   * Completes {@code actual}, or fails it. Reactor's operators rethrow the JVM's own errors, which
   * on a worker would reach nobody; so ours catch whatever a signal throws, and pass it on.
   */
  public static void end(CoreSubscriber<?> actual, @Nullable Throwable failure) {
    try {
      if (failure == null) {
        actual.onComplete();
      } else {
        actual.onError(failure);
      }
    } catch (Throwable e) {
      if (failure == null) {
        end(actual, e);
      } else {
        Operators.onErrorDropped(e, actual.currentContext());
      }
    }
  }
}
