package io.graphflux.internal.visibility;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** Orders each node's in-edges by time, so that a seed's past is a range found by binary search. */
final class Timeline {
  private Timeline() {}

  static Adjacency sort(CscGraph host, EdgeType type, String attribute) {
    Adjacency edges = host.adjacency(type.name());
    LongUnaryOperator edgeTime = new Times(host, attribute).ofEdges(type.name());
    LongUnaryOperator nodeTime = new Times(host, attribute).ofNodes(type.source());
    TensorLease lease = host.lease();
    Tensor indices = lease.allocateTable(Device.cpu(), DataType.INT32, edges.edgeCount(), 1);
    Tensor edgeIds =
        lease.allocateTable(Device.cpu(), edges.edgeIds().dataType(), edges.edgeCount(), 1);
    Tensor times = lease.allocateTable(Device.cpu(), DataType.INT64, edges.edgeCount(), 1);
    Ids indptr = new Ids(edges.indptr());
    Ids oldSources = new Ids(edges.indices());
    Ids oldIds = new Ids(edges.edgeIds());
    Ids newSources = new Ids(indices);
    Ids newIds = new Ids(edgeIds);
    Ids newTimes = new Ids(times);
    for (int node = 0; node < edges.destinationCount(); node++) {
      long start = indptr.get(node);
      long[] rowTimes = new long[(int) (indptr.get(node + 1L) - start)];
      Arrays.setAll(
          rowTimes,
          i ->
              Math.max(
                  edgeTime.applyAsLong(start + i),
                  nodeTime.applyAsLong(oldSources.get(start + i))));
      long[] order = CscBuilder.stableOrder(rowTimes);
      for (int i = 0; i < order.length; i++) {
        int from = (int) order[i];
        newSources.set(start + i, oldSources.get(start + from));
        newIds.set(start + i, oldIds.get(start + from));
        newTimes.set(start + i, rowTimes[from]);
      }
    }
    return new Adjacency(edges.indptr(), indices, edgeIds, times, edges.sourceCount());
  }
}
