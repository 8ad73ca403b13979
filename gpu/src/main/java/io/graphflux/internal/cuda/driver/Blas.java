package io.graphflux.internal.cuda.driver;

import io.graphflux.errors.Checks;
import java.util.Optional;
import java.util.function.IntSupplier;
import jcuda.jcublas.cublasStatus;

/**
 * Matrix products on one stream. With one handle, stream and workspace, cuBLAS repeats its results
 * bit for bit on the same kind of GPU.
 */
public final class Blas {
  /** What NVIDIA recommends for Hopper, and more than older GPUs need. */
  public static final long WORKSPACE_BYTES = 32L << 20;

  private static final int DEFAULT_MATH = 0;
  private static final int TF32_MATH = 3;

  /** A column-major matrix on the device. */
  public record Matrix(long address, int leading, boolean transposed) {
    int operation() {
      return transposed ? 1 : 0;
    }
  }

  /** One cuBLAS handle. Each method is the call of that name, and returns its status. */
  interface Binding {
    int create();

    int setStream(CudaStream stream);

    int setWorkspace(long address, long bytes);

    int setMathMode(int mode);

    int sgemm(int m, int n, int k, Matrix a, Matrix b, float beta, Matrix c);

    int destroy();
  }

  private final Driver driver;
  private final Binding binding;

  Blas(Driver driver, Binding binding, CudaStream stream, long workspace, boolean tf32) {
    this.driver = driver;
    this.binding = binding;
    call(driver, "cublasCreate", binding::create);
    call(driver, "cublasSetStream", () -> binding.setStream(stream));
    // After the stream, since setting that drops the workspace.
    call(driver, "cublasSetWorkspace", () -> binding.setWorkspace(workspace, WORKSPACE_BYTES));
    call(driver, "cublasSetMathMode", () -> binding.setMathMode(mathMode(tf32)));
  }

  public static Blas open(Driver driver, CudaStream stream, long workspace, boolean tf32) {
    Binding binding =
        findBinding()
            .orElseThrow(
                () ->
                    Checks.refuse(
                        "a model on the GPU needs libcublas.so.12 or libcublas.so.13; install the CUDA toolkit, or add its lib folder to LD_LIBRARY_PATH"));
    return new Blas(driver, binding, stream, workspace, tf32);
  }

  /** The library that {@link #open} uses. */
  public static String describe() {
    return findBinding().map(Object::toString).orElse("no cuBLAS");
  }

  /** {@code c = a * b + beta * c}, for {@code m} x {@code k} and {@code k} x {@code n} factors. */
  public synchronized void multiply(int m, int n, int k, Matrix a, Matrix b, float beta, Matrix c) {
    call(driver, "cublasSgemm", () -> binding.sgemm(m, n, k, a, b, beta, c));
  }

  public synchronized void destroy() {
    driver.release(binding::destroy);
  }

  static void call(Driver driver, String name, IntSupplier call) {
    driver.attempt(call, cublasStatus::stringFor).require(name);
  }

  static int mathMode(boolean tf32) {
    return tf32 ? TF32_MATH : DEFAULT_MATH;
  }

  private static Optional<Binding> findBinding() {
    return JCublasBinding.find()
        .map(Binding.class::cast)
        .or(() -> Libraries.find("libcublas.so.13").map(ForeignBlasBinding::new));
  }
}
