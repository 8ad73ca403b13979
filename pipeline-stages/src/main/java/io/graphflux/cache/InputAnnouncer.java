package io.graphflux.cache;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.util.Iterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Runs a second subscription to a pipeline some batches ahead, and reports its input nodes. */
final class InputAnnouncer implements AutoCloseable {
  private final Batches<SampledBatch> batches;
  private final Iterator<SampledBatch> ahead;
  private final Consumer<SampledBatch> report;
  private int owed;
  private boolean ended;

  private InputAnnouncer(Flux<SampledBatch> upstream, int lead, Consumer<SampledBatch> report) {
    this.batches = Batches.of(upstream);
    this.ahead = batches.iterator();
    this.report = report;
    this.owed = lead;
  }

  static Stage<SampledBatch, SampledBatch> stage(
      String nodeType, int lead, Consumer<Tensor> announce) {
    Consumer<SampledBatch> report =
        batch -> {
          try (TensorLease lease = new TensorLease()) {
            announce.accept(lease.onHost(batch.inputNodes(nodeType)));
          }
        };
    return upstream ->
        Flux.using(
            () -> new InputAnnouncer(upstream, lead, report),
            scout ->
                upstream.transform(
                    Stage.<SampledBatch, SampledBatch>blocking("lookahead", scout::advance)));
  }

  private synchronized SampledBatch advance(SampledBatch passing) {
    for (owed++; owed > 0 && !ended; owed--) {
      SampledBatch next = nextOrNull();
      if (next == null) {
        close();
      } else {
        report.accept(next);
      }
    }
    return passing;
  }

  private @Nullable SampledBatch nextOrNull() {
    try {
      return ahead.hasNext() ? ahead.next() : null;
    } catch (RuntimeException _) {
      // The pipeline itself meets the same failure, after the batches that come before it.
      return null;
    }
  }

  @Override
  public synchronized void close() {
    ended = true;
    batches.close();
  }
}
