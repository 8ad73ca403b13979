package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.flow.Relay;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A stage that applies one function to each batch.
 *
 * @param blocks whether it may wait even when its batch is on the CPU
 */
record NamedStage<I extends Batch, O extends Batch>(
    String name, Function<? super I, ? extends Mono<? extends O>> step, boolean blocks)
    implements Stage<I, O> {
  private static final String REMEDY = "return the batch open, and use Flux.filter to drop one";

  static <I extends Batch, O extends Batch> Stage<I, O> immediate(
      String name, Function<? super I, ? extends O> step, boolean blocks) {
    return new NamedStage<I, O>(name, batch -> Mono.just(given(step.apply(batch))), blocks);
  }

  static <T> T given(@Nullable T result) {
    if (result == null || (result instanceof BaseBatch batch && !batch.lease().isOpen())) {
      throw new IllegalStateException("the stage returned null or a closed batch; " + REMEDY);
    }
    return result;
  }

  @Override
  public Flux<O> apply(Flux<I> batches) {
    return Relay.after(batches, name, actual -> new StageOperator<>(this, actual));
  }

  @Override
  public String toString() {
    return name;
  }
}
