package io.graphflux.internal.pyg;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The arguments of a Python loader, for one epoch.
 *
 * @param source the number of the graph
 * @param columns the seeds, their numbers as {@code input_id}, and perhaps a {@code timestamp}
 * @param order the seeds' numbers as a sampler of torch's gave them
 * @param links null if the seeds are nodes
 * @param tables what to gather for a graph from Python
 * @param idType that of {@code n_id} and {@code edge_index}
 * @param fanouts by edge type, for every one, with the seeds' hop first
 * @param split the task's set that the seeds are, if they are one
 * @param features the stored names to fetch, or null for all
 * @param workers threads, or 0 for one per core
 * @param prefetchFactor batches ahead for each worker
 */
record PassOptions(
    int source,
    String inputType,
    Map<String, Tensor> columns,
    @Nullable Tensor order,
    @Nullable LinkOptions links,
    List<MemorySource.Table> tables,
    DataType idType,
    int rank,
    int worldSize,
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

  Items cut(ItemSet all) {
    Items items = Items.of(order == null ? all : inOrder(all, order.toIntArray()));
    items = shuffle ? items.shuffle(seed) : items.seed(seed);
    return (dropLast ? items.dropLast() : items)
        .batches(batchSize)
        .shard(rank, worldSize)
        .evenShards();
  }

  Flux<SampledBatch> sample(Flux<SeedBatch> seeds, Graph graph, Sampler sampler) {
    Flux<SampledBatch> sampled =
        seeds.transform(Stages.sampleNeighbors(graph, fanoutsByType(), sampler));
    return induced ? sampled.transform(Stages.inducedSubgraph(graph, sampler)) : sampled;
  }

  /** What the seeds may see of time, or null for everything. */
  @Nullable Temporal bound(ItemSet seeds, Graph graph) {
    Temporal time =
        timeAttribute != null
            ? Temporal.before(timeAttribute).inclusive(links == null || source != Request.FOLDER)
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

  private static ItemSet inOrder(ItemSet all, int[] rows) {
    String type = all.types().getFirst();
    Map<String, Tensor> some = new HashMap<>(all.columns(type));
    some.replaceAll((_, column) -> FeatureRows.read(Feature.of(column), rows));
    return ItemSet.builder().add(type, some).build().with(all.visibility());
  }

  private Fanouts fanoutsByType() {
    Fanouts all = Fanouts.fromSeeds(fanouts.values().iterator().next());
    for (Map.Entry<String, int[]> entry : fanouts.entrySet()) {
      all = all.with(entry.getKey(), Fanouts.fromSeeds(entry.getValue()));
    }
    return all;
  }

  Sampler sampler(@Nullable Temporal time) {
    Sampler sampler = (labor ? Sampler.labor() : Sampler.uniform()).frontierOnly();
    sampler = replace ? sampler.withReplacement() : sampler;
    sampler = disjoint ? sampler.disjoint() : sampler;
    sampler = weightAttribute == null ? sampler : sampler.weightedBy(weightAttribute);
    // With the bound, a sampler is checked when the loader is made.
    return time == null ? sampler : sampler.temporal(time);
  }
}
