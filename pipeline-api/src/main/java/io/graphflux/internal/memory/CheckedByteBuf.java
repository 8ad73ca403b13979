package io.graphflux.internal.memory;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/**
 * A Netty view that reads through the JDK's buffer, which checks the lease. The buffers of {@code
 * Unpooled.wrappedBuffer} may read by raw address, and so outlive it.
 */
final class CheckedByteBuf extends UnpooledDirectByteBuf {
  @SuppressWarnings("unused") // Keeps the lease reachable.
  private final Tensor tensor;

  private final Runnable onRelease;

  private CheckedByteBuf(Tensor tensor, Runnable onRelease) {
    super(UnpooledByteBufAllocator.DEFAULT, tensor.segment().asByteBuffer(), (int) tensor.bytes());
    this.tensor = tensor;
    this.onRelease = onRelease;
  }

  /** With {@code retained}, the buffer has a lease of its own, which keeps the tensor's memory. */
  static ByteBuf over(DenseTensor tensor, boolean retained) {
    MemorySegment memory = tensor.segment();
    if (memory.byteSize() > Integer.MAX_VALUE - 8) {
      throw new IllegalStateException(
          tensor.shape() + " is too large for a ByteBuf; view a slice of it, or use segment()");
    }
    if (memory.isReadOnly() || (retained && memory.isMapped())) {
      throw new IllegalStateException(
          tensor.shape() + " is read-only or a mapped file; use segment(), or view a copy");
    }
    TensorLease owner = tensor.lease();
    if (memory.byteSize() == 0) {
      return Unpooled.EMPTY_BUFFER;
    } else if (!retained || owner == null) {
      return new CheckedByteBuf(tensor, () -> {});
    }
    TensorLease own = new TensorLease();
    own.onClose(owner.holdings.retain());
    own.holdings.kept = owner.holdings;
    return new CheckedByteBuf(
        own.view(tensor.device(), memory.address(), DataType.INT8, memory.byteSize(), 1),
        own::close);
  }

  /** The readable bytes of {@code buffer}, which is retained until {@code lease} closes. */
  static DenseTensor wrap(
      ByteBuf buffer, DataType type, long rows, int columns, TensorLease lease) {
    if (!buffer.isDirect() || buffer.nioBufferCount() != 1 || buffer.isReadOnly()) {
      throw Checks.refuse(
          "wrap: %s is not one direct, writable piece; copy it into alloc().directBuffer()",
          buffer);
    }
    int start = buffer.readerIndex();
    int bytes = buffer.readableBytes();
    Supplier<MemorySegment> memory = () -> MemorySegment.ofBuffer(buffer.nioBuffer(start, bytes));
    long address = Tensor.wrap(memory.get(), type, rows, columns).segment().address();
    Holdings owner = Ledger.ALL.owning(memory.get()).orElse(null);
    if (owner != null && (owner.kept == null || owner.kept.equals(lease.holdings))) {
      throw Checks.refuse(
          "wrap: %s is a view of a tensor; use that tensor, or the retainedByteBuf() of another batch",
          buffer);
    }
    buffer.retain();
    lease.onClose(buffer::release);
    return lease
        .view(Device.cpu(), address, type, rows, columns)
        .checkedBy(
            () -> {
              MemorySegment now = buffer.refCnt() == 0 ? null : memory.get();
              if (now == null || now.address() != address || !now.scope().isAlive()) {
                throw new IllegalStateException(
                    "this tensor's ByteBuf was freed, or has grown; leave it as it is until the tensor's batch or lease closes");
              }
            });
  }

  @Override
  public boolean hasMemoryAddress() {
    return false;
  }

  @Override
  protected void deallocate() {
    super.deallocate();
    onRelease.run();
  }
}
