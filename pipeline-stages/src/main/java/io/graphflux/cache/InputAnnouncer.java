package io.graphflux.cache;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Stage;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.core.publisher.SynchronousSink;
import reactor.util.context.Context;

/**
 * Reports each batch's input nodes on arrival, and holds the batch back until some more have come.
 * The context says how many those downstream hold, so that several caches share one delay.
 */
final class InputAnnouncer {
  private final Queue<SampledBatch> held = new ArrayDeque<>();
  private final int delay;
  private final Context downstream;
  private boolean closed;

  private InputAnnouncer(int delay, Context downstream) {
    this.delay = delay;
    this.downstream = downstream;
  }

  static Stage<SampledBatch, SampledBatch> stage(
      String nodeType, int lead, Consumer<Tensor> announce) {
    Stage<SampledBatch, SampledBatch> report =
        Stage.blocking(
            "lookahead",
            batch -> {
              try (TensorLease lease = new TensorLease()) {
                announce.accept(lease.onHost(batch.inputNodes(nodeType)));
              }
              return batch;
            });
    return upstream ->
        Flux.deferContextual(
            context -> {
              int later = context.<Integer>getOrEmpty(InputAnnouncer.class).orElse(0);
              return Flux.using(
                      () -> new InputAnnouncer(Math.max(0, lead - later), Context.of(context)),
                      line ->
                          Flux.concatDelayError(
                              report.apply(upstream).mapNotNull(line::exchange),
                              Flux.generate(line::release)),
                      InputAnnouncer::close)
                  .contextWrite(Context.of(InputAnnouncer.class, Math.max(lead, later)));
            });
  }

  private synchronized @Nullable SampledBatch exchange(SampledBatch arrived) {
    held.add(arrived);
    if (closed) {
      close();
    }
    return held.size() > delay ? held.remove() : null;
  }

  private void release(SynchronousSink<SampledBatch> sink) {
    SampledBatch next;
    synchronized (this) {
      next = held.poll();
    }
    if (next == null) {
      sink.complete();
    } else {
      sink.next(next);
    }
  }

  private synchronized void close() {
    closed = true;
    for (SampledBatch batch = held.poll(); batch != null; batch = held.poll()) {
      Operators.onDiscard(batch, downstream);
      batch.close();
    }
  }
}
