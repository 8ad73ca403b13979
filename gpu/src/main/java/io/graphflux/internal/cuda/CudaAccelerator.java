package io.graphflux.internal.cuda;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.DeviceCache;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.internal.cuda.driver.Blas;
import io.graphflux.internal.cuda.work.Engine;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Activity;
import java.util.function.Consumer;

/** An {@link Accelerator} with streams and pools of its own, in its GPU's primary context. */
record CudaAccelerator(Engine engine, CudaDevice device) implements Accelerator {
  CudaAccelerator(Engine engine) {
    this(engine, new CudaDevice(engine));
  }

  @Override
  public Device pinned() {
    return device.staging();
  }

  @Override
  public String description() {
    return engine.driver().name() + ", " + Blas.describe();
  }

  @Override
  public DeviceCache cache(Feature source, int rows, Lease lease) {
    Checks.atLeast("cache", "rows", rows, 1);
    if (!Device.cpu().canRead(source.device())) {
      throw Checks.refuse(
          "cache: the feature is already on %s; cache one that is pinned or on the CPU",
          source.device().name());
    }
    return new CudaCache(device.gpu(), source, rows, TensorLease.of(lease));
  }

  @Override
  public void observe(Consumer<Activity> observer) {
    engine.observe(observer);
  }

  @Override
  public void synchronize() {
    engine.synchronize();
  }

  @Override
  public void close() {
    device.close();
  }

  @Override
  public String toString() {
    return description();
  }
}
