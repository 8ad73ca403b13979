package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.device.Tensor;
import io.graphflux.gpu.CudaWork;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** GraphFlux in a process that uses JCuda in its own way. */
class OwnJCudaTest extends GpuTestBase {
  @Test
  void withJCudasExceptionsOnUnfinishedWorkAndAFullDeviceAreStillAnswers() {
    JCudaDriver.setExceptionsEnabled(true);
    try {
      if (Emulator.isActive()) {
        Emulator.set("hold fold", 1);
      }
      Tensor ones = lease.allocate(cuda, DataType.FLOAT32, 100_000, 1);
      Tensor total = lease.copy(Tensor.ofFloats(0), cuda);
      long before = cuda.memory().leased();
      MathKernels.on(cuda).fill(ones, 1);
      MathKernels.on(cuda).addSum(ones, false, total);
      if (Emulator.isActive()) {
        assertThat(cuda.memory().leased()).as("with the sum's scratch").isGreaterThan(before);
      }
      Emulator.reset();
      assertThatThrownBy(() -> lease.allocate(cuda, DataType.UINT8, 1L << 40, 1))
          .isInstanceOf(OutOfDeviceMemoryException.class);
      assertThat(floats(total)).containsExactly(100_000);
    } finally {
      JCudaDriver.setExceptionsEnabled(false);
    }
  }

  @Test
  void theCallersContextStaysCurrent() {
    assertThat(current()).isEqualTo(new CUcontext());
    CUcontext own = new CUcontext();
    CUdevice device = new CUdevice();
    JCudaDriver.cuDeviceGet(device, 0);
    assertThat(JCudaDriver.cuCtxCreate(own, 0, device)).isZero();
    try {
      Tensor x = lease.copy(Tensor.ofFloats(3), cuda);
      try (CudaWork _ = CudaWork.on(cuda).begin()) {
        assertThat(current()).isNotEqualTo(own);
      }
      assertThat(floats(x)).containsExactly(3);
      assertThat(current()).isEqualTo(own);

      CUdeviceptr foreign = new CUdeviceptr();
      JCudaDriver.cuMemAlloc(foreign, 4);
      assertThatThrownBy(() -> CudaWork.wrap(cuda, foreign, DataType.FLOAT32, 1, 1, lease))
          .hasMessageContaining("primary context");
      JCudaDriver.cuMemFree(foreign);
    } finally {
      JCudaDriver.cuCtxDestroy(own);
    }
  }

  @Test
  void anAcceleratorOpensByIndex() {
    int[] count = new int[1];
    JCudaDriver.cuDeviceGetCount(count);
    assertThatThrownBy(() -> Accelerator.open(AcceleratorOptions.defaults().deviceIndex(count[0])))
        .hasMessageContainingAll("index is " + count[0], "shows " + count[0] + " GPUs");
    assumeTrue(count[0] > 1, "needs two GPUs");
    try (Accelerator second = Accelerator.open(AcceleratorOptions.defaults().deviceIndex(1));
        TensorLease there = new TensorLease()) {
      Tensor ids = lease.copy(Tensor.of(2), cuda);
      Tensor moved = there.copy(ids, second.device());
      assertThat(moved.device().name()).isEqualTo("cuda:1");
      Tensor table = lease.place(numberedRows(lease, 3, 1), pinned);
      assertThat(floats(RowKernels.select(table, moved, there))).containsExactly(2);
      assertThatThrownBy(() -> CudaWork.on(second.device()).reads(ids))
          .hasMessageContainingAll("cuda:1 cannot read", "on cuda:0");
    }
  }

  @Test
  void anotherJvmsHalfWrittenNativesAreNotLoadedAndNoneAreLeft(@TempDir Path shared)
      throws IOException {
    Path half = Files.writeString(shared.resolve("libJCudaDriver-12.6.0-linux-x86_64.so"), "half");
    assertThat(runWithoutCublas12(shared)).contains("copied 5.0");
    assertThat(shared.toFile().list()).containsExactly(half.getFileName().toString());
  }

  @Test
  void withoutCublas12OnlyTheHandleIsRefused(@TempDir Path scratch) throws IOException {
    assertThat(runWithoutCublas12(scratch))
        .contains("needs libcublas.so.12", "pip install nvidia-cublas-cu12", "copied 5.0");
  }

  private static String runWithoutCublas12(Path temporary) throws IOException {
    assumeTrue(Emulator.isActive(), "needs a driver that comes without cuBLAS");
    Path onlyDriver = Files.createDirectories(Path.of("target/only-driver")).toAbsolutePath();
    Files.copy(
        Path.of("target/emulator/libcuda.so.1"),
        onlyDriver.resolve("libcuda.so.1"),
        java.nio.file.StandardCopyOption.REPLACE_EXISTING);
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + temporary,
            "-cp",
            System.getProperty("java.class.path"),
            AskForAHandle.class.getName());
    builder.environment().put("LD_LIBRARY_PATH", onlyDriver.toString());
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    assumeTrue(!output.contains("got a handle"), "this system has cuBLAS 12");
    return output;
  }

  static final class AskForAHandle {
    static void main(String[] args) {
      try (Accelerator gpu = Accelerator.open(AcceleratorOptions.defaults());
          Lease lease = Lease.open()) {
        Tensor x = lease.copy(Tensor.ofFloats(5, 0), gpu.device());
        try (CudaWork work = CudaWork.on(gpu.device()).begin()) {
          System.out.println("got a handle: " + work.cublas());
        } catch (IllegalArgumentException e) {
          System.out.println(e.getMessage());
        }
        CudaWorkTest.copy(x.slice(0, 1), x.slice(1, 1));
        System.out.println("copied " + lease.copy(x, gpu.pinned()).getFloat(1, 0));
      }
    }
  }

  private static CUcontext current() {
    CUcontext context = new CUcontext();
    JCudaDriver.cuCtxGetCurrent(context);
    return context;
  }
}
