package io.graphflux.internal.pyg;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.graph.EdgeType;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One epoch of one loader. Its workers start with the first batch that is asked for. */
final class Pass implements AutoCloseable {
  final long batchCount;
  private final SharedPool pool;
  private final Map<Long, Parcel> undelivered = new ConcurrentHashMap<>();
  private final Batches<SampledBatch> batches;
  private @Nullable Iterator<SampledBatch> iterator;

  Pass(Source source, PassOptions options, SharedPool pool) {
    this.pool = pool;
    ItemSet items = source.items(options);
    Items cut = options.cut(items);
    batchCount = cut.batchCount();
    Sampler sampler = options.sampler(items.visibility().time());
    Flux<SeedBatch> seeds = cut.epoch(options.epoch());
    LinkOptions links = options.links();
    if (links != null) {
      EdgeType type = EdgeType.of(options.inputType());
      seeds =
          source
              .prepare(seeds, items, options)
              .transform(ends(type, links, sampler.reach().disjoint()));
    }
    BatchExport export = new BatchExport(source.attributes(options), options);
    Stage<SampledBatch, SampledBatch> share =
        Stage.of(
            "share",
            batch -> {
              export.write(batch, parcelOf(batch));
              return batch;
            });
    batches =
        Batches.of(
            options
                .sample(seeds, source.graph(), sampler)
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

  private Stage<SeedBatch, SeedBatch> ends(EdgeType type, LinkOptions links, boolean apart) {
    return Stage.of(
        "ends",
        batch ->
            Links.of(batch)
                .withNegatives(links, new SplittableRandom(batch.position().randomSeed("ends")))
                .asNodes(batch, type, links.triplet(), apart, parcelOf(batch)));
  }

  private Parcel parcelOf(Batch batch) {
    return undelivered.computeIfAbsent(batch.position().index(), _ -> new Parcel(pool));
  }
}
