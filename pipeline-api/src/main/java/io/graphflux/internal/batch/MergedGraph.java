package io.graphflux.internal.batch;

import io.graphflux.batch.Edges;
import io.graphflux.batch.SingleGraph;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A {@link SingleGraph}. Each block's rows are a prefix of the input nodes, so merging is
 * concatenation. Repeats are found edge by edge, because with unequal fanouts a later hop may
 * sample any mix of old and new edges for a node.
 */
final class MergedGraph implements SingleGraph {
  private record Merged(Tensor edgeIndex, Tensor edgeRows, List<Integer> perHop) {}

  private final List<CscBlock> hops;
  private final Map<String, Merged> edges = new LinkedHashMap<>();

  MergedGraph(Layers layers, Repeats repeats, TensorLease lease) {
    hops = layers.blocks().reversed();
    for (String type : hops.getFirst().edgesByType().keySet()) {
      edges.put(
          type, merge(hops.stream().map(block -> block.edges(type)).toList(), repeats, lease));
    }
  }

  @Override
  public Tensor edgeIndex(String edgeType) {
    return Checks.known("edge type", edgeType, edges).edgeIndex();
  }

  @Override
  public Tensor edgeIndex() {
    return edgeIndex(Checks.only("edge type", edges.keySet()));
  }

  @Override
  public Tensor edgeRows(String edgeType) {
    return Checks.known("edge type", edgeType, edges).edgeRows();
  }

  @Override
  public List<Integer> nodesPerHop(String nodeType) {
    return Stream.concat(
            Stream.of(hops.getFirst().destinations(nodeType).rows()),
            hops.stream()
                .map(block -> block.sources(nodeType).rows() - block.destinations(nodeType).rows()))
        .map(Long::intValue)
        .toList();
  }

  @Override
  public List<Integer> edgesPerHop(String edgeType) {
    return Checks.known("edge type", edgeType, edges).perHop();
  }

  private static Merged merge(List<CscEdges> layers, Repeats repeats, TensorLease lease) {
    Device device = layers.getFirst().indices().device();
    int total = Picks.checkedCount(layers.stream().mapToLong(Edges::count).sum());
    Tensor rows = lease.allocate(Device.cpu(), DataType.INT32, total, 1);
    List<Integer> perHop = new EdgeSelection(layers, lease).write(repeats, rows.segment());
    int kept = perHop.stream().mapToInt(Integer::intValue).sum();
    Tensor keptRows = lease.on(device, rows.slice(0, kept));

    DenseTensor index = lease.allocate(device, DataType.INT32, 2L * total, 1);
    long at = 0;
    for (CscEdges layer : layers) {
      index.slice(at, layer.count()).copyFrom(layer.indices());
      CompactionKernels.on(device)
          .expandIndptr(layer.indptr(), index.slice(total + at, layer.count()));
      at += layer.count();
    }
    if (kept < total) {
      DenseTensor all = index;
      index = lease.allocate(device, DataType.INT32, 2L * kept, 1);
      RowKernels.on(device).gather(all.slice(0, total), keptRows, index.slice(0, kept));
      RowKernels.on(device).gather(all.slice(total, total), keptRows, index.slice(kept, kept));
    }
    return new Merged(index.reshape(2, kept), keptRows, perHop);
  }
}
