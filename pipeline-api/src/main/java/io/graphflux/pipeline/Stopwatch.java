package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import java.util.Optional;
import java.util.function.Consumer;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/**
 * Times one stage on one batch, for Flight Recorder and for any observer downstream. The Reactor
 * context has that one under the key {@code Activity.class}.
 */
final class Stopwatch {
  // Loading an event's class starts much of Flight Recorder, which delays the first batch.
  private final @Nullable StageEvent event =
      FlightRecorder.isInitialized() ? StageEvent.begun() : null;

  private final String lane = Thread.currentThread().getName();
  private final long start = System.nanoTime();
  private final String stage;
  private final Batch batch;
  private final long bytesBefore;
  private final Optional<Consumer<Activity>> observer;

  Stopwatch(String stage, Batch batch, ContextView context) {
    this.stage = stage;
    this.batch = batch;
    bytesBefore = batch.bytes();
    observer = context.getOrEmpty(Activity.class);
  }

  void stop(boolean failed) {
    long nanos = System.nanoTime() - start;
    long added = batch.bytes() - bytesBefore;
    if (event != null && event.shouldCommit()) {
      event.describe(stage, batch, added, failed);
      event.commit();
    }
    observer.ifPresent(told -> told.accept(new Activity(stage, lane, start, nanos, added, failed)));
  }
}
