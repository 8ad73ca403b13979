package io.graphflux.internal.cuda;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.cuda.driver.Libraries;
import io.graphflux.internal.cuda.work.Engine;
import java.util.Optional;

/** Offers the visible NVIDIA GPUs. Without a driver, no JCuda class is loaded. */
public final class CudaProvider implements Accelerator.Provider {
  @Override
  public Optional<String> whyUnavailable(int index) {
    return Libraries.find("libcuda.so.1").isEmpty()
        ? Optional.of("NVIDIA's driver, libcuda.so.1, was not found")
        : Driver.whyUnavailable(index);
  }

  @Override
  public Accelerator open(AcceleratorOptions options) {
    return new CudaAccelerator(new Engine(Driver.of(options.deviceIndex()), options));
  }
}
