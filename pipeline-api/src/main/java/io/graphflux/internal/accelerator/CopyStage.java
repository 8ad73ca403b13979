package io.graphflux.internal.accelerator;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.Backend;
import io.graphflux.pipeline.Stage;
import java.util.function.Function;

/** The {@code copyTo} stage. */
public final class CopyStage {
  private CopyStage() {}

  @SuppressWarnings("unchecked") // A copy is a batch of the same kind.
  public static <B extends Batch> Stage<B, B> to(Device device) {
    Function<B, B> copy = batch -> (B) BaseBatch.of(batch).copyTo(device);
    return Backend.of(device).waits() ? Stage.blocking("copyTo", copy) : Stage.of("copyTo", copy);
  }
}
