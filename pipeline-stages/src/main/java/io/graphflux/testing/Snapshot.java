package io.graphflux.testing;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Digests;
import io.graphflux.internal.memory.TensorLease;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;

/**
 * What a tensor or a batch holds, as a value that outlives it. Two are equal if the tensors have
 * the same names, types, shapes and bits, on whichever device.
 *
 * @param tensors by name, each one's shape, first values and SHA-256
 */
public record Snapshot(Map<String, String> tensors) {
  public static Snapshot of(Tensor tensor) {
    return new Snapshot(Map.of("tensor", describe(tensor)));
  }

  /** The columns, nodes, edges and features. The batch's position is no part of it. */
  public static Snapshot of(Batch batch) {
    return new Snapshot(Ordered.mapValues(BaseBatch.of(batch).tensors(), Snapshot::describe));
  }

  private static String describe(Tensor tensor) {
    try (TensorLease lease = new TensorLease()) {
      DenseTensor copy = lease.copy(tensor, Device.cpu());
      MessageDigest digest = Digests.sha256();
      Digests.forEachChunk(copy, digest::update);
      return copy + " " + HexFormat.of().formatHex(digest.digest());
    }
  }

  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n");
    tensors.forEach((name, contents) -> lines.add(name + ": " + contents));
    return lines.toString();
  }
}
