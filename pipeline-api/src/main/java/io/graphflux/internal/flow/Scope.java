package io.graphflux.internal.flow;

import io.graphflux.internal.memory.Ledger;
import io.graphflux.internal.memory.TensorLease;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/**
 * The batches and the running work of one subscription, found in the Reactor context. Many of
 * Reactor's operators drop a value without telling anyone, so only this knows of every batch.
 */
public final class Scope {
  private static final AtomicInteger ALL_RUNNING = new AtomicInteger();

  /** That of plain subscribers, which never ends. */
  private static final Scope NONE = new Scope();

  private final Ledger ledger = new Ledger();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private int running;
  private boolean ending;

  public static Scope of(ContextView context) {
    return context.<Scope>getOrEmpty(Scope.class).orElse(NONE);
  }

  /** The work that is queued or running, in all pipelines. */
  public static int allRunning() {
    return ALL_RUNNING.get();
  }

  /** Closes {@code lease} at the end, if nobody has by then. */
  public void adopt(TensorLease lease) {
    if (this != NONE) {
      ledger.adopt(lease);
    }
  }

  /** Holds off the end while {@code work} runs. */
  public void run(Runnable work) {
    enter();
    try {
      work.run();
    } finally {
      exit();
    }
  }

  synchronized void enter() {
    ALL_RUNNING.incrementAndGet();
    running++;
  }

  void exit() {
    boolean last;
    synchronized (this) {
      last = --running == 0 && ending;
    }
    if (last) {
      ledger.closeAll();
    }
    ALL_RUNNING.decrementAndGet();
    if (last) {
      ended.complete(null);
    }
  }

  /** Closes every batch once no work is running, and then completes the result. */
  public CompletableFuture<@Nullable Void> end() {
    synchronized (this) {
      enter();
      ending = true;
    }
    exit();
    return ended.copy();
  }
}
