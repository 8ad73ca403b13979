package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.cpu.NegativeSampler;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.EdgeLookup;
import io.graphflux.internal.visibility.FairNegatives;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.SeedTimes;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.sampling.Negatives;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Appends negative links to a batch's positive ones. */
record NegativeSampling(CscGraph graph, Negatives negatives)
    implements Function<SeedBatch, SeedBatch> {
  static final String STAGE = "sampleNegatives";

  /**
   * The negatives of one type.
   *
   * @param positives the rows of the links that stay
   * @param owners for each negative, the place of its link among {@code positives}
   */
  private record Draws(int[] positives, int[] owners, Tensor pairs) {}

  @Override
  public SeedBatch apply(SeedBatch batch) {
    CscGraph version = graph.snapshot(batch.lease());
    Sight sight = Sight.of(batch, version, null);
    BatchCore core = BaseBatch.of(batch).core();
    for (HostSeeds links : HostSeeds.links(HostSeeds.of(batch, version))) {
      String type = links.itemType();
      // Labelled links, as in validation and test sets, bring their own negatives.
      if (!batch.columnNames(type).contains("labels")) {
        // Degrees, and the times at which nodes appear, follow from all edges.
        CscGraph view = sight.graph(version);
        CscGraph seen = negatives.byDegree() || sight.time() != null ? view.loaded() : view;
        if (negatives.byDegree() && seen.edgeCount(type) == 0 && links.count() > 0) {
          throw Checks.refuse(
              "the graph has no edges%s, so no node has a degree; use Negatives.uniform",
              Checks.ofType(type));
        }
        int _ = Picks.checkedCount(links.count() * (negatives.perPositive() + 1L) * 2);
        long key = Hash.of(batch.position().randomSeed("negatives"), type);
        Draws draws =
            FairNegatives.areNeeded(sight, negatives)
                ? drawOnHost(batch, links, sight, seen.host(), key)
                : draw(batch, links, seen, key);
        core =
            core.withItems(type, extended(core.columns(type), draws, Uploads.into(batch)))
                .with(core.trail().then(STAGE + "(" + negatives + ")", sight));
      }
    }
    return new Seeded(core);
  }

  private static Map<String, Tensor> extended(
      Map<String, Tensor> given, Draws draws, Uploads uploads) {
    int positives = draws.positives().length;
    long[] places = new long[positives + draws.owners().length];
    int[] rows = new int[places.length];
    float[] labels = new float[places.length];
    for (int row = 0; row < places.length; row++) {
      places[row] = row < positives ? row : draws.owners()[row - positives];
      rows[row] = draws.positives()[(int) places[row]];
      labels[row] = row < positives ? 1 : 0;
    }
    Tensor from = uploads.ints(rows, 1);
    Map<String, Tensor> columns =
        new LinkedHashMap<>(
            Ordered.mapValues(given, column -> RowKernels.select(column, from, uploads.lease())));
    DenseTensor.of(requireNonNull(columns.get("seeds")))
        .slice(positives, draws.owners().length)
        .copyFrom(draws.pairs());
    columns.put("labels", uploads.floats(labels));
    columns.computeIfAbsent("indexes", _ -> uploads.longs(places, 1));
    return columns;
  }

  private Draws draw(SeedBatch batch, HostSeeds links, CscGraph seen, long key) {
    TensorLease lease = BaseBatch.of(batch).lease();
    int each = negatives.perPositive();
    Tensor pairs = pairs(batch, links, seen, key, lease);
    if (negatives.noEdges()) {
      Tensor drawn = lease.onHost(pairs);
      for (long row = 0; row < drawn.rows(); row++) {
        if (drawn.getLong(row, 1) < 0) {
          throw noTrueNegative(drawn.getLong(row, 0), links);
        }
      }
    }
    int[] positives = new int[links.count()];
    int[] owners = new int[links.count() * each];
    Arrays.setAll(positives, row -> row);
    Arrays.setAll(owners, row -> row / each);
    return new Draws(positives, owners, pairs);
  }

  private Tensor pairs(
      SeedBatch batch, HostSeeds links, CscGraph seen, long key, TensorLease lease) {
    String type = links.itemType();
    int each = negatives.perPositive();
    if (!seen.isFromStore()) {
      Backend.of(batch.device()).requireReadable("the graph", graph.device());
      return SamplingKernels.on(batch.device())
          .negatives(
              seen.adjacency(type),
              batch.seeds(type),
              each,
              negatives.byDegree(),
              negatives.noEdges(),
              key,
              lease);
    }
    int nodes = seen.nodeCount(EdgeType.of(type).destination());
    Rows degrees = negatives.byDegree() ? new Rows(seen.host().adjacency(type)) : null;
    return EdgeLookup.run(
        seen.host(),
        type,
        edges ->
            new NegativeSampler(nodes, degrees, negatives.noEdges() ? edges : null)
                .draw(links.ids(), each, key, lease));
  }

  private Draws drawOnHost(SeedBatch batch, HostSeeds links, Sight sight, CscGraph seen, long key) {

    long[] times = sight.time() == null ? null : new SeedTimes(sight.time()).of(batch, links, seen);
    int[] ends = links.ids().toIntArray();
    List<int[]> all =
        EdgeLookup.run(
            seen,
            links.itemType(),
            edges -> {
              FairNegatives sampler =
                  new FairNegatives(sight, seen, links.itemType(), negatives, edges);
              return IntStream.range(0, links.count())
                  .mapToObj(
                      row ->
                          sampler.draw(
                              ends[2 * row],
                              ends[2 * row + 1],
                              times == null ? Times.TIMELESS : times[row],
                              Hash.of(key, row)))
                  .toList();
            });
    IntStream.Builder positives = IntStream.builder();
    IntStream.Builder owners = IntStream.builder();
    IntStream.Builder pairs = IntStream.builder();
    for (int row = 0, kept = 0; row < links.count(); row++) {
      int[] drawn = all.get(row);
      if (drawn.length == 0 && sight.role() == Sight.Role.HELD_OUT) {
        continue;
      }
      // The earliest links have nothing to choose from, which is no fault.
      if (drawn.length == 0 && sight.time() == null) {
        throw noTrueNegative(ends[2 * row], links);
      }
      for (int destination : drawn) {
        owners.add(kept);
        pairs.add(ends[2 * row]).add(destination);
      }
      positives.add(row);
      kept++;
    }
    return new Draws(
        positives.build().toArray(),
        owners.build().toArray(),
        Uploads.into(batch).ints(pairs.build().toArray(), 2));
  }

  private static IllegalArgumentException noTrueNegative(long source, HostSeeds links) {
    return Checks.refuse(
        "source %d has an edge%s to every possible destination, so it has no true negative;"
            + " remove its links from the seeds, or allow negatives that are edges",
        source, Checks.ofType(links.itemType()));
  }
}
