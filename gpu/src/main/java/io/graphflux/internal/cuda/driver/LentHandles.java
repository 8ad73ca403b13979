package io.graphflux.internal.cuda.driver;

import io.graphflux.errors.Checks;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;

/**
 * JCublas handles for users' work. A handle has a workspace, so it serves one stream, and one user
 * at a time. Each loan undoes the settings that the last user may have changed.
 */
public final class LentHandles {
  /** A handle, until it is closed. */
  public record Loan(cublasHandle handle, Runnable giveBack) implements AutoCloseable {
    @Override
    public void close() {
      giveBack.run();
    }
  }

  private final Driver driver;
  private final boolean tf32;
  private final Map<CudaStream, Deque<JCublasBinding>> idle = new ConcurrentHashMap<>();
  private final List<JCublasBinding> all = new ArrayList<>();

  public LentHandles(Driver driver, boolean tf32) {
    this.driver = driver;
    this.tf32 = tf32;
    // Unpacked now, since users set its exceptions before they ask for a handle.
    var _ = JCublasBinding.find();
  }

  public Loan lend(CudaStream stream) {
    Deque<JCublasBinding> spare = idle.computeIfAbsent(stream, _ -> new ConcurrentLinkedDeque<>());
    JCublasBinding binding = Objects.requireNonNullElseGet(spare.pollLast(), this::create);
    Blas.call(driver, "cublasSetStream", () -> binding.setStream(stream));
    Blas.call(driver, "cublasSetMathMode", () -> binding.setMathMode(Blas.mathMode(tf32)));
    Blas.call(
        driver,
        "cublasSetPointerMode",
        () ->
            JCublas2.cublasSetPointerMode(
                binding.handle, cublasPointerMode.CUBLAS_POINTER_MODE_HOST));
    return new Loan(binding.handle, () -> spare.addLast(binding));
  }

  /** Called when no work is left. */
  public synchronized void destroy() {
    all.forEach(binding -> driver.release(binding::destroy));
  }

  private synchronized JCublasBinding create() {
    JCublasBinding binding =
        JCublasBinding.find()
            .orElseThrow(
                () ->
                    Checks.refuse(
                        "cublas: JCublas needs libcublas.so.12, which was not found, and cannot use version 13; install a CUDA 12 toolkit or run \"pip install nvidia-cublas-cu12\", then add the folder that holds the file to LD_LIBRARY_PATH"));
    Blas.call(driver, "cublasCreate", binding::create);
    all.add(binding);
    return binding;
  }
}
