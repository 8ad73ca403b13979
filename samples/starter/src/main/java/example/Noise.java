package example;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.pipeline.Stage;
import java.util.SplittableRandom;

/** A stage of your own. */
final class Noise {
  private Noise() {}

  /** Moves each value of a node feature by less than {@code size}, the same way in every run. */
  static Stage<MiniBatch, MiniBatch> on(String feature, float size) {
    return Stage.of(
        "noise",
        batch -> {
          SplittableRandom random = new SplittableRandom(batch.position().randomSeed("noise"));
          Tensor rows = batch.nodeFeature(feature);
          for (long row = 0; row < rows.rows(); row++) {
            for (int column = 0; column < rows.columns(); column++) {
              rows.setFloat(
                  row, column, rows.getFloat(row, column) + random.nextFloat(-size, size));
            }
          }
          return batch;
        });
  }
}
