package io.graphflux.internal.fit;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.history.History;
import io.graphflux.internal.memory.Backend;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a graph is cut into batches, and where its histories are.
 *
 * @param prefetch the last stage of every pipeline
 * @param directory holds mapped histories; null keeps them in memory
 */
public record PartPlan(
    Partition partition,
    int partsPerBatch,
    long seed,
    Stage<MiniBatch, MiniBatch> prefetch,
    @Nullable Path directory) {
  public PartPlan {
    Checks.atLeast("histories", "the number of parts per batch", partsPerBatch, 1);
  }

  /** A history that a model on {@code device} can exchange rows with. */
  public History history(int columns, Device device, Lease lease) {
    return directory == null
        ? History.allocate(partition, columns, Backend.of(device).staging(), lease)
        : History.mapped(partition, columns, directory, lease);
  }
}
