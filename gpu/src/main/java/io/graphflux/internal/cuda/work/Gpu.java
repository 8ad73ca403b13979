package io.graphflux.internal.cuda.work;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import org.jspecify.annotations.Nullable;

/** What kernels need of their device: where to allocate, and how to queue work. */
public record Gpu(Backend device, Engine engine) {
  public Lanes lanes() {
    return engine.lanes();
  }

  /** {@code action} names the work in errors. */
  public Work begin(Lane lane, String action) {
    return new Work(device, engine, lane, action, false);
  }

  public Work beginModel(String action) {
    return new Work(device, engine, lanes().model(), action, true);
  }

  /** Work of the model's that is one {@link Work#launch}. */
  public void launch(String kernel, long threads, @Nullable Object... arguments) {
    try (Work work = beginModel(kernel)) {
      work.launch(kernel, threads, arguments);
    }
  }

  /** Work that prepares a batch, unless it is the model that asks for {@code result}. */
  public Work beginFor(Tensor result, String action) {
    return begin(lanes().orModel(lanes().sampling(), result), action);
  }

  public DenseTensor ints(TensorLease lease, long count) {
    return lease.allocate(device, DataType.INT32, count, 1);
  }
}
