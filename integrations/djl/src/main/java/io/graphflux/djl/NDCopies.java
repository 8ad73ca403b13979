package io.graphflux.djl;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.lang.foreign.MemorySegment;

/**
 * Copies tensors into arrays that the engine allocated.
 *
 * <p>DJL can wrap a buffer without a copy, but views and the autograd graph then point into it for
 * longer than any Java object shows, and native code checks no lifetime. Here Java does the
 * writing, so a closed batch throws.
 */
record NDCopies(NDManager manager) {
  /** With the tensor's own type, and two dimensions. */
  NDArray matrix(Tensor tensor) {
    return copy(tensor, new Shape(tensor.rows(), tensor.columns()));
  }

  /**
   * With one dimension if it has one column, and int32 widened to int64, which DJL indexes with.
   */
  NDArray column(Tensor tensor) {
    NDArray array = tensor.columns() == 1 ? copy(tensor, new Shape(tensor.rows())) : matrix(tensor);
    if (array.getDataType() != DataType.INT32) {
      return array;
    }
    try (array) {
      return array.toType(DataType.INT64, true);
    }
  }

  private NDArray copy(Tensor tensor, Shape shape) {
    if (tensor.bytes() > Integer.MAX_VALUE - 8) {
      throw Checks.refuse(
          "NDBatch: %s is 2 GiB or more, which DJL cannot take; use smaller batches", tensor);
    }
    MemorySegment source = tensor.segment();
    NDArray host = manager.create(shape, typeOf(tensor), Device.cpu());
    if (tensor.bytes() > 0) {
      MemorySegment.ofBuffer(host.toByteBuffer(true)).copyFrom(source);
    }
    NDArray placed = host.toDevice(manager.getDevice(), false);
    placed.attach(manager);
    return placed;
  }

  private static DataType typeOf(Tensor tensor) {
    return switch (tensor.dataType()) {
      case BOOL -> DataType.BOOLEAN;
      case INT8 -> DataType.INT8;
      case UINT8 -> DataType.UINT8;
      case INT32 -> DataType.INT32;
      case INT64 -> DataType.INT64;
      case FLOAT16 -> DataType.FLOAT16;
      case FLOAT32 -> DataType.FLOAT32;
      case FLOAT64 -> DataType.FLOAT64;
      case INT16, BFLOAT16 ->
          throw Checks.refuse(
              "NDBatch: cannot give %s to DJL; fetch it through Float32Feature.of", tensor);
    };
  }
}
