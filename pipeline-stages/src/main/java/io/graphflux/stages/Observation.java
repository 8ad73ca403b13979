package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.pipeline.Activity;
import io.graphflux.pipeline.Stage;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.ContextView;

/**
 * The {@code observe} stage: it lends a listener to the stages upstream, and times the subscriber.
 */
record Observation<B extends Batch>(Consumer<Activity> listener) implements Stage<B, B> {
  @Override
  public Flux<B> apply(Flux<B> batches) {
    return Flux.defer(
        () -> {
          Clock clock = new Clock(listener);
          return batches
              .contextWrite(context -> context.put(Activity.class, with(context)))
              .doOnRequest(clock::requested)
              .doOnNext(_ -> clock.delivered())
              .doOnCancel(clock::cancelled);
        });
  }

  private Consumer<Activity> with(ContextView downstream) {
    return downstream
        .<Consumer<Activity>>getOrEmpty(Activity.class)
        .map(listener::andThen)
        .orElse(listener);
  }

  /** The subscriber is waiting whenever it has unmet demand, and consuming otherwise. */
  private static final class Clock {
    private final Consumer<Activity> listener;
    private String lane = "";
    private long demand;
    private long since;
    private boolean consuming;

    Clock(Consumer<Activity> listener) {
      this.listener = listener;
    }

    synchronized void requested(long count) {
      if (demand == 0) {
        lane = Thread.currentThread().getName();
        cancelled();
        since = System.nanoTime();
      }
      demand = Operators.addCap(demand, count);
    }

    synchronized void delivered() {
      end(Activity.WAITING);
      consuming = --demand == 0;
    }

    synchronized void cancelled() {
      if (consuming) {
        consuming = false;
        end(Activity.CONSUMING);
      }
    }

    private void end(String name) {
      long start = since;
      since = System.nanoTime();
      listener.accept(new Activity(name, lane, start, since - start, 0, false));
    }
  }
}
