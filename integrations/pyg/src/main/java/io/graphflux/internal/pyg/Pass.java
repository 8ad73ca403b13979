package io.graphflux.internal.pyg;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Stages;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One epoch of one loader. Its workers start with the first batch that is asked for. */
final class Pass implements AutoCloseable {
  private final Map<Long, Parcel> undelivered = new ConcurrentHashMap<>();
  private final Batches<SampledBatch> batches;
  private @Nullable Iterator<SampledBatch> iterator;

  Pass(Source source, PassOptions options, Map<String, Tensor> columns, SharedPool pool) {
    ItemSet nodes = source.seeds(options, columns);
    BatchExport export = new BatchExport(source.attributes(options), !options.induced());
    Stage<SampledBatch, SampledBatch> share =
        Stage.of(
            "share",
            batch -> {
              Parcel parcel = new Parcel(pool);
              undelivered.put(batch.position().index(), parcel);
              export.write(batch, parcel);
              return batch;
            });
    batches =
        Batches.of(
            options
                .sample(source.graph(), nodes)
                .transform(share)
                .transform(Stages.prefetch(options.prefetch())));
  }

  Parcel next() {
    if (iterator == null) {
      iterator = batches.iterator();
    }
    return Objects.requireNonNull(undelivered.remove(iterator.next().position().index()));
  }

  @Override
  public void close() {
    batches.close(); // Waits for the workers, so none still writes to a region freed below.
    undelivered.values().forEach(Parcel::discard);
  }
}
