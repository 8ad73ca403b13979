package io.graphflux.device;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.internal.memory.Ledger;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TensorTest {
  @Test
  void everyViewThrowsOnceTheLeaseIsClosed() {
    Lease lease = Lease.open();
    Tensor tensor = lease.copy(Tensor.of(1, 2, 3), Device.cpu());
    MemorySegment segment = tensor.segment();
    ByteBuf buffer = tensor.byteBuf();
    assertThat(buffer.getIntLE(4)).isEqualTo(2);
    lease.close();
    lease.close();

    assertThatThrownBy(tensor::toIntArray)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> segment.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> buffer.getIntLE(0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> buffer.getBytes(0, new byte[12]))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> lease.allocate(Device.cpu(), DataType.INT32, 1, 1))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void wholeRowsAreWrittenAndNoOthers() {
    Tensor table = Tensor.zeros(DataType.INT32, 3, 2);
    table.write(1, MemorySegment.ofArray(new int[] {1, 2}));
    assertThatThrownBy(() -> table.write(0, MemorySegment.ofArray(new int[] {3})))
        .isInstanceOf(RuntimeException.class);
    assertThatThrownBy(() -> table.write(2, MemorySegment.ofArray(new int[] {3, 4, 5, 6})))
        .isInstanceOf(RuntimeException.class);
    assertThat(table.toIntArray()).containsExactly(0, 0, 1, 2, 0, 0);
  }

  @Test
  void releasingAByteBufLeavesTheTensorWhole() {
    Tensor tensor = Tensor.of(7);
    tensor.byteBuf().setIntLE(0, 8).release();
    assertThat(tensor.toIntArray()).containsExactly(8);
  }

  @Test
  void tensorsOfOneLeaseDoNotOverlap() {
    try (Lease lease = Lease.open()) {
      List<Tensor> tensors =
          IntStream.range(0, 100)
              .mapToObj(i -> lease.allocate(Device.cpu(), DataType.INT8, (long) i * i * 13, 1))
              .toList();
      IntStream.range(0, 100).forEach(i -> tensors.get(i).segment().fill((byte) i));
      IntStream.range(1, 100)
          .forEach(
              i ->
                  assertThat(IntStream.of(tensors.get(i).toIntArray()).distinct())
                      .containsExactly(i));
    }
  }

  @Test
  void slicesAndShapesAreViews() {
    Tensor matrix = Tensor.ofRows(new float[] {1, 2}, new float[] {3, 4}, new float[] {5, 6});
    matrix.slice(1, 2).reshape(1, 4).setFloat(0, 2, 9);
    assertThat(matrix.toFloatArray()).containsExactly(1, 2, 3, 4, 9, 6);
    assertThatThrownBy(() -> matrix.getFloat(0, 2)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> matrix.slice(2, 2)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void conversionsNeverLoseAValueSilently() {
    assertThatThrownBy(() -> Tensor.ofLongs(1L << 32).toIntArray())
        .isInstanceOf(ArithmeticException.class);
    assertThatThrownBy(() -> Tensor.ofFloats(1.5f).toLongArray()).hasMessageContaining("1.5");
    assertThatThrownBy(() -> Tensor.ofRows(new float[2], new float[3]))
        .hasMessageContaining("row 1 has 3 values");
  }

  @Test
  void memoryThatWorkersCouldNotReadIsRefused() {
    try (Arena confined = Arena.ofConfined()) {
      assertThatThrownBy(() -> Tensor.wrap(confined.allocate(4), DataType.INT32, 1, 1))
          .hasMessageContaining("shared");
    }
  }

  @Test
  void aTensorLargerThanTheMachineIsRefusedWithItsSize() {
    try (Lease lease = Lease.open()) {
      assertThatThrownBy(() -> lease.allocate(Device.cpu(), DataType.INT8, 1L << 50, 1))
          .isInstanceOf(OutOfDeviceMemoryException.class)
          .hasMessageContaining("1,125,899,906,842,624 bytes");
    }
  }

  @Test
  void aDroppedLeaseIsFreedAndCounted() {
    long before = Device.cpu().memory().leased();
    long dropped = Ledger.dropped().count();
    assertThat(Lease.open().allocate(Device.cpu(), DataType.INT8, 1 << 20, 1).rows())
        .isEqualTo(1 << 20);
    for (int i = 0; i < 1000 && Device.cpu().memory().leased() > before; i++) {
      System.gc();
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(Device.cpu().memory().leased()).isEqualTo(before);
    assertThat(Ledger.dropped().count()).isEqualTo(dropped + 1);
  }
}
