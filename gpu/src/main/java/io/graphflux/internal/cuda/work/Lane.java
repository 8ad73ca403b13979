package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.CudaEvent;
import io.graphflux.internal.cuda.driver.CudaStream;
import io.graphflux.internal.cuda.driver.Driver;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A stream and its unfinished tickets, in order. Their events are reused. */
public final class Lane {
  /**
   * Work waits while more closed leases than this wait for its lane. That bounds how far the host
   * runs ahead of the GPU, and with it the pools.
   */
  private static final int MAX_BACKLOG = 4;

  /** Asking the driver costs as much as a launch, and mostly a waiting thread notices first. */
  private static final int TICKETS_PER_POLL = 32;

  final Releaser releaser = new Releaser();
  private final String name;
  private final Driver driver;
  private final CudaStream stream;
  private final Queue<Ticket> unfinished = new ArrayDeque<>();
  private final Queue<CudaEvent> spareEvents = new ArrayDeque<>();
  private @Nullable Ticket latest;
  private int waiters;
  private volatile @Nullable IllegalStateException failure;

  Lane(Driver driver, String purpose, boolean urgent) {
    this.name = driver.deviceName() + " " + purpose;
    this.driver = driver;
    this.stream = new CudaStream(driver, urgent);
  }

  String name() {
    return name;
  }

  public CudaStream stream() {
    return stream;
  }

  /**
   * Marks the end of what is queued. {@code whenDone} is short, and runs on the thread that
   * notices.
   */
  synchronized Ticket record(Runnable whenDone) {
    if (unfinished.size() % TICKETS_PER_POLL == TICKETS_PER_POLL - 1) {
      poll();
    }
    CudaEvent event = spareEvents.isEmpty() ? new CudaEvent(driver, false) : spareEvents.remove();
    try {
      stream.record(event);
    } catch (IllegalStateException e) {
      spareEvents.add(event);
      throw e;
    }
    latest = new Ticket(this, latest == null ? 0 : latest.number + 1, event, whenDone);
    unfinished.add(latest);
    return latest;
  }

  void awaitRoom() {
    releaser.awaitBacklog(MAX_BACKLOG);
  }

  /** Makes later work in this lane wait for {@code ticket}. */
  void follow(Ticket ticket) {
    if (!ticket.lane.equals(this) && !equals(ticket.follower)) {
      synchronized (ticket.lane) {
        if (!ticket.done) {
          stream.waitFor(ticket.event);
          ticket.follower = this;
        }
      }
    }
  }

  synchronized void poll() {
    while (!unfinished.isEmpty() && hasEnded(unfinished.element())) {
      finishOldest();
    }
  }

  /** Throws if the context has failed, so that no result of work that was cut short is trusted. */
  void requireHealthy() {
    IllegalStateException cause = failure;
    if (cause != null) {
      throw new IllegalStateException(cause.getMessage(), cause);
    }
  }

  void await(Ticket ticket) {
    synchronized (this) {
      if (ticket.done) {
        return;
      }
      waiters++;
    }
    try {
      // If the event is reused meanwhile, this waits for longer, which is still right.
      ticket.event.await();
      synchronized (this) {
        while (!ticket.done) {
          finishOldest();
        }
      }
    } finally {
      synchronized (this) {
        waiters--;
        notifyAll();
      }
    }
  }

  synchronized Optional<Ticket> latest() {
    return Optional.ofNullable(latest);
  }

  /** Waits for the queued work, and for other threads that wait for it. No more may follow. */
  void close() {
    latest().ifPresent(Ticket::awaitEnd);
    synchronized (this) {
      Monitors.awaitUntil(this, () -> waiters == 0);
      spareEvents.forEach(CudaEvent::destroy);
      stream.destroy();
    }
  }

  private boolean hasEnded(Ticket ticket) {
    try {
      return ticket.event.hasPassed();
    } catch (IllegalStateException e) {
      failure = e;
      return true;
    }
  }

  private void finishOldest() {
    Ticket ticket = unfinished.remove();
    spareEvents.add(ticket.event);
    ticket.whenDone.run();
    ticket.done = true;
  }
}
