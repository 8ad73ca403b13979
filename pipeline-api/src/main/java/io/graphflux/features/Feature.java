package io.graphflux.features;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.Optional;

/**
 * A table with one row per node or edge. Implement it to read rows from a source of your own;
 * several threads call {@link #read} at once. GraphFlux never closes a feature: whoever made its
 * source does.
 */
public interface Feature {
  /** A feature that reads and updates {@code table} in place. */
  static Feature of(Tensor table) {
    return new TableFeature(table);
  }

  long rows();

  int columns();

  /** The type of the rows that {@link #read} gives. */
  DataType dataType();

  /** Where the rows are. A batch can fetch them if its own device can read this one. */
  default Device device() {
    return Device.cpu();
  }

  /** All rows as one tensor, if that is how they are kept. Kernels then read it in place. */
  default Optional<Tensor> asTensor() {
    return Optional.empty();
  }

  /** Whether a read may wait for a disk, a server or a lock, and so must stay off some threads. */
  default boolean mayBlock() {
    return true;
  }

  /**
   * Writes row {@code ids[i]} to row {@code i} of {@code out}. Ids are int32 or int64, on the
   * device of {@code out}.
   */
  void read(Tensor ids, Tensor out);

  /**
   * Replaces row {@code ids[i]} with row {@code i} of {@code values}. Of repeated ids, the last
   * wins. By default a feature is read-only, and refuses.
   */
  default void update(Tensor ids, Tensor values) {
    throw Checks.refuse(
        "update: %s is read-only; override Feature.update, or update its source", this);
  }

  /**
   * The rows as they are now, which must not change while {@code lease} is open. A batch fetches
   * from this, with its own lease; {@link Lease#once} lets all its reads agree.
   */
  default Feature snapshot(Lease lease) {
    return this;
  }

  /**
   * This feature on {@code device}, valid while this one is and {@code lease} is open. By default
   * it stays where it is, and each batch's rows are copied.
   */
  default Feature to(Device device, Lease lease) {
    return this;
  }
}
