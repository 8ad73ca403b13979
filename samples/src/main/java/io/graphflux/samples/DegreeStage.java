package io.graphflux.samples;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.pipeline.Stage;

/** A stage of your own: it adds each seed's number of sampled neighbours as a column. */
public final class DegreeStage {
  private DegreeStage() {}

  public static Stage<SampledBatch, SampledBatch> sampledDegrees() {
    return Stage.of(
        "sampledDegrees",
        batch -> {
          int[] indptr = batch.blocks().getLast().edges().indptr().toIntArray();
          Tensor degrees = batch.allocate(DataType.FLOAT32, batch.seedCount(), 1);
          for (int seed = 0; seed < batch.seedCount(); seed++) {
            degrees.setFloat(seed, 0, (float) (indptr[seed + 1] - indptr[seed]));
          }
          return batch.withColumn("degree", degrees);
        });
  }
}
