package io.graphflux.internal.memory;

import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.internal.Services;

/** The host. Its kernels come from the modules on the class path. */
public final class CpuBackend implements Backend {
  public static final CpuBackend INSTANCE = new CpuBackend();

  private static final ClassValue<Object> KERNELS =
      new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) {
          return Services.require(type, "pipeline-stages").get();
        }
      };

  private final SlabPool pool = new SlabPool(name(), new HostMemory());

  private CpuBackend() {}

  @Override
  public String name() {
    return "cpu";
  }

  @Override
  public boolean canRead(Device other) {
    return Backend.of(other).onHost();
  }

  @Override
  public MemoryUse memory() {
    return pool.use();
  }

  @Override
  public void trim() {
    pool.trim();
  }

  @Override
  public SlabPool pool() {
    return pool;
  }

  @Override
  public boolean onHost() {
    return true;
  }

  @Override
  public boolean waits() {
    return false;
  }

  @Override
  public void copy(DenseTensor from, DenseTensor to) {
    to.segment().copyFrom(from.segment());
  }

  @Override
  public <K> K kernels(Class<K> type) {
    return type.cast(KERNELS.get(type));
  }

  @Override
  public String toString() {
    return name();
  }
}
