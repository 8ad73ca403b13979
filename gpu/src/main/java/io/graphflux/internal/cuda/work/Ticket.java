package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.CudaEvent;
import org.jspecify.annotations.Nullable;

/** The end of one piece of work in a lane. */
final class Ticket {
  final Lane lane;
  final long number;
  final CudaEvent event;
  final Runnable whenDone;

  /** Once set, the event may stand for later work in the same lane. */
  volatile boolean done;

  /** The lane that last waited for it, and need not again. */
  volatile @Nullable Lane follower;

  Ticket(Lane lane, long number, CudaEvent event, Runnable whenDone) {
    this.lane = lane;
    this.number = number;
    this.event = event;
    this.whenDone = whenDone;
  }

  void await() {
    if (!done) {
      lane.await(this);
    }
    lane.requireHealthy();
  }

  /** For freeing memory: a context that has failed runs nothing any more. */
  void awaitEnd() {
    try {
      await();
    } catch (IllegalStateException _) {
      lane.poll();
    }
  }
}
