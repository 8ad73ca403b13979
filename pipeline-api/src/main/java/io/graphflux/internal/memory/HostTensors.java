package io.graphflux.internal.memory;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The way into the host: its device, its leases, and tensors that no lease owns. */
public final class HostTensors implements Device.Provider {
  private static final Thread ANOTHER_THREAD = Thread.ofPlatform().unstarted(() -> {});

  @Override
  public Device cpu() {
    return CpuBackend.INSTANCE;
  }

  @Override
  public Lease openLease() {
    return new TensorLease();
  }

  @Override
  public Tensor newTensor(DataType type, long rows, int columns) {
    return Tensor.wrap(
        Arena.ofAuto().allocate(DenseTensor.sizeOf(type, rows, columns), 64), type, rows, columns);
  }

  @Override
  public Tensor wrap(MemorySegment memory, DataType type, long rows, int columns) {
    long bytes = DenseTensor.sizeOf(type, rows, columns);
    if (!memory.isNative() || !memory.isAccessibleBy(ANOTHER_THREAD)) {
      throw Checks.refuse(
          "Tensor.wrap: %s is on the heap or confined to a thread; use a shared or automatic Arena",
          memory);
    }
    if (memory.byteSize() != bytes || memory.address() % type.bytes() != 0) {
      throw Checks.refuse(
          "Tensor.wrap: %s[%d x %d] needs %d bytes aligned to %d, not %s; check the shape, the type and where it starts",
          type, rows, columns, bytes, type.bytes(), memory);
    }
    return new DenseTensor(CpuBackend.INSTANCE, memory, type, rows, columns, null);
  }
}
