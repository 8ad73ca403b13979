package io.graphflux.stages;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.cpu.Walker;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.kernels.SamplingKernels.WalkBias;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.GraphTables;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.sampling.Walks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Adds a column {@code walks}: for each seed, the nodes it visits. */
final class RandomWalks implements Function<SeedBatch, SeedBatch> {
  private static final double LARGEST_WEIGHT = 1 << 30;

  private final CscGraph graph;
  private final WalkBias bias;
  private final String startType;
  private final List<String> steps = new ArrayList<>();

  RandomWalks(CscGraph graph, Walks options) {
    this.graph = graph;
    double scale = LARGEST_WEIGHT * Math.min(1, Math.min(options.p(), options.q()));
    bias = new WalkBias((int) (scale / options.p()), (int) scale, (int) (scale / options.q()));
    List<String> path =
        options.path().isEmpty()
            ? List.of(Checks.only("edge type", graph.edgeTypes()).name())
            : options.path();
    if (!bias.isUniform() && Set.copyOf(path).size() > 1) {
      throw Checks.refuse("randomWalks: node2vec follows one edge type, not %s; name one", path);
    }
    startType = EdgeType.of(path.getFirst()).source();
    String at = startType;
    for (int step = 0; step < options.steps(); step++) {
      EdgeType type = EdgeType.of(path.get(step % path.size()));
      if (!type.source().equals(at)) {
        throw Checks.refuse(
            "randomWalks: step %d is at a \"%s\" node, which \"%s\" does not leave from; give a path that connects",
            step, at, type);
      }
      long _ = graph.edgeCount(type.name());
      steps.add(type.name());
      at = type.destination();
    }
  }

  @Override
  public SeedBatch apply(SeedBatch batch) {
    WholeGraphs.requireNone(batch);
    CscGraph version = graph.snapshot(batch.lease());
    Sight sight = Sight.of(batch, version, null);
    sight.requireNoTimes("walks");
    for (HostSeeds seeds : HostSeeds.of(batch, version)) {
      if (seeds.areLinks() || !seeds.itemType().equals(startType)) {
        throw Checks.refuse(
            "walks start at nodes%s, and the seeds%s are not those; give only such seeds",
            Checks.ofType(startType), Checks.ofType(seeds.itemType()));
      }
    }
    long key = batch.position().randomSeed("walks");
    CscGraph seen = sight.graph(version);
    TensorLease lease = BaseBatch.of(batch).lease();
    Tensor starts = batch.seeds(startType);
    if (seen.isFromStore()) {
      return batch.withColumn(
          startType, "walks", onStore(seen.host(), lease.onHost(starts), key, lease));
    }
    Backend.of(batch.device()).requireReadable("the graph", graph.device());
    List<Adjacency> edges = steps.stream().map(type -> GraphTables.outEdges(seen, type)).toList();
    Tensor walks = SamplingKernels.on(batch.device()).walks(edges, starts, bias, key, lease);
    return batch.withColumn(startType, "walks", walks);
  }

  /** One request a step, for the nodes that the walks are at and, for node2vec, came from. */
  private Tensor onStore(CscGraph seen, Tensor starts, long key, TensorLease lease) {
    Walker.Steps walkers =
        (step, walks) -> {
          int[] nodes =
              IntStream.rangeClosed(bias.isUniform() ? step : Math.max(0, step - 1), step)
                  .flatMap(
                      at ->
                          LongStream.range(0, walks.rows())
                              .mapToInt(walk -> (int) walks.getLong(walk, at)))
                  .filter(node -> node >= 0)
                  .toArray();
          return Optional.ofNullable(seen.stored())
              .flatMap(stored -> stored.outEdges(steps.get(step), nodes, Excerpt.Memory.COLLECTED))
              .map(some -> new Walker(new Rows(some.edges()), some::rowOf, bias))
              .orElseGet(
                  () -> new Walker(GraphTables.outEdges(seen.loaded(), steps.get(step)), bias));
        };
    return Walker.walk(starts, steps.size(), key, lease, walkers);
  }
}
