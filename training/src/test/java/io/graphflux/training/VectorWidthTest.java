package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorWidthTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--limit-modules=java.se,jdk.management,jdk.jfr,jdk.unsupported",
        "--add-modules=jdk.incubator.vector -XX:-UseFMA",
        "--add-modules=jdk.incubator.vector -Dgraphflux.vectorBits=128",
        "--add-modules=jdk.incubator.vector -Dgraphflux.vectorBits=512"
      })
  void weightsAreTheSameAtAnyWidthAndWithoutTheVectorApiOrFma(String jvmFlags) throws IOException {
    assertThat(TrainingProcess.start(jvmFlags).inputReader().lines())
        .contains(TrainingProcess.hashes(8));
  }
}
