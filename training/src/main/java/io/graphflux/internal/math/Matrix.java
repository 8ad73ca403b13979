package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Write;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The memory of a float32 tensor. Inner loops work on short runs of it, copied to arrays. */
record Matrix(MemorySegment memory, int rows, int columns) {
  Matrix(Tensor tensor) {
    this(tensor.segment(), Math.toIntExact(tensor.rows()), tensor.columns());
  }

  long size() {
    return (long) rows * columns;
  }

  long index(long row, int column) {
    return row * columns + column;
  }

  void read(long index, float[] into, int at, int count) {
    MemorySegment.copy(memory, JAVA_FLOAT, 4 * index, into, at, count);
  }

  /** Sets {@code sums} to what must be added to before they are written. */
  void start(Write write, long index, float[] sums, int at, int count) {
    if (write == Write.ADD) {
      read(index, sums, at, count);
    } else {
      Arrays.fill(sums, at, at + count, 0);
    }
  }

  void write(long index, float[] from, int at, int count) {
    MemorySegment.copy(from, at, memory, JAVA_FLOAT, 4 * index, count);
  }
}
