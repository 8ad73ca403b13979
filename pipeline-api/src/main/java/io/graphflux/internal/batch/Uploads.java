package io.graphflux.internal.batch;

import io.graphflux.batch.Batch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/** Small heap arrays as tensors of a batch, on its device. */
public record Uploads(TensorLease lease, Device device) {
  public static Uploads into(Batch batch) {
    return new Uploads(BaseBatch.of(batch).lease(), batch.device());
  }

  public Tensor ints(int[] values, int columns) {
    return tensor(MemorySegment.ofArray(values), DataType.INT32, columns);
  }

  public Tensor longs(long[] values, int columns) {
    return tensor(MemorySegment.ofArray(values), DataType.INT64, columns);
  }

  public Tensor floats(float[] values) {
    return tensor(MemorySegment.ofArray(values), DataType.FLOAT32, 1);
  }

  private Tensor tensor(MemorySegment values, DataType type, int columns) {
    Tensor tensor =
        lease.allocate(Device.cpu(), type, values.byteSize() / type.bytes() / columns, columns);
    BriefAccess.run(() -> tensor.segment().copyFrom(values));
    return lease.on(device, tensor);
  }
}
