package io.graphflux.internal.memory;

import io.graphflux.device.Device;
import io.graphflux.internal.Services;

/** Host memory. Its kernels come from the modules on the class path. */
public class CpuBackend extends Backend {
  public static final CpuBackend INSTANCE = new CpuBackend(new SlabPool("cpu", new HostMemory()));

  private static final ClassValue<Object> KERNELS =
      new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) {
          return Services.require(type, "pipeline-stages").get();
        }
      };

  protected CpuBackend(SlabPool pool) {
    super(pool);
  }

  @Override
  public boolean canRead(Device other) {
    return Backend.of(other).onHost();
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
    BriefAccess.run(() -> to.segment().copyFrom(from.segment()));
  }

  @Override
  public <K> K kernels(Class<K> type) {
    return type.cast(KERNELS.get(type));
  }
}
