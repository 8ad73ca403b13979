package io.graphflux.features;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.List;

/** Checks and whole reads, for those who implement features or copy them elsewhere. */
public final class FeatureRows {
  private static final long CHUNK_BYTES = 8 << 20;

  /** Receives the rows from {@code first} on, which are valid during the call. */
  @FunctionalInterface
  public interface Chunks<E extends Exception> {
    void accept(long first, Tensor rows) throws E;
  }

  private FeatureRows() {}

  /** Every type's feature of each name. A name that no type has is refused. */
  public static List<FeatureKey> keysNamed(
      String stage, FeatureStore store, FeatureKey.Domain domain, String... names) {
    List<FeatureKey> keys = new ArrayList<>();
    for (String name : names) {
      if (!keys.addAll(
          store.keys().stream()
              .filter(key -> key.domain() == domain && key.name().equals(name))
              .toList())) {
        throw Checks.refuse(
            "%s: the store has no %s feature \"%s\"; use one of %s",
            stage, domain, name, store.keys());
      }
    }
    return List.copyOf(keys);
  }

  /** The size of one row. */
  public static long bytesPerRow(Feature feature) {
    return (long) feature.columns() * feature.dataType().bytes();
  }

  /** Refuses ids and rows that do not fit each other or the feature. */
  public static void requireShapes(String action, Feature feature, Tensor ids, Tensor rows) {
    Ids.requireFit(action, feature.dataType(), feature.columns(), ids, rows);
  }

  /** The ids of a read or update, on the host, once they and the shape of its rows are checked. */
  public static Tensor checkedIds(String action, Feature feature, Tensor ids, Tensor rows) {
    requireShapes(action, feature, ids, rows);
    Ids.requireInRange(action, ids, feature.rows());
    return ids;
  }

  /** Refuses a feature that Java code cannot read. */
  public static void requireOnHost(String what, Feature feature) {
    if (!Device.cpu().canRead(feature.device())) {
      throw Checks.refuse(
          "%s: the feature is on %s; wrap it while it is on the CPU",
          what, feature.device().name());
    }
  }

  /** The rows {@code ids} of {@code feature}, on {@code preferred} if that can read them. */
  public static Tensor read(Lease lease, Device preferred, Feature feature, Tensor ids) {
    Device reader = readerOf(feature.device(), preferred);
    Tensor rows = lease.allocate(reader, feature.dataType(), ids.rows(), feature.columns());
    if (rows.rows() > 0) {
      feature.read(TensorLease.of(lease).on(reader, ids), rows);
    }
    return rows;
  }

  /** {@code preferred} if it can read what is at {@code place}, and otherwise that place. */
  public static Device readerOf(Device place, Device preferred) {
    return preferred.canRead(place) ? preferred : place;
  }

  /** A copy of some rows, on the CPU, that the garbage collector frees. */
  public static Tensor read(Feature feature, int[] rows) {
    Tensor ids = Tensor.of(rows);
    Ids.requireInRange("read", ids, feature.rows());
    Tensor copy = Tensor.zeros(feature.dataType(), rows.length, feature.columns());
    try (Lease lease = Lease.open()) {
      DenseTensor.of(copy).copyFrom(read(lease, Device.cpu(), feature, ids));
    }
    return copy;
  }

  /** Reads a whole feature in order, a few megabytes at a time. */
  public static <E extends Exception> void scan(Feature feature, Chunks<E> chunks) throws E {
    long step = Math.max(1, CHUNK_BYTES / Math.max(Long.BYTES, bytesPerRow(feature)));
    for (long first = 0; first < feature.rows(); first += step) {
      long count = Math.min(step, feature.rows() - first);
      try (TensorLease lease = new TensorLease()) {
        Tensor ids = lease.allocate(Device.cpu(), DataType.INT64, count, 1);
        Ids values = new Ids(ids);
        for (long i = 0; i < count; i++) {
          values.set(i, first + i);
        }
        chunks.accept(first, lease.onHost(read(lease, Device.cpu(), feature, ids)));
      }
    }
  }

  /** A copy of all rows as one table on {@code device}. */
  public static Feature copyTo(Feature feature, Device device, Lease lease) {
    DenseTensor table =
        TensorLease.of(lease)
            .allocateTable(device, feature.dataType(), feature.rows(), feature.columns());
    scan(feature, (first, rows) -> table.slice(first, rows.rows()).copyFrom(rows));
    return Feature.of(table);
  }
}
