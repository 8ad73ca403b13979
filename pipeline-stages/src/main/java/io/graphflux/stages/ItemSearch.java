package io.graphflux.stages;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.items.ItemSet;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds the items of a set among a batch's destinations, and makes them its seeds. */
final class ItemSearch implements Function<SampledBatch, SampledBatch> {
  private final ItemSet items;
  private final Sight sight;

  /** By type: each item's node in the high half and its row in the set in the low, ascending. */
  private final Map<String, long[]> keys = new LinkedHashMap<>();

  ItemSearch(Graph graph, ItemSet items) {
    this.items = items;
    sight = Sight.of(items, graph);
    sight.requireNoTimes("findItems, whose items share one subgraph,");
    for (String type : items.types()) {
      Tensor seeds = items.column(type, "seeds");
      if (Seeded.areGraphs(items.columns(type))
          || HostSeeds.checked(type, seeds, graph).areLinks()) {
        throw Checks.refuse("findItems: the items%s are no nodes; give nodes", Checks.ofType(type));
      }
      long[] nodes = seeds.toLongArray();
      Arrays.setAll(nodes, row -> nodes[row] << 32 | row);
      Arrays.sort(nodes);
      keys.put(type, nodes);
    }
  }

  @Override
  public SampledBatch apply(SampledBatch batch) {
    Sight drawn = Sight.under(batch);
    if (sight.task() != null && sight.task().isLink() && !sight.task().equals(drawn.task())) {
      throw Checks.refuse(
          "the batch may hold links that are hidden from these items; start the pipeline with ItemSet.with(items.visibility())");
    }
    Sampled sampled = (Sampled) batch;
    BatchCore old = sampled.core();
    Trail trail = new Trail(items, sight, old.trail().steps(), old.trail().degrees());
    BatchCore core =
        new BatchCore(old.lease(), old.position(), old.device(), Map.of(), old.excluded(), trail);
    Uploads host = new Uploads(core.lease(), Device.cpu());
    Map<String, Tensor> seedRows = new LinkedHashMap<>();
    for (String type : keys.keySet()) {
      long[] sorted = Checks.known("item type", type, keys);
      int[] nodes = host.lease().onHost(batch.blocks().getLast().destinations(type)).toIntArray();
      IntStream.Builder inBatch = IntStream.builder();
      IntStream.Builder inSet = IntStream.builder();
      for (int row = 0; row < nodes.length; row++) {
        int at = Arrays.binarySearch(sorted, (long) nodes[row] << 32);
        for (at = at < 0 ? ~at : at; at < sorted.length && sorted[at] >> 32 == nodes[row]; at++) {
          inBatch.add(row);
          inSet.add((int) sorted[at]);
        }
      }
      int[] rows = inBatch.build().toArray();
      Tensor found = host.ints(inSet.build().toArray(), 1);
      Map<String, Tensor> columns =
          Ordered.mapValues(
              items.columns(type), all -> RowKernels.select(all, found, host.lease()));
      Tensor seeds = host.ints(IntStream.of(rows).map(row -> nodes[row]).toArray(), 1);
      core = core.withItems(type, Ordered.with(columns, "seeds", seeds));
      seedRows.put(type, Uploads.into(batch).ints(rows, 1));
    }
    return new Sampled(core.then("findItems"), sampled.layers().withSeedRows(seedRows));
  }
}
