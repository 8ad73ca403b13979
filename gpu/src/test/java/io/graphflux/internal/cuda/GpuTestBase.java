package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * Gives each test an accelerator. Afterwards no memory may be left, and the emulated driver must
 * have seen no race, early free or bad call.
 */
abstract class GpuTestBase {
  Accelerator accelerator;
  Device cuda;
  Device pinned;
  TensorLease lease;

  @BeforeEach
  final void openAccelerator() {
    Emulator.loadOrSkip();
    accelerator = Accelerator.open(AcceleratorOptions.defaults());
    cuda = accelerator.device();
    pinned = accelerator.pinned();
    lease = new TensorLease();
  }

  @AfterEach
  final void nothingIsLeft() {
    if (accelerator == null) {
      return;
    }
    Emulator.reset();
    lease.close();
    accelerator.close();
    String violations = Emulator.isActive() ? Emulator.takeViolations() : "";
    assertThat(violations).isEmpty();
    assertThat(List.of(cuda.memory(), pinned.memory())).containsOnly(new MemoryUse(0, 0, 0));
    if (Emulator.isActive()) {
      assertThat(Stream.of("deviceBytes", "pinnedBytes", "handles").map(Emulator::get))
          .containsOnly(0L);
    }
  }

  /** The same tensors from both devices, bit for bit. */
  final void assertSameBits(String what, Function<Device, List<Tensor>> compute) {
    List<Tensor> expected = compute.apply(Device.cpu());
    List<Tensor> actual = compute.apply(cuda);
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < expected.size(); i++) {
      assertThat(lease.onHost(actual.get(i)).segment().mismatch(expected.get(i).segment()))
          .as("first byte that differs in result %d of %s", i, what)
          .isEqualTo(-1);
    }
  }

  /** The same float32 tensors from both devices, up to rounding. */
  final void assertClose(String what, Function<Device, List<Tensor>> compute) {
    List<Tensor> expected = compute.apply(Device.cpu());
    List<Tensor> actual = compute.apply(cuda);
    for (int i = 0; i < expected.size(); i++) {
      float[] wanted = expected.get(i).toFloatArray();
      double largest =
          IntStream.range(0, wanted.length).mapToDouble(j -> Math.abs(wanted[j])).max().orElse(0);
      assertThat(floats(actual.get(i)))
          .as("result %d of %s", i, what)
          .containsExactly(wanted, within((float) (2e-5 * largest + 1e-6)));
    }
  }

  final float[] floats(Tensor tensor) {
    return lease.onHost(tensor).toFloatArray();
  }

  final int[] ints(Tensor tensor) {
    return lease.onHost(tensor).toIntArray();
  }

  /** A float32 table that GraphFlux allocated, whose row {@code i} is filled with {@code i}. */
  static Tensor numberedRows(TensorLease owner, int rows, int columns) {
    Tensor table = owner.allocateTable(Device.cpu(), DataType.FLOAT32, rows, columns);
    for (int i = 0; i < rows * columns; i++) {
      int row = i / columns;
      table.setFloat(row, i % columns, (float) row);
    }
    return table;
  }

  static Tensor randomInts(int count, int bound, long seed) {
    return Tensor.of(new SplittableRandom(seed).ints(count, 0, bound).toArray());
  }

  static Tensor randomFloats(int rows, int columns, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    float[] values = new float[rows * columns];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat(-2, 2);
    }
    return Tensor.ofFloats(values).reshape(rows, columns);
  }
}
