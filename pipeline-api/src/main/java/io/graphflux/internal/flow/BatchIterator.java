package io.graphflux.internal.flow;

import io.graphflux.batch.Batch;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/** Asks for one batch at a time, and hands it to the thread of a for-loop. */
public final class BatchIterator<B extends Batch> implements CoreSubscriber<B>, Iterator<B> {
  private final Scope scope = new Scope();
  private final Context context = Signals.listening(Context.of(Scope.class, scope), this::onError);
  private @Nullable Subscription upstream;
  private @Nullable B current;
  private @Nullable B ready;
  private @Nullable Throwable error;
  private boolean requested;
  private boolean ended;

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    boolean closed;
    synchronized (this) {
      upstream = subscription;
      closed = ended;
      notifyAll();
    }
    if (closed) {
      subscription.cancel();
    }
  }

  @Override
  public void onNext(B batch) {
    synchronized (this) {
      if (!ended) {
        ready = batch;
        notifyAll();
        return;
      }
    }
    batch.close();
  }

  @Override
  public synchronized void onError(Throwable failure) {
    if (!ended) {
      error = failure;
    }
    onComplete();
  }

  @Override
  public synchronized void onComplete() {
    ended = true;
    notifyAll();
  }

  @Override
  public boolean hasNext() {
    if (Schedulers.isInNonBlockingThread()) {
      throw new IllegalStateException(
          "a loop over Batches waits, which the thread "
              + Thread.currentThread().getName()
              + " must not; use Batches.consume, or Schedulers.boundedElastic()");
    }
    Subscription source;
    synchronized (this) {
      awaitUntil(() -> upstream != null);
      source = requested || ended ? null : upstream;
      requested = true;
    }
    if (source != null) {
      source.request(1);
    }
    synchronized (this) {
      awaitUntil(() -> ready != null);
      if (ready == null && error != null) {
        throw Exceptions.propagate(error);
      }
      return ready != null;
    }
  }

  @Override
  public B next() {
    B previous;
    B batch;
    boolean _ = hasNext();
    synchronized (this) {
      batch = ready;
      if (batch == null) {
        throw new NoSuchElementException("the pipeline has no more batches");
      }
      previous = current;
      current = batch;
      ready = null;
      requested = false;
    }
    if (previous != null) {
      previous.close();
    }
    return batch;
  }

  /** Cancels, frees what is held, and waits for the workers. */
  public void close() {
    Subscription source;
    List<B> held;
    synchronized (this) {
      onComplete();
      source = upstream;
      held = Stream.<@Nullable B>of(current, ready).filter(Objects::nonNull).toList();
      current = null;
      ready = null;
    }
    if (source != null) {
      source.cancel();
    }
    held.forEach(Batch::close);
    CompletableFuture<?> end = scope.end();
    if (!Schedulers.isInNonBlockingThread()) {
      try {
        end.get();
      } catch (InterruptedException | ExecutionException _) {
        Thread.currentThread().interrupt(); // It never fails.
      }
    }
  }

  private synchronized void awaitUntil(BooleanSupplier condition) {
    try {
      while (!ended && !condition.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("interrupted while waiting for a batch");
    }
  }
}
