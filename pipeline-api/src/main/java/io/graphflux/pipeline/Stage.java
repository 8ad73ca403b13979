package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.Backend;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One step of a pipeline, applied with {@link Flux#transform}. A stage holds no state between
 * subscriptions, and frees every batch that it does not pass on.
 */
@FunctionalInterface
public interface Stage<I extends Batch, O extends Batch> extends Function<Flux<I>, Flux<O>> {
  /**
   * A stage of your own, with the ordering, cleanup and error naming of a built-in one.
   *
   * <p>{@code step} gets a batch and returns it, or one made from it. It must not close the batch:
   * that is done for it if it throws. Ahead of a prefetch it runs on several threads at once, each
   * with a different batch; otherwise it runs on the thread that asks for the batch.
   */
  static <I extends Batch, O extends Batch> Stage<I, O> of(
      String name, Function<? super I, ? extends O> step) {
    return NamedStage.immediate(name, step, false);
  }

  /**
   * Like {@link #of}, for a {@code step} that waits for a disk, a server or a lock. It leaves a
   * thread that must not block, such as one of {@code Schedulers.parallel()}, for one that may. A
   * prefetch gives it a thread for each batch, however few the cores.
   */
  static <I extends Batch, O extends Batch> Stage<I, O> blocking(
      String name, Function<? super I, ? extends O> step) {
    return NamedStage.immediate(name, step, true);
  }

  /**
   * Like {@link #of}, for a {@code step} that answers later. A prefetch lets as many run at once as
   * it has room for batches, with no thread for each. An empty {@code Mono} drops the batch.
   */
  static <I extends Batch, O extends Batch> Stage<I, O> async(
      String name, Function<? super I, ? extends Mono<? extends O>> step) {
    return new NamedStage<>(name, step, false);
  }

  /** Moves the batch to {@code device}, where the stages after it then run. It fits anywhere. */
  @SuppressWarnings("unchecked") // A copy is a batch of the same kind.
  static <B extends Batch> Stage<B, B> copyTo(Device device) {
    return NamedStage.immediate(
        "copyTo", batch -> (B) BaseBatch.of(batch).copyTo(device), Backend.of(device).waits());
  }

  /** This stage followed by {@code next}. It takes this stage's batches, or any kind of them. */
  default <J extends I, R extends Batch> Stage<J, R> then(Stage<O, R> next) {
    return batches -> next.apply(apply(Flux.from(batches)));
  }
}
