package io.graphflux.device;

import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;

/**
 * A dense off-heap matrix in row-major order; a vector has one column.
 *
 * <p>A tensor is not closed itself: it belongs to a batch, data set or {@link Lease}, and throws
 * {@link IllegalStateException} once its owner is closed. Any thread may use it. Reading elements
 * needs host memory, so copy a GPU tensor to {@link Device#cpu()} first. Implemented only by
 * GraphFlux.
 */
public interface Tensor {
  /** An int32 vector, freed by the garbage collector. */
  static Tensor of(int... values) {
    return Host.copyOf(MemorySegment.ofArray(values), DataType.INT32);
  }

  /** An int64 vector, freed by the garbage collector. */
  static Tensor ofLongs(long... values) {
    return Host.copyOf(MemorySegment.ofArray(values), DataType.INT64);
  }

  /** A float32 vector, freed by the garbage collector. */
  static Tensor ofFloats(float... values) {
    return Host.copyOf(MemorySegment.ofArray(values), DataType.FLOAT32);
  }

  /** A float32 matrix, freed by the garbage collector. */
  static Tensor ofRows(float[]... rows) {
    return Host.copyOf(rows);
  }

  /** A matrix of zeros, freed by the garbage collector. */
  static Tensor zeros(DataType type, long rows, int columns) {
    return Host.PROVIDER.newTensor(type, rows, columns);
  }

  /** A view of your own native memory or mapped file, which must be accessible from any thread. */
  static Tensor wrap(MemorySegment memory, DataType type, long rows, int columns) {
    return Host.PROVIDER.wrap(memory, type, rows, columns);
  }

  DataType dataType();

  long rows();

  int columns();

  Device device();

  /** The size of the contents. */
  default long bytes() {
    return rows() * columns() * dataType().bytes();
  }

  /** A view of {@code count} rows, starting at {@code from}. */
  Tensor slice(long from, long count);

  /** A view of the same elements in another shape. */
  Tensor reshape(long rows, int columns);

  /** The memory itself, checked for bounds and lifetime. */
  MemorySegment segment();

  /** A checked Netty view, for tensors under 2 GiB. Releasing it is optional and frees nothing. */
  ByteBuf byteBuf();

  /**
   * Such a view to hand to a channel. It stays valid, and the memory is not reused, until its
   * reference count falls to 0, even if this tensor's batch or lease is closed first.
   */
  ByteBuf retainedByteBuf();

  /** One element of an integer tensor, or of a float tensor if it is a whole number. */
  long getLong(long row, int column);

  /** One element, converted to float. */
  float getFloat(long row, int column);

  /** One element, converted to double. */
  double getDouble(long row, int column);

  /** Writes one element of a float32 tensor. */
  void setFloat(long row, int column, float value);

  /** Writes one element of an int32 or int64 tensor. Fails if it does not fit. */
  void setLong(long row, int column, long value);

  /**
   * Copies whole rows in, from {@code row} on. Unlike {@link #segment}, it leaves the owner quick
   * to close in a process with many threads.
   */
  void write(long row, MemorySegment values);

  /** All elements, row by row. Fails if one is not a whole number that fits. */
  int[] toIntArray();

  /** All elements, row by row. Fails if one is not a whole number. */
  long[] toLongArray();

  /** All elements, row by row, converted to float. */
  float[] toFloatArray();
}
