package io.graphflux.internal.cuda.driver;

import io.graphflux.internal.cuda.driver.Blas.Matrix;

/** Reaches the binding that is otherwise used only where cuBLAS 12 is missing. */
public final class Cublas13 {
  private Cublas13() {}

  public static boolean isInstalled() {
    return Libraries.find("libcublas.so.13").isPresent();
  }

  /**
   * Adds a 2 x 3 matrix times the transpose of another to a 2 x 2 one, all column-major, and waits.
   */
  public static void addProduct(long left, long right, long out) {
    Driver driver = Driver.of(0);
    CudaStream stream = new CudaStream(driver, false);
    CudaEvent end = new CudaEvent(driver, false);
    long workspace = driver.allocate(Blas.WORKSPACE_BYTES);
    Blas blas =
        new Blas(
            driver,
            new ForeignBlasBinding(Libraries.find("libcublas.so.13").orElseThrow()),
            stream,
            workspace,
            false);
    blas.multiply(
        2,
        2,
        3,
        new Matrix(left, 2, false),
        new Matrix(right, 2, true),
        1,
        new Matrix(out, 2, false));
    stream.record(end);
    end.await();
    blas.destroy();
    end.destroy();
    stream.destroy();
    driver.free(workspace);
  }
}
