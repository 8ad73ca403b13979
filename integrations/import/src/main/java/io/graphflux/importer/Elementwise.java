package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.files.NpyFile;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/** The elements of a NumPy file in C order, whatever its order and byte order. */
record Elementwise(MemorySegment memory, DataType type, long size) {
  /** Valid until {@code lease} closes. */
  static Elementwise of(NpyFile file, TensorLease lease) {
    NpyFile flat = file.flattened();
    return new Elementwise(flat.view(lease).segment(), file.type(), flat.rows());
  }

  long whole(long index) {
    return type.isFloat() ? (long) real(index) : Elements.getLong(memory, type, index);
  }

  double real(long index) {
    return Elements.getDouble(memory, type, index);
  }
}
