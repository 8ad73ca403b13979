package io.graphflux.internal.kernels;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The in-edges of one edge type. Those of node {@code v} are at the <em>positions</em> {@code
 * indptr[v]} up to {@code indptr[v + 1]}, ordered by source and then by edge id; with {@code
 * times}, ordered by time first.
 *
 * @param indptr int64, one more than there are destination nodes
 * @param indices int32, the source at each position
 * @param ids gives the {@link #edgeIds}, which few pipelines need and a view makes on first use
 * @param times int64, the time at each position, in an adjacency made for temporal sampling
 * @param sourceCount the nodes of the source type
 */
public record Adjacency(
    Tensor indptr, Tensor indices, Supplier<Tensor> ids, @Nullable Tensor times, int sourceCount) {
  public Adjacency(
      Tensor indptr, Tensor indices, Tensor edgeIds, @Nullable Tensor times, int sourceCount) {
    this(indptr, indices, () -> edgeIds, times, sourceCount);
  }

  /** int32 or int64, the edge id at each position. */
  public Tensor edgeIds() {
    return ids.get();
  }

  public int destinationCount() {
    return (int) (indptr.rows() - 1);
  }

  public long edgeCount() {
    return indices.rows();
  }

  public Adjacency place(Device device, TensorLease lease) {
    return new Adjacency(
        lease.place(indptr, device),
        lease.place(indices, device),
        lease.place(edgeIds(), device),
        times == null ? null : lease.place(times, device),
        sourceCount);
  }
}
