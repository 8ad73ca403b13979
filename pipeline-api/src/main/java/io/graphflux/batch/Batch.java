package io.graphflux.batch;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Set;

/**
 * Items on their way through a pipeline, with all that stages have added.
 *
 * <p>A batch is yours until you close it, from any thread; its tensors then throw. One thread at a
 * time may use it. A batch made from another, by a stage or a {@code with} method, shares its
 * memory, so close only one of them.
 */
public interface Batch extends AutoCloseable {
  BatchPosition position();

  /** Where the tensors are, and where the next stage runs. */
  Device device();

  /**
   * The node or edge types of the items. Every batch of an item set has all of them, some perhaps
   * empty.
   */
  List<String> itemTypes();

  /** The items of all types. */
  int seedCount();

  /** int32 ids in the graph: one column for nodes, or source and destination for links. */
  default Tensor seeds(String itemType) {
    return column(itemType, "seeds");
  }

  /** The seeds of the only item type. */
  default Tensor seeds() {
    return column("seeds");
  }

  /** One row per seed. */
  default Tensor labels(String itemType) {
    return column(itemType, "labels");
  }

  /** The labels of the only item type. */
  default Tensor labels() {
    return column("labels");
  }

  /** The names of the item set's columns, and of those that stages added. */
  Set<String> columnNames(String itemType);

  /** One row per seed. */
  Tensor column(String itemType, String name);

  /** A column of the only item type. */
  default Tensor column(String name) {
    return column(Checks.only("item type", itemTypes()), name);
  }

  /** This batch with a column added or replaced. It must have one row per seed. */
  Batch withColumn(String itemType, String name, Tensor values);

  /** This batch with a column of the only item type added or replaced. */
  default Batch withColumn(String name, Tensor values) {
    return withColumn(Checks.only("item type", itemTypes()), name, values);
  }

  /**
   * A tensor on this batch's device that is freed with it. Its contents are unspecified until
   * written.
   */
  Tensor allocate(DataType type, long rows, int columns);

  /** As {@link io.graphflux.device.Lease#wrap}, until this batch is closed. */
  Tensor wrap(ByteBuf buffer, DataType type, long rows, int columns);

  /** What owns this batch's memory and its versions of stores. Closing it closes the batch. */
  Lease lease();

  /** The bytes of all tensors that this batch owns. */
  long bytes();

  /** Frees the batch. Closing again does nothing. */
  @Override
  void close();
}
