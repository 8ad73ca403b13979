package io.graphflux.device;

import io.graphflux.errors.Checks;
import io.graphflux.internal.Services;
import java.lang.foreign.MemorySegment;

/** Makes the host's tensors from arrays. */
final class Host {
  static final Device.Provider PROVIDER =
      Services.require(Device.Provider.class, "pipeline-api").get();

  private Host() {}

  static Tensor copyOf(MemorySegment array, DataType type) {
    Tensor tensor = PROVIDER.newTensor(type, array.byteSize() / type.bytes(), 1);
    tensor.segment().copyFrom(array);
    return tensor;
  }

  static Tensor copyOf(float[][] rows) {
    int columns = rows.length == 0 ? 0 : rows[0].length;
    Tensor tensor = PROVIDER.newTensor(DataType.FLOAT32, rows.length, columns);
    for (int row = 0; row < rows.length; row++) {
      if (rows[row].length != columns) {
        throw Checks.refuse(
            "Tensor.ofRows: row %d has %d values but row 0 has %d; give every row the same length",
            row, rows[row].length, columns);
      }
      tensor.slice(row, 1).segment().copyFrom(MemorySegment.ofArray(rows[row]));
    }
    return tensor;
  }
}
