package io.graphflux.internal.cuda.driver;

import java.util.OptionalLong;
import jcuda.driver.*;

/** A point in a stream. Waiting for it sleeps, and does not spin. */
public final class CudaEvent {
  final CUevent handle = new CUevent();
  private final Driver driver;

  /** A {@code timed} event also notes when it passes, which costs more. */
  public CudaEvent(Driver driver, boolean timed) {
    this.driver = driver;
    int timing = timed ? CUevent_flags.CU_EVENT_DEFAULT : CUevent_flags.CU_EVENT_DISABLE_TIMING;
    int flags = CUevent_flags.CU_EVENT_BLOCKING_SYNC | timing;
    driver.call("cuEventCreate", () -> JCudaDriver.cuEventCreate(handle, flags));
  }

  /** For timed events that have passed. It is empty if the context has failed. */
  public OptionalLong nanosSince(CudaEvent earlier) {
    float[] milliseconds = new float[1];
    return driver
            .attempt(() -> JCudaDriver.cuEventElapsedTime(milliseconds, earlier.handle, handle))
            .succeeded()
        ? OptionalLong.of((long) (milliseconds[0] * 1e6))
        : OptionalLong.empty();
  }

  public boolean hasPassed() {
    return driver
        .attempt(() -> JCudaDriver.cuEventQuery(handle))
        .succeededUnless("CUDA_ERROR_NOT_READY", "work on the GPU");
  }

  public void await() {
    driver.call("work on the GPU", () -> JCudaDriver.cuEventSynchronize(handle));
  }

  public void destroy() {
    driver.release(() -> JCudaDriver.cuEventDestroy(handle));
  }
}
