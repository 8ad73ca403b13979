package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.files.NpyFile;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The elements of a NumPy file in C order, whatever its order and byte order. */
record Elementwise(Tensor values, MemorySegment memory, DataType type, long size) {
  /** Valid until {@code lease} closes. */
  static Elementwise of(NpyFile file, Lease lease) {
    Tensor values = file.flattened().view(lease);
    return new Elementwise(values, values.segment(), file.type(), values.rows());
  }

  long whole(long index) {
    return switch (type) {
      case INT32 -> memory.getAtIndex(ValueLayout.JAVA_INT, index);
      case INT64 -> memory.getAtIndex(ValueLayout.JAVA_LONG, index);
      default -> (long) real(index);
    };
  }

  double real(long index) {
    return switch (type) {
      case FLOAT32 -> memory.getAtIndex(ValueLayout.JAVA_FLOAT, index);
      case FLOAT64 -> memory.getAtIndex(ValueLayout.JAVA_DOUBLE, index);
      case INT32, INT64 -> (double) whole(index);
      default -> values.getFloat(index, 0);
    };
  }
}
