package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import io.graphflux.internal.flow.BatchIterator;
import io.graphflux.internal.flow.Relay;
import java.util.Iterator;
import java.util.function.Consumer;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Runs a pipeline to its end and leaves nothing open: from a for-loop, or {@link #scoped}.
 *
 * <pre>{@code
 * try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
 *   for (MiniBatch batch : batches) model.step(batch);
 * }
 * }</pre>
 *
 * Each batch is closed when the loop takes the next. Closing, after a {@code break} or an exception
 * too, cancels the pipeline, waits for its workers and frees every batch. The loop is for one
 * thread, which may block.
 */
public final class Batches<B extends Batch> implements Iterable<B>, AutoCloseable {
  private final Flux<B> pipeline;
  private final BatchIterator<B> iterator = new BatchIterator<>();
  private boolean started;

  private Batches(Flux<B> pipeline) {
    this.pipeline = pipeline;
  }

  /** Nothing runs until the loop starts. */
  public static <B extends Batch> Batches<B> of(Flux<B> pipeline) {
    return new Batches<>(pipeline);
  }

  /**
   * The end of a pipeline for any subscriber, {@code StepVerifier} included. A batch is closed when
   * the subscriber returns from it. When the pipeline ends, however that comes about, so is every
   * batch that an operator dropped or kept. Put all operators that hold on to batches inside.
   */
  public static <T> Flux<T> scoped(Publisher<T> pipeline) {
    return Relay.<T, T>after(Flux.from(pipeline), "scoped", ScopeOperator::new);
  }

  /** Gives each batch to {@code step}, {@link #scoped} and in order, once subscribed to. */
  public static <T> Mono<Void> consume(Publisher<T> pipeline, Consumer<? super T> step) {
    return scoped(pipeline).doOnNext(step).then();
  }

  /** Starts the pipeline. It can be called once. */
  @Override
  public Iterator<B> iterator() {
    if (started) {
      throw new IllegalStateException(
          "these Batches were already iterated; call Batches.of again for another pass");
    }
    started = true;
    pipeline.subscribe(iterator);
    return iterator;
  }

  @Override
  public void close() {
    iterator.close();
  }
}
