package io.graphflux.gpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.cuda.CudaDevice;
import io.graphflux.internal.cuda.WrappedMemory;
import io.graphflux.internal.cuda.driver.LentHandles;
import io.graphflux.internal.cuda.driver.Pointers;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.flow.Workers;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;
import jcuda.jcublas.cublasHandle;
import org.jspecify.annotations.Nullable;

/**
 * A scope in which you queue kernels, copies and JCublas calls of your own.
 *
 * <p>What you queue on {@link #stream()} starts after the earlier work on the tensors that you
 * named, and later work on them waits for yours. All that waiting is on the GPU. Their memory is
 * not reused until your work has ended, even if their batch is closed at once.
 *
 * <p>The thread that begins a scope uses it and closes it. Meanwhile the GPU's primary context is
 * current there. No other GraphFlux call may use the GPU on that thread. Keep no pointer, stream or
 * handle for later.
 */
public final class CudaWork implements AutoCloseable {
  /** The tensors of a scope to be. Immutable: each method returns a new value. */
  public static final class Plan {
    private final CudaDevice device;
    private final List<Tensor> read;
    private final List<Tensor> written;

    private Plan(CudaDevice device, List<Tensor> read, List<Tensor> written) {
      this.device = device;
      this.read = read;
      this.written = written;
    }

    /** Adds tensors, on the GPU or pinned, that the work only reads. */
    public Plan reads(Tensor... tensors) {
      return new Plan(device, with(read, tensors), written);
    }

    /** Adds tensors that the work writes, and perhaps also reads. */
    public Plan writes(Tensor... tensors) {
      return new Plan(device, read, with(written, tensors));
    }

    /**
     * Opens the scope. It waits only while the GPU is several batches behind, or while another
     * thread's open work writes what this one names, or names what this one writes.
     */
    public CudaWork begin() {
      if (Thread.currentThread().isVirtual()) {
        throw new IllegalStateException(
            "CudaWork: this is a virtual thread, but a CUDA context belongs to a thread of the system; use a platform thread");
      }
      Gpu gpu = device.gpu();
      Work work =
          Workers.number() >= 0 ? gpu.begin(gpu.lanes().sampling(), NAME) : gpu.beginModel(NAME);
      try {
        work.becomeScope(read, written);
        gpu.engine().driver().enter();
      } catch (RuntimeException | Error e) {
        work.close();
        throw e;
      }
      return new CudaWork(device, work);
    }

    private List<Tensor> with(List<Tensor> earlier, Tensor[] more) {
      for (Tensor tensor : more) {
        if (!device.canRead(tensor.device())) {
          throw Checks.refuse(
              "CudaWork: %s cannot read %s; add copyTo(%s) to the pipeline, or copy the tensor with a Lease",
              device, tensor, device);
        }
      }
      return Stream.concat(earlier.stream(), Stream.of(more)).toList();
    }
  }

  private static final String NAME = "CudaWork";

  private final Thread owner = Thread.currentThread();
  private final CudaDevice device;
  private final Work work;
  private LentHandles.@Nullable Loan loan;
  private boolean closed;

  private CudaWork(CudaDevice device, Work work) {
    this.device = device;
    this.work = work;
  }

  /** Starts to plan work on a GPU, such as {@code batch.device()}. */
  public static Plan on(Device gpu) {
    return new Plan(cuda(NAME, gpu), List.of(), List.of());
  }

  /**
   * Your own device memory as a tensor, which {@code Feature.of} makes a feature. Any work on it
   * outside a scope must have ended, and it has one open lease at a time. It stays yours: free it
   * after closing {@code lease} and calling {@code Accelerator.synchronize()}.
   *
   * @param memory allocated in the GPU's primary context, as it is inside a scope
   */
  public static Tensor wrap(
      Device gpu, Pointer memory, DataType type, long rows, int columns, Lease lease) {
    CudaDevice device = cuda("CudaWork.wrap", gpu);
    DenseTensor tensor =
        TensorLease.of(lease).view(device, Pointers.addressOf(memory), type, rows, columns);
    WrappedMemory.adopt(device.gpu(), tensor, TensorLease.of(lease));
    return tensor;
  }

  /** The first element of a tensor that was named, or of a slice of one. Rows have no padding. */
  public CUdeviceptr pointer(Tensor tensor) {
    Work open = requireOpen();
    if (tensor.bytes() > 0 && !open.hasNamed(tensor)) {
      throw Checks.refuse(
          "CudaWork: %s was not named, as a whole or within one tensor; add it to reads or writes before begin()",
          tensor);
    }
    return Pointers.device(open.addressOf(tensor));
  }

  /**
   * Where all the work must be queued. Ahead of a prefetch it is one of the loader's streams, which
   * run beside the model. Anywhere else it is the model's.
   */
  public CUstream stream() {
    return requireOpen().stream().handle;
  }

  /**
   * A handle for {@code JCublas2} that queues on {@link #stream()}, with the accelerator's
   * precision and with scalars on the host. Refuses if cuBLAS 12 is not installed.
   */
  public cublasHandle cublas() {
    Work open = requireOpen();
    if (loan == null) {
      loan = device.handles().lend(open.stream());
    }
    return loan.handle();
  }

  /** Marks the end of the work, without waiting for it. Closing again does nothing. */
  @Override
  public void close() {
    requireOwner();
    if (closed) {
      return;
    }
    closed = true;
    try (work;
        LentHandles.Loan _ = loan) {
      device.gpu().engine().driver().leave();
    }
  }

  private Work requireOpen() {
    requireOwner();
    if (closed) {
      throw new IllegalStateException("this CudaWork is closed; begin another");
    }
    return work;
  }

  private void requireOwner() {
    if (!Thread.currentThread().equals(owner)) {
      throw new IllegalStateException(
          "this CudaWork belongs to the thread " + owner.getName() + "; begin one on this thread");
    }
  }

  private static CudaDevice cuda(String action, Device device) {
    if (device instanceof CudaDevice gpu) {
      return gpu;
    }
    throw Checks.refuse(
        "%s: %s is not a GPU; use a mode whose model is on cuda, or add copyTo(accelerator.device())",
        action, device.name());
  }
}
