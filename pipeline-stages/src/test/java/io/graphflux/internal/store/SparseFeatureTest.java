package io.graphflux.internal.store;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparseFeatureTest {
  private static final int ROWS = 300;
  private static final int COLUMNS = 131;

  private final TensorLease lease = new TensorLease();

  @AfterEach
  void close() {
    lease.close();
  }

  @ParameterizedTest
  @CsvSource({"0,true", "0.02,true", "0.11,true", "0.14,false", "1,false"})
  void rowsHaveTheBitsOfTheTable(double density, boolean sparse) {
    Tensor table = table(density);
    Feature feature = SparseFeature.orPlain(table, lease);
    int[] ids = new SplittableRandom(2).ints(700, 0, ROWS).toArray();

    assertThat(feature instanceof SparseFeature).isEqualTo(sparse);
    for (Tensor wanted : List.of(Tensor.of(ids), Tensor.ofLongs(ROWS - 1, 0, 0), Tensor.of())) {
      assertThat(bits(feature, wanted)).isEqualTo(bits(Feature.of(table), wanted));
    }
  }

  @Test
  void anUpdateIsReadBack() {
    Feature feature = SparseFeature.orPlain(table(0.02), lease);
    Tensor values = table(1).slice(0, 1);
    feature.update(Tensor.of(7), values);

    assertThat(bits(feature, Tensor.of(7))).isEqualTo(values.segment().toArray(JAVA_INT));
  }

  @Test
  void anUpdateThroughAPlacedFeatureThatSharesTheTableIsReadBack() {
    Feature feature = SparseFeature.orPlain(table(0.02), lease);
    Tensor values = table(1).slice(0, 1);
    feature.to(Device.cpu(), lease).update(Tensor.of(7), values);

    assertThat(bits(feature, Tensor.of(7))).isEqualTo(values.segment().toArray(JAVA_INT));
  }

  @Test
  void anIdOutOfRangeIsRefused() {
    Feature feature = SparseFeature.orPlain(table(0.02), lease);

    assertThatThrownBy(() -> bits(feature, Tensor.of(ROWS)))
        .hasMessageContaining("the id 300 is outside the range 0..299");
  }

  /** Its non-zeros have any bits, negative zero among them. */
  private Tensor table(double density) {
    SplittableRandom random = new SplittableRandom(1);
    Tensor table = lease.allocate(Device.cpu(), DataType.FLOAT32, ROWS, COLUMNS);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      int bits = i % 5 == 0 ? Integer.MIN_VALUE : random.nextInt();
      table.segment().setAtIndex(JAVA_INT, i, random.nextDouble() < density ? bits : 0);
    }
    return table;
  }

  private int[] bits(Feature feature, Tensor ids) {
    Tensor out = lease.allocate(Device.cpu(), DataType.FLOAT32, ids.rows(), COLUMNS);
    out.segment().fill((byte) 1);
    feature.read(ids, out);
    return out.segment().toArray(JAVA_INT);
  }
}
