package io.graphflux.internal.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.internal.cuda.driver.Blas.Matrix;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** cuBLAS 13, for which there is no JCublas. Pointers are passed as 64-bit integers. */
final class ForeignBlasBinding implements Blas.Binding {
  private final SymbolLookup library;
  private final Map<String, MethodHandle> functions = new HashMap<>();
  private long handle;

  ForeignBlasBinding(SymbolLookup library) {
    this.library = library;
  }

  @Override
  public int create() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      int status = call("cublasCreate_v2", result.address());
      handle = result.get(JAVA_LONG, 0);
      return status;
    }
  }

  @Override
  public int setStream(CudaStream stream) {
    return call("cublasSetStream_v2", handle, Pointers.valueOf(stream.handle));
  }

  @Override
  public int setWorkspace(long address, long bytes) {
    return call("cublasSetWorkspace_v2", handle, address, bytes);
  }

  @Override
  public int setMathMode(int mode) {
    return call("cublasSetMathMode", handle, mode);
  }

  @Override
  public int sgemm(int m, int n, int k, Matrix a, Matrix b, float beta, Matrix c) {
    try (Arena arena = Arena.ofConfined()) {
      long factors = arena.allocateFrom(JAVA_FLOAT, 1, beta).address();
      return call(
          "cublasSgemm_v2",
          handle,
          a.operation(),
          b.operation(),
          m,
          n,
          k,
          factors,
          a.address(),
          a.leading(),
          b.address(),
          b.leading(),
          factors + Float.BYTES,
          c.address(),
          c.leading());
    }
  }

  @Override
  public int destroy() {
    return call("cublasDestroy_v2", handle);
  }

  @Override
  public String toString() {
    return "cuBLAS 13 through the foreign function API";
  }

  /**
   * Each argument is an {@code Integer} or a {@code Long}, which gives the function's signature.
   */
  private int call(String name, Object... arguments) {
    MethodHandle function = functions.computeIfAbsent(name, _ -> link(name, arguments));
    try {
      return (int) function.invokeExact(arguments);
    } catch (Throwable e) {
      throw new IllegalStateException(name + " failed", e);
    }
  }

  private MethodHandle link(String name, Object[] arguments) {
    MemoryLayout[] layouts =
        Stream.of(arguments)
            .map(argument -> argument instanceof Long ? JAVA_LONG : JAVA_INT)
            .toArray(MemoryLayout[]::new);
    return Linker.nativeLinker()
        .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, layouts))
        .asSpreader(Object[].class, arguments.length);
  }
}
