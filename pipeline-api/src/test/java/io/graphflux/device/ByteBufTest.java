package io.graphflux.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ByteBufTest {
  static List<ByteBufAllocator> allocators() {
    return List.of(
        ByteBufAllocator.DEFAULT, PooledByteBufAllocator.DEFAULT, UnpooledByteBufAllocator.DEFAULT);
  }

  @ParameterizedTest
  @MethodSource("allocators")
  void aDirectBufferBecomesATensorThatHoldsAReference(ByteBufAllocator allocator) {
    ByteBuf buffer =
        allocator.directBuffer().writeIntLE(1).writeIntLE(2).writeIntLE(3).skipBytes(4);
    Tensor tensor;
    try (Lease lease = Lease.open()) {
      tensor = lease.wrap(buffer, DataType.INT32, 2, 1);
      buffer.setIntLE(8, 9).release();

      assertThat(buffer.refCnt()).isOne();
      assertThat(tensor.toIntArray()).containsExactly(2, 9);
    }
    assertThat(buffer.refCnt()).isZero();
    assertThatThrownBy(tensor::toIntArray).hasMessageContaining("closed");
  }

  @Test
  void aBufferThatCannotBeViewedIsRefusedAndOneThatMovedThrows() {
    ByteBuf buffer = Unpooled.directBuffer(8).writeLong(1);
    try (Lease lease = Lease.open()) {
      assertThatThrownBy(() -> lease.wrap(Unpooled.buffer().writeLong(1), DataType.INT64, 1, 1))
          .hasMessageContaining("directBuffer()");
      assertThatThrownBy(() -> lease.wrap(buffer, DataType.INT64, 2, 1))
          .hasMessageContaining("needs 16 bytes");
      assertThat(buffer.refCnt()).isOne();

      Tensor tensor = lease.wrap(buffer, DataType.INT64, 1, 1);
      buffer.writeZero(1 << 20).release();
      assertThatThrownBy(tensor::toLongArray).hasMessageContaining("has grown");
    }
  }

  @Test
  void aChannelKeepsATensorsMemoryUntilItHasWrittenIt() {
    long before = Device.cpu().memory().leased();
    EmbeddedChannel channel = new EmbeddedChannel();
    try (Lease lease = Lease.open()) {
      Tensor tensor = lease.copy(Tensor.of(1, 2), Device.cpu());
      Future<?> _ = channel.write(tensor.retainedByteBuf());
      tensor.setLong(1, 0, 7);
    }
    try (Lease lease = Lease.open()) {
      lease.copy(Tensor.of(5, 5), Device.cpu());
    }
    ByteBuf sent = channel.flushOutbound().readOutbound();

    assertThat(List.of(sent.readIntLE(), sent.readIntLE())).containsExactly(1, 7);
    assertThat(Device.cpu().memory().leased()).isGreaterThan(before);
    ByteBuffer raw = sent.nioBuffer(0, 8);
    sent.release();
    assertThat(Device.cpu().memory().leased()).isLessThanOrEqualTo(before);
    assertThatThrownBy(raw::getInt).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aViewOfATensorIsWrappedOnlyIfItKeepsTheMemoryOfAnotherLease() {
    try (Lease receiver = Lease.open()) {
      Tensor received;
      try (Lease sender = Lease.open()) {
        Tensor tensor = sender.copy(Tensor.of(1, 2), Device.cpu());
        ByteBuf view = tensor.byteBuf();
        for (ByteBuf buffer :
            List.of(view, view.slice(), Unpooled.wrappedBuffer(view.nioBuffer()))) {
          assertThatThrownBy(() -> receiver.wrap(buffer, DataType.INT32, 2, 1))
              .hasMessageContaining("is a view of a tensor");
        }
        ByteBuf retained = tensor.retainedByteBuf();
        assertThatThrownBy(() -> sender.wrap(retained, DataType.INT32, 2, 1))
            .hasMessageContaining("is a view of a tensor");
        received = receiver.wrap(retained, DataType.INT32, 2, 1);
        retained.release();
      }
      Device.cpu().trim();

      assertThat(received.toIntArray()).containsExactly(1, 2);
    }
  }

  @Test
  void aBufferWhoseArenaHasClosedThrows() {
    try (Lease lease = Lease.open()) {
      Tensor tensor;
      try (Arena arena = Arena.ofShared()) {
        ByteBuf buffer = Tensor.wrap(arena.allocate(8, 8), DataType.INT64, 1, 1).byteBuf();
        tensor = lease.wrap(buffer, DataType.INT64, 1, 1);
      }
      assertThatThrownBy(tensor::toLongArray).hasMessageContaining("was freed");
    }
  }
}
