package io.graphflux.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class Float32FeatureTest {
  private static final FeatureKey KEY = FeatureKey.node("feat");

  @ParameterizedTest
  @EnumSource(DataType.class)
  void everyTypeWidensToTheValuesItHolds(DataType type) {
    SplittableRandom random = new SplittableRandom(1);
    Tensor table = Tensor.zeros(type, 3000, 7);
    byte[] bytes = new byte[(int) table.bytes()];
    random.nextBytes(bytes);
    table.segment().copyFrom(MemorySegment.ofArray(bytes));
    FeatureStore stored = store(Feature.of(table));
    FeatureStore wide = store(Float32Feature.of(Feature.of(table)));
    for (int count : new int[] {0, 1, 293, 5000}) {
      int[] ids = random.ints(count, 0, 3000).toArray();
      assertThat(wide.read(KEY, ids).dataType()).isEqualTo(DataType.FLOAT32);
      assertThat(
              Arrays.equals(
                  wide.read(KEY, ids).toFloatArray(), stored.read(KEY, ids).toFloatArray()))
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FLOAT16, 1, 0.1, 0.0999755859375",
    "BFLOAT16, 1, 1.01171875, 1.015625",
    "INT8, 0.25, -1.3, -1.25",
    "UINT8, 1, 255, 255"
  })
  void anUpdateIsRoundedToNearest(DataType type, float scale, float value, float expected) {
    FeatureStore wide = store(Float32Feature.of(Feature.of(Tensor.zeros(type, 2, 1)), scale));
    wide.update(KEY, new int[] {1}, Tensor.ofFloats(value));
    assertThat(wide.read(KEY, 1, 0).toFloatArray()).containsExactly(expected, 0);
  }

  @ParameterizedTest
  @CsvSource({"FLOAT16, 70000", "INT8, 128", "INT8, NaN", "UINT8, -1", "BOOL, 2"})
  void anUpdateThatDoesNotFitChangesNothing(DataType type, float value) {
    FeatureStore wide = store(Float32Feature.of(Feature.of(Tensor.zeros(type, 2, 1))));
    assertThatThrownBy(() -> wide.update(KEY, new int[] {0, 1}, Tensor.ofFloats(1, value)))
        .hasMessageContainingAll("row 1", type.toString());
    assertThat(wide.read(KEY, 0, 1).toFloatArray()).containsExactly(0, 0);
  }

  private static FeatureStore store(Feature feature) {
    return FeatureStore.empty().with(KEY, feature);
  }
}
