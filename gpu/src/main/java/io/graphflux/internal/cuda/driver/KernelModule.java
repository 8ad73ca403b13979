package io.graphflux.internal.cuda.driver;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.driver.*;

/** The committed PTX, compiled by the driver. */
final class KernelModule {
  private final CUmodule module = new CUmodule();
  private final Map<String, CUfunction> functions = new ConcurrentHashMap<>();

  private final Driver driver;

  KernelModule(Driver driver) {
    this.driver = driver;
    try (InputStream in = requireNonNull(KernelModule.class.getResourceAsStream("kernels.ptx"))) {
      byte[] ptx = in.readAllBytes();
      // The driver reads up to a zero byte.
      driver.call(
          "cuModuleLoadData",
          () -> JCudaDriver.cuModuleLoadData(module, Arrays.copyOf(ptx, ptx.length + 1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  CUfunction function(String kernel) {
    return functions.computeIfAbsent(kernel, this::find);
  }

  private CUfunction find(String kernel) {
    CUfunction function = new CUfunction();
    driver.call(
        "finding the kernel " + kernel,
        () -> JCudaDriver.cuModuleGetFunction(function, module, kernel));
    return function;
  }
}
