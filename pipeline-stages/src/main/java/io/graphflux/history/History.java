package io.graphflux.history;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.CpuBackend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.partition.Partition;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/**
 * The last embedding pushed for each node, as float32 rows off the heap. It starts at zero.
 *
 * <p>Rows are stored by their {@linkplain Partition#positionOf position}, so a part is one run of
 * memory. Ids are always the graph's own, as int32 or int64 vectors; offsets are positions, which
 * equal ids under {@link Partition#whole}. Tensors may be on any device.
 *
 * <p>A history belongs to the lease it was made with, and throws once that is closed. Any thread
 * may use it. Each call is atomic and has ended on return, and one that is refused changes nothing.
 */
public final class History {
  private final Partition layout;
  private final Tensor table;
  private final Stamps stamps;

  private History(Partition layout, Tensor table, TensorLease lease) {
    this.layout = layout;
    this.table = table;
    stamps = new Stamps(layout.nodeCount(), lease);
  }

  /** A history in the memory of {@code device}: the CPU's, or an accelerator's pinned memory. */
  public static History allocate(Partition layout, int columns, Device device, Lease lease) {
    Checks.atLeast("History", "the number of columns", columns, 1);
    if (!Backend.of(device).onHost()) {
      throw Checks.refuse(
          "History: %s is not host memory; use Device.cpu() or the accelerator's pinned()",
          device.name());
    }
    TensorLease owner = TensorLease.of(lease);
    Tensor table = owner.allocateTable(device, DataType.FLOAT32, layout.nodeCount(), columns);
    table.segment().fill((byte) 0);
    return new History(layout, table, owner);
  }

  /** A history in a mapped scratch file in {@code directory}, which goes when the lease closes. */
  public static History mapped(Partition layout, int columns, Path directory, Lease lease) {
    Checks.atLeast("History", "the number of columns", columns, 1);
    TensorLease owner = TensorLease.of(lease);
    MemorySegment file =
        ScratchFile.map(
            directory, (long) layout.nodeCount() * columns * Float.BYTES, owner.arena());
    return new History(
        layout,
        new DenseTensor(
            CpuBackend.INSTANCE, file, DataType.FLOAT32, layout.nodeCount(), columns, owner),
        owner);
  }

  /** The rows of all nodes by position: the memory itself, to save or restore. */
  public Tensor table() {
    return table;
  }

  /** The rows of {@code ids}, in a new CPU tensor that the garbage collector frees. */
  public Tensor pull(Tensor ids) {
    Tensor out = Tensor.zeros(DataType.FLOAT32, ids.rows(), table.columns());
    pull(ids, out);
    return out;
  }

  /** Writes the row of {@code ids[i]} to row {@code i} of {@code out}. */
  public void pull(Tensor ids, Tensor out) {
    pull(Runs.of("pull", layout, ids), out);
  }

  /**
   * Stores row {@code i} of {@code x} for the node {@code ids[i]}. Of repeated ids, the last wins.
   */
  public void push(Tensor x, Tensor ids) {
    push(x, Runs.of("push", layout, ids));
  }

  /**
   * Stores the rows of {@code x} in order: {@code counts[0]} of them from the position {@code
   * offsets[0]} on, and so on.
   */
  public void push(Tensor x, int[] offsets, int[] counts) {
    push(x, Runs.of(offsets, counts, layout.nodeCount()));
  }

  /**
   * Pushes the first {@code batchSize} rows of {@code x} and pulls into the others, as a layer does
   * with a batch's nodes and its halo. There is one id for each row.
   */
  public synchronized void pushAndPull(Tensor x, Tensor ids, int batchSize) {
    if (batchSize < 0 || batchSize > ids.rows()) {
      throw Checks.refuse(
          "pushAndPull: the batch size is %d; with %d ids, use one in %s",
          batchSize, ids.rows(), Checks.range(ids.rows() + 1));
    }
    requireShape("pushAndPull", x, ids.rows());
    long halo = ids.rows() - batchSize;
    Runs pulled = Runs.of("pushAndPull", layout, ids.slice(batchSize, halo));
    push(x.slice(0, batchSize), Runs.of("pushAndPull", layout, ids.slice(0, batchSize)));
    pull(pulled, x.slice(batchSize, halo));
  }

  /** The ages of all rows. */
  public synchronized Staleness staleness() {
    return stamps.staleness();
  }

  @Override
  public String toString() {
    return "History[" + table + "]";
  }

  Partition layout() {
    return layout;
  }

  synchronized void pull(Runs runs, Tensor out) {
    requireShape("pull", out, runs.rows());
    Backend device = Backend.of(out.device());
    if (device.onHost()) {
      runs.gather(table, out);
      return;
    }
    try (TensorLease lease = new TensorLease()) {
      Tensor staged = lease.allocate(device.staging(), DataType.FLOAT32, out.rows(), out.columns());
      runs.gather(table, staged);
      DenseTensor.of(out).copyFrom(staged);
    }
  }

  synchronized void push(Tensor x, Runs runs) {
    requireShape("push", x, runs.rows());
    Backend device = Backend.of(x.device());
    if (device.onHost()) {
      runs.scatter(x, table);
    } else {
      try (TensorLease lease = new TensorLease()) {
        runs.scatter(lease.copy(x, device.staging()), table);
      }
    }
    stamps.recordPush(runs);
  }

  void requireShape(String action, Tensor x, long rows) {
    if (x.dataType() != DataType.FLOAT32 || x.rows() != rows || x.columns() != table.columns()) {
      throw Checks.refuse(
          "%s: the tensor is %s but %d rows were named; give float32[%d x %d]",
          action, x, rows, rows, table.columns());
    }
  }
}
