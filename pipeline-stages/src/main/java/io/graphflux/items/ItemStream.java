package io.graphflux.items;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.pipeline.StageException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SynchronousSink;

/**
 * Cuts a {@code Flux}, which may be hot or endless, into batches. It starts at {@link
 * Items#ofNodes}, {@link Items#ofLinks} or {@link Items#of(Flux, Function)}. Immutable: each
 * setting returns a new stream.
 */
public final class ItemStream<T> {
  /** The length of a stream is not known, so this keeps the steps of its epochs apart. */
  private static final long BATCHES_PER_EPOCH = 1L << 32;

  /** Reactor asks for four times a timed buffer's size, as an int. */
  private static final int MOST_BUFFERED = Integer.MAX_VALUE / 4;

  private final Flux<T> values;
  private final Function<? super List<T>, ItemSet> toItems;
  private final int size;
  private final @Nullable Duration wait;
  private final long seed;

  ItemStream(
      Flux<T> values,
      Function<? super List<T>, ItemSet> toItems,
      int size,
      @Nullable Duration wait,
      long seed) {
    this.values = values;
    this.toItems = toItems;
    this.size = Checks.atLeast("Items", "the batch size", size, 1);
    this.wait = wait;
    this.seed = seed;
  }

  /** Sets the values per batch, which waits until it is full or the stream ends. */
  public ItemStream<T> batches(int size) {
    return new ItemStream<>(values, toItems, size, null, seed);
  }

  /** A batch also leaves once its first value has waited this long, if one is asked for. */
  public ItemStream<T> batches(int size, Duration wait) {
    if (!wait.isPositive()) {
      throw Checks.refuse("Items: the wait is %s; use a positive one, or batches of 1", wait);
    }
    return new ItemStream<>(values, toItems, size, wait, seed);
  }

  /** Sets the seed of every later stage's draws. */
  public ItemStream<T> seed(long seed) {
    return new ItemStream<>(values, toItems, size, wait, seed);
  }

  /** The batches, numbered from 0. Each subscriber subscribes to the values once. */
  public Flux<SeedBatch> epoch(int epoch) {
    Checks.atLeast("Items", "the epoch", epoch, 0);
    return Flux.defer(this::groups)
        .index()
        .handle(
            (group, sink) ->
                emit(
                    group.getT2(),
                    new BatchPosition(seed, epoch, group.getT1(), BATCHES_PER_EPOCH, 0),
                    sink));
  }

  /** Reactor's buffers drop what they hold on an error, so the error waits until they are empty. */
  private Flux<List<T>> groups() {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Flux<T> untilFailure = values.doOnError(failure::set).onErrorComplete();
    Flux<List<T>> groups =
        wait == null
            ? untilFailure.buffer(size)
            : untilFailure.bufferTimeout(
                Math.min(size, MOST_BUFFERED), wait, /* fairBackpressure= */ true);
    return groups.concatWith(Mono.fromSupplier(failure::get).flatMap(Mono::error));
  }

  private void emit(List<T> group, BatchPosition position, SynchronousSink<SeedBatch> sink) {
    ItemSet items;
    try {
      items = toItems.apply(group);
    } catch (RuntimeException e) {
      throw new StageException("items", position, e);
    }
    ItemSource.emit(items, position, LongStream.range(0, items.size()), sink);
  }
}
