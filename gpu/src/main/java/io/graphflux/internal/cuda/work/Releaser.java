package io.graphflux.internal.cuda.work;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import reactor.core.scheduler.Schedulers;

/**
 * Frees the memory of closed leases once the work on it has ended, on a thread that exists only
 * while there is some. Each lane has its own, so that a busy model holds up nothing else.
 */
final class Releaser {
  private static final Releaser OF_NO_LANE = new Releaser();
  private static final Set<Releaser> BUSY = ConcurrentHashMap.newKeySet();

  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          500,
          TimeUnit.MILLISECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("graphflux-gpu-release").factory());
  private long submitted;
  private long released;

  /** {@code tickets} are in the order in which they were queued. */
  static void releaseAfter(List<Ticket> tickets, Runnable release) {
    Ticket last = tickets.reversed().stream().filter(Releaser::isPending).findFirst().orElse(null);
    if (last != null) {
      last.lane.releaser.submit(tickets, release);
    } else if (Schedulers.isInNonBlockingThread()) {
      // Freeing a table waits for the whole device, so a Reactor thread never does even that.
      OF_NO_LANE.submit(tickets, release);
    } else {
      release.run();
    }
  }

  /** Waits until none of the leases closed so far holds memory. */
  static void awaitAll() {
    BUSY.forEach(releaser -> releaser.awaitBacklog(0));
  }

  /** Waits until at most {@code left} of the leases closed so far still hold memory. */
  synchronized void awaitBacklog(int left) {
    long target = submitted - left;
    Monitors.awaitUntil(this, () -> released >= target);
  }

  private synchronized void submit(List<Ticket> tickets, Runnable release) {
    submitted++;
    BUSY.add(this);
    thread.execute(() -> run(tickets, release));
  }

  private void run(List<Ticket> tickets, Runnable release) {
    try {
      tickets.reversed().forEach(Ticket::awaitEnd);
      release.run();
    } finally {
      synchronized (this) {
        if (++released == submitted) {
          BUSY.remove(this);
        }
        notifyAll();
      }
    }
  }

  private static boolean isPending(Ticket ticket) {
    if (!ticket.done) {
      ticket.lane.poll();
    }
    return !ticket.done;
  }
}
