package io.graphflux.internal.cuda.driver;

import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import jcuda.CudaException;

/**
 * The result of a call, by name. JCuda returns a number, unless any code in the process has enabled
 * its exceptions: then it throws one whose message is the name.
 */
record Status(String name) {
  /** After these, {@code cuda.h} says, the context cannot be used any more. */
  private static final Set<String> STICKY =
      Set.of(
          "CUDA_ERROR_ILLEGAL_ADDRESS",
          "CUDA_ERROR_LAUNCH_TIMEOUT",
          "CUDA_ERROR_ASSERT",
          "CUDA_ERROR_HARDWARE_STACK_ERROR",
          "CUDA_ERROR_ILLEGAL_INSTRUCTION",
          "CUDA_ERROR_MISALIGNED_ADDRESS",
          "CUDA_ERROR_INVALID_ADDRESS_SPACE",
          "CUDA_ERROR_INVALID_PC",
          "CUDA_ERROR_LAUNCH_FAILED",
          "CUDA_ERROR_MPS_CLIENT_TERMINATED",
          "CUDA_ERROR_EXTERNAL_DEVICE");

  static Status of(IntSupplier call, IntFunction<String> names) {
    try {
      return new Status(names.apply(call.getAsInt()));
    } catch (CudaException e) {
      return new Status(String.valueOf(e.getMessage()));
    }
  }

  boolean succeeded() {
    return name.endsWith("_SUCCESS");
  }

  void require(String call) {
    if (!succeeded()) {
      throw new IllegalStateException(
          call
              + " failed with "
              + name
              + (STICKY.contains(name)
                  ? ", after which CUDA runs nothing more; restart the process. compute-sanitizer"
                      + " finds the kernel at fault"
                  : ""));
    }
  }

  /** False for the one status that is an answer, and throws for any other failure. */
  boolean succeededUnless(String answer, String call) {
    if (name.equals(answer)) {
      return false;
    }
    require(call);
    return true;
  }
}
