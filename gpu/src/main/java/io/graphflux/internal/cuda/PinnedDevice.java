package io.graphflux.internal.cuda;

import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.internal.cuda.work.Engine;
import io.graphflux.internal.cuda.work.LeaseFence;
import io.graphflux.internal.cuda.work.Pins;
import io.graphflux.internal.memory.CpuBackend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TableSlab;
import io.graphflux.internal.memory.TensorLease;

/** Host memory that the GPU can read. */
final class PinnedDevice extends CpuBackend {
  private final Engine engine;

  PinnedDevice(Engine engine) {
    super(engine.pinnedPool());
    this.engine = engine;
  }

  @Override
  public boolean waits() {
    return true;
  }

  @Override
  protected void poll() {
    engine.lanes().poll();
  }

  @Override
  public void awaitHostAccess(DenseTensor tensor) {
    LeaseFence.awaitAccess(tensor, true);
  }

  /**
   * Pins in place what GraphFlux allocated, since that can be kept alive under the GPU. A mapped
   * file or a user's own memory may vanish at any moment, and is copied.
   */
  @Override
  public DenseTensor place(DenseTensor table, TensorLease lease) {
    // With a fence, a lease that is closed on a Reactor thread unpins on another.
    LeaseFence _ = LeaseFence.of(lease);
    TensorLease owner = table.lease();
    TableSlab shared =
        owner == null || !table.device().onHost()
            ? null
            : owner.shareTable(table.address()).orElse(null);
    if (shared == null) {
      return super.place(table, lease);
    }
    lease.onClose(shared::release);
    if (!Pins.pin(engine.driver(), shared.slab())) {
      throw new OutOfDeviceMemoryException(name(), shared.slab().bytes(), memory());
    }
    lease.onClose(() -> Pins.unpin(shared.slab()));
    return lease.view(this, table.address(), table.dataType(), table.rows(), table.columns());
  }
}
