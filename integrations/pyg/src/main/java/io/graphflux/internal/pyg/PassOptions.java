package io.graphflux.internal.pyg;

import io.graphflux.batch.SampledBatch;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The arguments of a Python loader, for one epoch.
 *
 * @param fanouts by edge type, for every one, with the seeds' hop first
 * @param split the task's set that the seeds are, if they are one
 * @param features the stored names to fetch, or null for all
 * @param workers threads, or 0 for one per core
 * @param prefetchFactor batches ahead for each worker
 */
record PassOptions(
    String inputType,
    @Nullable String split,
    boolean ignoreTimes,
    @Nullable Boolean equalTimes,
    Map<String, int[]> fanouts,
    int batchSize,
    boolean shuffle,
    boolean dropLast,
    long seed,
    int epoch,
    boolean replace,
    boolean induced,
    boolean disjoint,
    boolean labor,
    @Nullable String timeAttribute,
    boolean mostRecent,
    @Nullable String weightAttribute,
    @Nullable List<String> features,
    boolean floatFeatures,
    int workers,
    int prefetchFactor) {

  Flux<SampledBatch> sample(Graph graph, ItemSet nodes) {
    Items items = Items.of(nodes).batches(batchSize);
    items = shuffle ? items.shuffle(seed) : items.seed(seed);
    Sampler sampler = sampler(nodes.visibility().time());
    Flux<SampledBatch> sampled =
        (dropLast ? items.dropLast() : items)
            .epoch(epoch)
            .transform(Stages.sampleNeighbors(graph, fanoutsByType(), sampler));
    return induced ? sampled.transform(Stages.inducedSubgraph(graph, sampler)) : sampled;
  }

  /** What the seeds may see of time, or null for everything. */
  @Nullable Temporal bound(ItemSet seeds, Graph graph) {
    Temporal time =
        timeAttribute != null
            ? Temporal.before(timeAttribute).inclusive()
            : ignoreTimes ? null : new ItemsOnGraph(seeds, graph).timeBound();
    if (time == null) {
      if (equalTimes != null) {
        throw Checks.refuse(
            "equal_times is set, but the seeds obey no times; leave it out, or pass time_attr");
      }
      return null;
    }
    time = equalTimes == null ? time : time.inclusive(equalTimes);
    return mostRecent ? time.mostRecent() : time;
  }

  Prefetch prefetch() {
    int threads = workers == 0 ? Runtime.getRuntime().availableProcessors() : workers;
    return Prefetch.of(threads * prefetchFactor).workers(threads);
  }

  private Fanouts fanoutsByType() {
    Fanouts all = Fanouts.fromSeeds(fanouts.values().iterator().next());
    for (Map.Entry<String, int[]> entry : fanouts.entrySet()) {
      all = all.with(entry.getKey(), Fanouts.fromSeeds(entry.getValue()));
    }
    return all;
  }

  private Sampler sampler(@Nullable Temporal time) {
    Sampler sampler = (labor ? Sampler.labor() : Sampler.uniform()).frontierOnly();
    sampler = replace ? sampler.withReplacement() : sampler;
    sampler = disjoint ? sampler.disjoint() : sampler;
    sampler = weightAttribute == null ? sampler : sampler.weightedBy(weightAttribute);
    // With the bound, a sampler is checked when the loader is made.
    return time == null ? sampler : sampler.temporal(time);
  }
}
