package io.graphflux.internal.flow;

import io.graphflux.batch.Batch;
import io.graphflux.pipeline.Activity;
import java.util.function.Consumer;
import java.util.function.Supplier;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;

/** Who is told of the work of the stages upstream. Found in the Reactor context. */
public record Observers(Consumer<Activity> listener) {
  /** {@code downstream} with one more listener. */
  public static Context adding(Context downstream, Consumer<Activity> listener) {
    Observers earlier = downstream.getOrDefault(Observers.class, null);
    return downstream.put(
        Observers.class,
        new Observers(earlier == null ? listener : listener.andThen(earlier.listener)));
  }

  /** Runs one stage on one batch, and reports it to any observers and to Flight Recorder. */
  static <O> O measure(@Nullable Observers observers, String stage, Batch batch, Supplier<O> work) {
    // Loading an event's class starts much of Flight Recorder, which delays the first batch.
    StageEvent event = FlightRecorder.isInitialized() ? StageEvent.begun() : null;
    long start = System.nanoTime();
    long bytesBefore = batch.bytes();
    boolean failed = true;
    try {
      O result = work.get();
      failed = false;
      return result;
    } finally {
      long added = batch.bytes() - bytesBefore;
      if (event != null && event.shouldCommit()) {
        event.describe(stage, batch, added, failed);
        event.commit();
      }
      if (observers != null) {
        observers.listener.accept(
            new Activity(
                stage,
                Thread.currentThread().getName(),
                start,
                System.nanoTime() - start,
                added,
                failed));
      }
    }
  }
}
