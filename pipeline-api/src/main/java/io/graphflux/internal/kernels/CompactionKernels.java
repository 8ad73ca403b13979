package io.graphflux.internal.kernels;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;

/** Renumbers sampled nodes, and changes the form of blocks. */
public interface CompactionKernels {
  static CompactionKernels on(Device device) {
    return Backend.of(device).kernels(CompactionKernels.class);
  }

  /**
   * The result of compaction.
   *
   * @param nodes the known nodes, unchanged, and then the new ones
   * @param rows for each list of candidates, int32: the first row of {@code nodes} that equals each
   */
  record Compacted(Nodes nodes, List<Tensor> rows) {}

  /**
   * Appends to {@code known}, which may hold repeats, each candidate that is not yet in it. New
   * nodes come in ascending order, which suits the feature gather. With trees, a node is a pair of
   * tree and id, and new nodes come in the order they are first met.
   *
   * @param nodeCount all ids are below it
   */
  Compacted compact(Nodes known, List<Nodes> candidates, int nodeCount, TensorLease lease);

  /**
   * The distinct {@code ids}, ascending, and as the one list of rows where each id is among them.
   */
  default Compacted distinct(Tensor ids, int nodeCount, TensorLease lease) {
    return compact(
        new Nodes(ids.slice(0, 0), null), List.of(new Nodes(ids, null)), nodeCount, lease);
  }

  /**
   * Writes {@code i} to the int32 {@code out} from {@code indptr[i]} up to {@code indptr[i + 1]}.
   */
  void expandIndptr(Tensor indptr, Tensor out);

  /** What {@link #expandIndptr} writes for so many edges, in a new tensor beside the offsets. */
  static Tensor rowsOf(Tensor indptr, long edges, TensorLease lease) {
    Tensor rows = lease.allocate(indptr.device(), DataType.INT32, edges, 1);
    on(indptr.device()).expandIndptr(indptr, rows);
    return rows;
  }

  /** The edges whose entry in the int32 {@code rows} is below {@code bound}, in the same order. */
  Picks keepBelow(Picks picks, Tensor rows, int bound, TensorLease lease);
}
