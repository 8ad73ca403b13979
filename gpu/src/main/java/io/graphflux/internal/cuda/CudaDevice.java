package io.graphflux.internal.cuda;

import io.graphflux.device.Device;
import io.graphflux.internal.cuda.driver.LentHandles;
import io.graphflux.internal.cuda.kernels.CudaCompactionKernels;
import io.graphflux.internal.cuda.kernels.CudaMathKernels;
import io.graphflux.internal.cuda.kernels.CudaPropagationKernels;
import io.graphflux.internal.cuda.kernels.CudaRowKernels;
import io.graphflux.internal.cuda.kernels.CudaSamplingKernels;
import io.graphflux.internal.cuda.kernels.Products;
import io.graphflux.internal.cuda.work.Engine;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import java.util.List;

/** The GPU. */
public final class CudaDevice extends Backend {
  private final Gpu gpu;
  private final PinnedDevice pinned;
  private final Products products;
  private final LentHandles handles;
  private final List<Object> kernels;

  CudaDevice(Engine engine) {
    super(engine.devicePool());
    gpu = new Gpu(this, engine);
    pinned = new PinnedDevice(engine);
    products = new Products(gpu);
    handles = new LentHandles(engine.driver(), engine.allowsTf32());
    kernels =
        List.of(
            new CudaRowKernels(gpu),
            new CudaSamplingKernels(gpu),
            new CudaCompactionKernels(gpu),
            new CudaMathKernels(gpu, products),
            new CudaPropagationKernels(gpu));
  }

  public LentHandles handles() {
    return handles;
  }

  public Gpu gpu() {
    return gpu;
  }

  @Override
  public boolean canRead(Device other) {
    return other instanceof PinnedDevice
        || (other instanceof CudaDevice peer
            && peer.gpu.engine().driver().equals(gpu.engine().driver()));
  }

  @Override
  public boolean onHost() {
    return false;
  }

  @Override
  public boolean waits() {
    return true;
  }

  @Override
  protected void poll() {
    gpu.lanes().poll();
  }

  @Override
  public Backend staging() {
    return pinned;
  }

  @Override
  public void copy(DenseTensor from, DenseTensor to) {
    new Copies(gpu).copy(from, to);
  }

  @Override
  public <K> K kernels(Class<K> type) {
    for (Object candidate : kernels) {
      if (type.isInstance(candidate)) {
        return type.cast(candidate);
      }
    }
    throw new IllegalStateException(
        name() + " has no " + type.getSimpleName() + "; run this on the CPU");
  }

  void close() {
    gpu.engine()
        .close(
            () -> {
              products.destroy();
              handles.destroy();
            });
  }
}
