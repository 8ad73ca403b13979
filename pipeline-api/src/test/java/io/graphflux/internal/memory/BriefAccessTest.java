package io.graphflux.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BriefAccessTest {
  private final Lease lease = Lease.open();
  private final Tensor tensor = lease.copy(Tensor.of(1, 2, 3), Device.cpu());
  private final MemorySegment.Scope arena = BriefAccess.call(() -> tensor.segment().scope());

  @Test
  void aLeaseThatLentNoSegmentClosesWithoutItsArenaAndStillThrows() {
    long leased = Device.cpu().memory().leased();
    Tensor slice = tensor.slice(1, 2);
    assertThat(tensor.toIntArray()).containsExactly(1, 2, 3);
    assertThat(slice.getFloat(1, 0)).isEqualTo(3);
    lease.close();

    assertThat(arena.isAlive()).isTrue();
    assertThat(Device.cpu().memory().leased()).isLessThan(leased);
    List<ThrowingCallable> uses =
        List.of(
            slice::segment,
            slice::byteBuf,
            slice::retainedByteBuf,
            slice::toIntArray,
            slice::toLongArray,
            slice::toFloatArray,
            () -> slice.getLong(0, 0),
            () -> slice.getDouble(0, 0),
            () -> slice.setLong(0, 0, 1),
            () -> tensor.reshape(1, 3).segment(),
            () -> DenseTensor.of(slice).address(),
            () -> TensorLease.of(lease).arena(),
            () -> BriefAccess.call(slice::segment));
    uses.forEach(use -> assertThatThrownBy(use).hasMessageContaining("closed"));
    assertThat(tensor.toString()).endsWith("closed");
  }

  @Test
  void aSegmentThatWasHandedOutDiesWithTheLease() {
    MemorySegment kept = tensor.slice(1, 1).segment();
    assertThat(tensor.getLong(0, 0)).isEqualTo(1);
    lease.close();
    assertDead(kept);
  }

  @Test
  void aTablesSegmentDiesWithTheLeaseHoweverItWasTaken() {
    Tensor table = TensorLease.of(lease).allocateTable(Device.cpu(), DataType.INT32, 3, 1);
    MemorySegment kept = BriefAccess.call(table::segment);
    lease.close();
    assertDead(kept);
  }

  @Test
  void closingDuringAnAccessStopsIt() {
    BriefAccess.run(
        () -> {
          MemorySegment inUse = tensor.segment();
          onAnotherThread(lease::close);
          assertDead(inUse);
        });
  }

  @Test
  void anAccessThatEndsDoesNotHideOneThatGoesOn() {
    BriefAccess.run(
        () -> {
          MemorySegment inUse = tensor.segment();
          onAnotherThread(() -> assertThat(tensor.toIntArray()).hasSize(3));
          lease.close();
          assertDead(inUse);
        });
  }

  @Test
  void aUsersActionIsNoPartOfTheAccessThatRunsIt() {
    List<MemorySegment> kept = new ArrayList<>();
    Lease other = Lease.open();
    other.onClose(() -> kept.add(tensor.segment()));
    BriefAccess.run(other::close);
    lease.close();
    assertDead(kept.getFirst());
  }

  @Test
  void aReaderThatRacesWithCloseNeverSeesTheNextLeasesValues() throws InterruptedException {
    lease.close();
    for (int round = 0; round < 300; round++) {
      Lease own = Lease.open();
      Tensor zeros = own.copy(Tensor.of(new int[8192]), Device.cpu());
      CountDownLatch reading = new CountDownLatch(1);
      CompletableFuture<Void> reader =
          CompletableFuture.runAsync(
              () -> {
                while (IntStream.of(zeros.toIntArray()).allMatch(value -> value == 0)) {
                  reading.countDown();
                }
              });
      reading.await();
      own.close();
      try (Lease next = Lease.open()) {
        next.allocate(Device.cpu(), DataType.INT32, 8192, 1).segment().fill((byte) 1);
      }
      assertThatThrownBy(reader::join).hasCauseInstanceOf(IllegalStateException.class);
    }
  }

  private static void onAnotherThread(Runnable work) {
    CompletableFuture.runAsync(work, Thread.ofPlatform()::start).join();
  }

  private static void assertDead(MemorySegment segment) {
    assertThatThrownBy(() -> segment.get(JAVA_INT, 0)).isInstanceOf(IllegalStateException.class);
  }
}
