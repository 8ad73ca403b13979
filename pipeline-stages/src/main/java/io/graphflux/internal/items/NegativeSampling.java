package io.graphflux.internal.items;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.graph.Adjacency;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** Appends negative links to a batch's positive ones. */
public record NegativeSampling(CscGraph graph, NegativeOptions negatives)
    implements Function<SeedBatch, SeedBatch> {
  @Override
  public SeedBatch apply(SeedBatch batch) {
    Backend.of(batch.device()).requireReadable("the graph", graph.device());
    SeedBatch result = batch;
    for (HostSeeds links : HostSeeds.links(HostSeeds.of(batch, graph))) {
      // Labelled links, as in validation and test sets, bring their own negatives.
      if (!batch.columnNames(links.itemType()).contains("labels")) {
        result = result.withItems(links.itemType(), extended(batch, links));
      }
    }
    return result;
  }

  private Map<String, Tensor> extended(SeedBatch batch, HostSeeds links) {
    TensorLease lease = BaseBatch.of(batch).lease();
    int positives = links.count();
    int total = Picks.checkedCount(positives * (negatives.perPositive() + 1L) * 2) / 2;
    Tensor owners = lease.allocate(Device.cpu(), DataType.INT64, total, 1);
    Tensor labels = lease.allocate(Device.cpu(), DataType.FLOAT32, total, 1);
    MemorySegment ownerRows = owners.segment();
    MemorySegment labelRows = labels.segment();
    for (int row = 0; row < total; row++) {
      boolean positive = row < positives;
      ownerRows.setAtIndex(
          JAVA_LONG, row, positive ? row : (row - positives) / negatives.perPositive());
      labelRows.setAtIndex(JAVA_FLOAT, row, positive ? 1 : 0);
    }
    Tensor indexes = lease.on(batch.device(), owners);
    Map<String, Tensor> columns = new LinkedHashMap<>();
    for (String name : batch.columnNames(links.itemType())) {
      columns.put(name, RowKernels.select(batch.column(links.itemType(), name), indexes, lease));
    }
    DenseTensor.of(requireNonNull(columns.get("seeds")))
        .slice(positives, total - positives)
        .copyFrom(draw(batch, links, lease));
    columns.put("labels", lease.on(batch.device(), labels));
    columns.putIfAbsent("indexes", indexes);
    return columns;
  }

  private Tensor draw(SeedBatch batch, HostSeeds links, TensorLease lease) {
    String type = links.itemType();
    Adjacency edges = graph.adjacency(type);
    if (negatives.byDegree() && edges.edgeCount() == 0 && links.count() > 0) {
      throw Checks.refuse(
          "the graph has no edges%s, so no node has a degree; use Negatives.uniform",
          Checks.ofType(type));
    }
    long key = Hash.of(batch.position().randomSeed("negatives"), type);
    Tensor pairs =
        SamplingKernels.on(batch.device())
            .negatives(
                edges,
                batch.seeds(type),
                negatives.perPositive(),
                negatives.byDegree(),
                negatives.noEdges(),
                key,
                lease);
    if (negatives.noEdges()) {
      Tensor drawn = lease.onHost(pairs);
      for (long row = 0; row < drawn.rows(); row++) {
        if (drawn.getLong(row, 1) < 0) {
          throw Checks.refuse(
              "source %d has an edge%s to every possible destination, so it has no true negative;"
                  + " remove its links from the seeds, or allow negatives that are edges",
              drawn.getLong(row, 0), Checks.ofType(type));
        }
      }
    }
    return pairs;
  }
}
