package io.graphflux.internal.cuda.driver;

import io.graphflux.internal.cuda.driver.Blas.Matrix;
import java.util.Optional;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.cudaStream_t;

/** cuBLAS 12, through JCublas. */
final class JCublasBinding implements Blas.Binding {
  final cublasHandle handle = new cublasHandle();

  private JCublasBinding() {
    Libraries.load(JCublas2.class);
  }

  /** JCublas is linked to version 12, and no symbolic link makes it accept 13. */
  static Optional<JCublasBinding> find() {
    return Libraries.find("libcublas.so.12").map(_ -> new JCublasBinding());
  }

  @Override
  public int create() {
    return JCublas2.cublasCreate(handle);
  }

  @Override
  public int setStream(CudaStream stream) {
    return JCublas2.cublasSetStream(handle, new cudaStream_t(stream.handle));
  }

  @Override
  public int setWorkspace(long address, long bytes) {
    return JCublas2.cublasSetWorkspace(handle, Pointers.device(address), bytes);
  }

  @Override
  public int setMathMode(int mode) {
    return JCublas2.cublasSetMathMode(handle, mode);
  }

  @Override
  public int sgemm(int m, int n, int k, Matrix a, Matrix b, float beta, Matrix c) {
    return JCublas2.cublasSgemm(
        handle,
        a.operation(),
        b.operation(),
        m,
        n,
        k,
        Pointer.to(new float[] {1}),
        Pointers.device(a.address()),
        a.leading(),
        Pointers.device(b.address()),
        b.leading(),
        Pointer.to(new float[] {beta}),
        Pointers.device(c.address()),
        c.leading());
  }

  @Override
  public int destroy() {
    return JCublas2.cublasDestroy(handle);
  }

  @Override
  public String toString() {
    return "cuBLAS 12 through JCublas";
  }
}
