package io.graphflux.internal.cuda.kernels;

import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.driver.Blas;
import io.graphflux.internal.cuda.driver.Blas.Matrix;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.memory.RawMemory.Slab;
import org.jspecify.annotations.Nullable;

/**
 * Row-major matrix products. cuBLAS is opened by the first, so a pipeline alone does not need it.
 */
public final class Products {
  private final Gpu gpu;
  private @Nullable Slab workspace;
  private @Nullable Blas blas;

  public Products(Gpu gpu) {
    this.gpu = gpu;
  }

  /** Called when no work is left. */
  public synchronized void destroy() {
    if (blas != null) {
      blas.destroy();
    }
    if (workspace != null) {
      gpu.device().pool().freeTable(workspace);
    }
  }

  void multiply(Tensor left, Tensor right, Transpose transpose, Tensor out, boolean add) {
    int shared = Math.toIntExact(transpose == Transpose.LEFT ? left.rows() : left.columns());
    try (Work work = gpu.beginModel("matmul")) {
      Span result = work.write(out);
      if (shared == 0 && !add) {
        work.fill(result, 0);
      } else if (shared > 0 && result.bytes() > 0) {
        // cuBLAS reads a row-major matrix as its transpose, so the factors change places.
        blas()
            .multiply(
                out.columns(),
                Math.toIntExact(out.rows()),
                shared,
                new Matrix(
                    work.read(right).address(), right.columns(), transpose == Transpose.RIGHT),
                new Matrix(work.read(left).address(), left.columns(), transpose == Transpose.LEFT),
                add ? 1 : 0,
                new Matrix(result.address(), out.columns(), false));
      }
    }
  }

  private synchronized Blas blas() {
    if (workspace == null) {
      workspace = gpu.device().pool().takeTable(Blas.WORKSPACE_BYTES);
    }
    if (blas == null) {
      blas =
          Blas.open(
              gpu.engine().driver(),
              gpu.lanes().model().stream(),
              workspace.address(),
              gpu.engine().allowsTf32());
    }
    return blas;
  }
}
