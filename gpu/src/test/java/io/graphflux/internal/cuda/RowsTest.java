package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.DenseTensor;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gathers, scatters and copies. */
class RowsTest extends GpuTestBase {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 6, 12, 128, 129, 130, 136, 400, 1028})
  void rowsOfAnySizeAndAlignmentAreGathered(int rowBytes) {
    Tensor table = randomBytes(101, rowBytes);
    for (Device place : List.of(cuda, pinned)) {
      for (Tensor ids : List.of(randomInts(300, 100, 1), Tensor.ofLongs(99, 0, 99), Tensor.of())) {
        assertSameBits(
            "rows on " + place,
            device -> {
              Tensor shifted =
                  lease.place(table, device.equals(cuda) ? place : device).slice(1, 100);
              return List.of(RowKernels.select(shifted, lease.on(device, ids), lease));
            });
      }
    }
  }

  @Test
  void theLastOfRepeatedIdsWinsAnUpdate() {
    assertSameBits(
        "update",
        device -> {
          Tensor table = lease.copy(randomFloats(50, 3, 1), device);
          Feature.of(table).update(randomInts(400, 40, 2), randomFloats(400, 3, 3));
          return List.of(table);
        });
  }

  @Test
  void aTableLargerThanTheStagingBufferMakesTheRoundTrip() {
    Tensor table = randomBytes(41_001, 1000);
    assertThat(lease.onHost(lease.place(table, cuda)).segment().mismatch(table.segment()))
        .isEqualTo(-1);
  }

  @Test
  void aCopyMayOverlapItself() {
    DenseTensor numbers = lease.copy(Tensor.of(1, 2, 3, 4), cuda);
    numbers.slice(1, 3).copyFrom(numbers.slice(0, 3));
    assertThat(ints(numbers)).containsExactly(1, 1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(longs = {5, -1, 4294967299L, Long.MIN_VALUE})
  void anIdOutOfRangeIsRefusedAsOnTheCpu(long id) {
    Tensor table = lease.place(numberedRows(lease, 5, 40), pinned);
    assertThatThrownBy(() -> RowKernels.select(table, lease.on(cuda, Tensor.ofLongs(0, id)), lease))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("the id " + id + " is outside the range 0..4");
    assertThat(floats(RowKernels.select(table, lease.on(cuda, Tensor.of(4)), lease)))
        .containsOnly(4);
  }

  private static Tensor randomBytes(int rows, int columns) {
    byte[] bytes = new byte[rows * columns];
    new SplittableRandom(columns).nextBytes(bytes);
    Tensor table = Tensor.zeros(DataType.UINT8, rows, columns);
    table.segment().copyFrom(MemorySegment.ofArray(bytes));
    return table;
  }
}
