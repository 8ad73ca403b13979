package io.graphflux.internal.cuda;

import io.graphflux.errors.Checks;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Users' device memory that tensors stand for. Work is ordered within a lease, so memory has one
 * lease at a time, and passes to the next when the work under the last has ended.
 */
public final class WrappedMemory {
  private record Wrapped(
      long start, long end, MemorySegment.Scope lease, CompletableFuture<Void> released) {}

  private static final Set<Wrapped> ALL = ConcurrentHashMap.newKeySet();

  private WrappedMemory() {}

  /**
   * Refuses a view that is not of an allocation that {@code gpu} can use, or is another lease's.
   */
  public static synchronized void adopt(Gpu gpu, DenseTensor view, TensorLease lease) {
    long start = view.address();
    long available = gpu.engine().driver().bytesAt(start);
    if (available < view.bytes() || start % view.dataType().bytes() != 0) {
      throw Checks.refuse(
          "CudaWork.wrap: %s needs %d bytes at a multiple of %d, but 0x%x has %d in that GPU's primary context; allocate enough, inside a CudaWork",
          view, view.bytes(), view.dataType().bytes(), start, available);
    }
    Wrapped added =
        new Wrapped(start, start + view.bytes(), lease.arena().scope(), new CompletableFuture<>());
    for (Wrapped old : ALL) {
      if (old.start < added.end && added.start < old.end && !old.lease.equals(added.lease)) {
        if (old.lease.isAlive()) {
          throw Checks.refuse(
              "CudaWork.wrap: the memory at 0x%x is wrapped under another open lease; use that tensor, or close that lease first",
              start);
        }
        old.released.join();
      }
    }
    ALL.add(added);
    lease.onClose(
        () -> {
          ALL.remove(added);
          added.released.complete(null);
        });
  }
}
