package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.PickedLayer;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Turns seeds that are whole graphs into one block, in which each is a subgraph of its own. */
final class WholeGraphs implements Function<SeedBatch, SampledBatch> {
  private final Graph graph;
  private final String type;
  private final SightedSampler sampler;

  WholeGraphs(Graph graph) {
    if (graph.nodeTypes().size() != 1) {
      throw Checks.refuse("wholeGraphs: the node types are %s; use one", graph.nodeTypes());
    }
    this.graph = graph;
    type = graph.nodeTypes().getFirst();
    sampler =
        new SightedSampler(
            "wholeGraphs", graph, Fanouts.fromSeeds(Fanouts.ALL), Sampler.uniform().disjoint());
  }

  /** Refuses seeds that would be taken for nodes, but are the numbers of graphs. */
  static void requireNone(Batch batch) {
    if (BaseBatch.of(batch).core().items().values().stream().anyMatch(Seeded::areGraphs)) {
      throw Checks.refuse(
          "the seeds are whole graphs, as their column \"nodes\" says, and no nodes; use Stages.wholeGraphs");
    }
  }

  @Override
  public SampledBatch apply(SeedBatch batch) {
    Map<String, Tensor> columns = BaseBatch.of(batch).core().columns(type);
    if (batch.itemTypes().size() != 1 || !Seeded.areGraphs(columns)) {
      throw Checks.refuse(
          "the seeds are no graphs; give them a column \"nodes\" with each one's first node and the one after its last");
    }
    Sight.of(batch, graph, null).requireNoTimes("whole graphs");
    Uploads uploads = Uploads.into(batch);
    long[] ranges = uploads.lease().onHost(batch.column("nodes")).toLongArray();
    Nodes nodes = nodesIn(ranges, graph.snapshot(batch.lease()).nodeCount(), uploads);
    // Sampling starts with no seeds, since these are no nodes, and goes on from the graphs' nodes.
    SeedBatch none = batch.withItems(type, Map.of("seeds", batch.seeds().slice(0, 0)));
    Sampled empty = (Sampled) sampler.sample(none, LayerSampler::sampleAll);
    Sampled all = new Sampled(empty.core(), empty.layers().withNodes(type, nodes));
    PickedLayer edges = sampler.sample(all, (layers, from) -> layers.sample(from, 0));
    Sampled within = (Sampled) Compaction.induce(edges);
    if (within.blocks().getFirst().allEdges().stream()
        .anyMatch(kept -> kept.count() != edges.sources(kept.type().name()).rows())) {
      throw Checks.refuse(
          "an edge leads from one graph into another; correct the column \"nodes\"");
    }
    Tensor rows = uploads.ints(IntStream.range(0, batch.seedCount()).toArray(), 1);
    return new Sampled(
        within.core().withItems(type, columns), within.layers().withSeedRows(Map.of(type, rows)));
  }

  private static Nodes nodesIn(long[] ranges, long count, Uploads uploads) {
    IntStream.Builder ids = IntStream.builder();
    IntStream.Builder graphs = IntStream.builder();
    for (int i = 0; i < ranges.length; i += 2) {
      if (ranges[i] < 0 || ranges[i] > ranges[i + 1] || ranges[i + 1] > count) {
        throw Checks.refuse(
            "a graph's \"nodes\" are [%d, %d]; give its first node and the one after its last, in %s",
            ranges[i], ranges[i + 1], Checks.range(count + 1));
      }
      for (int node = (int) ranges[i]; node < ranges[i + 1]; node++) {
        ids.add(node);
        graphs.add(i / 2);
      }
    }
    return new Nodes(
        uploads.ints(ids.build().toArray(), 1), uploads.ints(graphs.build().toArray(), 1));
  }
}
