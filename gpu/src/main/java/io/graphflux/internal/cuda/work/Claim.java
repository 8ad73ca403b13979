package io.graphflux.internal.cuda.work;

import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.LeaseFence.Range;
import io.graphflux.internal.memory.DenseTensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a user's open scope has named. Until the scope closes there is no ticket for
 * others to wait for, so another thread's scope waits for the claim, and the scope's own thread is
 * refused whatever would overtake it.
 */
public final class Claim implements AutoCloseable {
  private static final List<Claim> OPEN = new ArrayList<>();
  private static final ThreadLocal<@Nullable Claim> HELD = new ThreadLocal<>();

  private final List<Range> ranges;

  public Claim(List<Tensor> read, List<Tensor> written) {
    ranges =
        Stream.concat(
                read.stream().map(tensor -> rangeOf(tensor, false)),
                written.stream().map(tensor -> rangeOf(tensor, true)))
            .toList();
    requireNone("another CudaWork");
    synchronized (OPEN) {
      Monitors.awaitUntil(
          OPEN, () -> OPEN.stream().noneMatch(other -> ranges.stream().anyMatch(other::blocks)));
      OPEN.add(this);
    }
  }

  /** From now on, the calling thread is inside the scope. */
  public void hold() {
    HELD.set(this);
  }

  public boolean covers(Tensor tensor) {
    Range wanted = rangeOf(tensor, false);
    return ranges.stream().anyMatch(range -> range.covers(wanted));
  }

  @Override
  public void close() {
    HELD.remove();
    synchronized (OPEN) {
      OPEN.remove(this);
      OPEN.notifyAll();
    }
  }

  static void requireFree(Range range) {
    Claim held = HELD.get();
    if (held != null && held.blocks(range)) {
      throw new IllegalStateException(
          "this tensor is named by the open CudaWork, whose kernels may still be to come; close that first");
    }
  }

  static void requireNone(String action) {
    if (HELD.get() != null) {
      throw new IllegalStateException(
          "this thread has an open CudaWork; close that before " + action);
    }
  }

  private boolean blocks(Range other) {
    return ranges.stream().anyMatch(other::conflictsWith);
  }

  private static Range rangeOf(Tensor tensor, boolean write) {
    return Range.of(DenseTensor.of(tensor), write);
  }
}
