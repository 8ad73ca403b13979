package io.graphflux.internal.memory;

import io.graphflux.device.Tensor;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Reads the bytes of tensors of any size, on any device, for hashing and writing. */
public final class Digests {
  private static final long CHUNK_BYTES = 16 << 20;

  private Digests() {}

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }

  /** Views of whole rows that cover {@code tensor} in order, each small enough for a buffer. */
  public static List<Tensor> chunks(Tensor tensor) {
    long step = Math.max(1, CHUNK_BYTES / Math.max(1, DenseTensor.of(tensor).rowBytes()));
    return LongStream.iterate(0, row -> row < tensor.rows(), row -> row + step)
        .mapToObj(row -> tensor.slice(row, Math.min(step, tensor.rows() - row)))
        .toList();
  }

  /** Each buffer is valid only during the call that receives it. */
  public static void forEachChunk(Tensor tensor, Consumer<ByteBuffer> reader) {
    for (Tensor chunk : chunks(tensor)) {
      try (TensorLease lease = new TensorLease()) {
        reader.accept(lease.onHost(chunk).segment().asByteBuffer());
      }
    }
  }
}
