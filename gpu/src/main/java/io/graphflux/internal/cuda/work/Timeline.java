package io.graphflux.internal.cuda.work;

import io.graphflux.internal.cuda.driver.CudaEvent;
import io.graphflux.internal.cuda.driver.CudaStream;
import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.pipeline.Activity;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Times work on the GPU for an observer. The GPU has a clock of its own, so an event whose time the
 * host knows is the origin; it is renewed because the driver gives intervals as floats.
 */
final class Timeline {
  private static final long ORIGIN_LIFE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private record Origin(CudaEvent event, long nanos) {}

  /** A stretch of work in one lane. */
  final class Stretch {
    private final String action;
    private final Lane lane;
    private final Origin origin = origin();
    private final CudaEvent start = new CudaEvent(driver, true);
    private final CudaEvent end = new CudaEvent(driver, true);

    Stretch(String action, Lane lane) {
      this.action = action;
      this.lane = lane;
      lane.stream().record(start);
    }

    /** Marks its end, and returns what to run once that has passed. */
    Runnable end() {
      lane.stream().record(end);
      return () -> ended.add(this);
    }
  }

  private final Driver driver;
  private final Consumer<Activity> observer;
  private final CudaStream idle;
  private final Deque<Origin> origins = new ArrayDeque<>();
  private final Queue<Stretch> ended = new ConcurrentLinkedQueue<>();

  Timeline(Driver driver, Consumer<Activity> observer) {
    this.driver = driver;
    this.observer = observer;
    this.idle = new CudaStream(driver, true);
  }

  /** Reports what has ended. The caller holds no lane's lock, since the observer may ask for it. */
  void deliver() {
    for (Stretch stretch = ended.poll(); stretch != null; stretch = ended.poll()) {
      OptionalLong start = stretch.start.nanosSince(stretch.origin.event);
      OptionalLong length = stretch.end.nanosSince(stretch.start);
      stretch.start.destroy();
      stretch.end.destroy();
      if (start.isPresent() && length.isPresent()) {
        observer.accept(
            new Activity(
                stretch.action,
                stretch.lane.name(),
                stretch.origin.nanos + start.getAsLong(),
                length.getAsLong(),
                0,
                false));
      }
    }
  }

  /** Called when no work is left. */
  synchronized void close() {
    origins.forEach(origin -> origin.event.destroy());
    idle.destroy();
  }

  private synchronized Origin origin() {
    if (origins.isEmpty() || System.nanoTime() - origins.getLast().nanos > ORIGIN_LIFE_NANOS) {
      CudaEvent event = new CudaEvent(driver, true);
      idle.record(event);
      event.await();
      origins.add(new Origin(event, System.nanoTime()));
    }
    return origins.getLast();
  }
}
