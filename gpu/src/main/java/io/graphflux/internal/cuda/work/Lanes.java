package io.graphflux.internal.cuda.work;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.flow.Workers;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The streams of one accelerator. What is not to overlap runs in the model's.
 *
 * @param model for math kernels and matrix products
 * @param features for gathers from pinned tables, which get the bus in turn
 */
public record Lanes(Lane model, List<Lane> samplers, Lane features, Lane upload, Lane download) {
  /**
   * With the four others, these are as many streams as a GPU has queues by default. Streams that
   * share a queue wait for each other's events.
   */
  private static final int SAMPLING_LANES = 4;

  static Lanes open(Driver driver, AcceleratorOptions options) {
    Lane model = new Lane(driver, "model", false);
    return new Lanes(
        model,
        options.overlapGraphFetch()
            ? IntStream.rangeClosed(1, SAMPLING_LANES)
                .mapToObj(number -> new Lane(driver, "sampling " + number, true))
                .toList()
            : List.of(model),
        options.overlapFeatureFetch() ? new Lane(driver, "feature fetch", true) : model,
        options.overlapFeatureFetch() ? new Lane(driver, "upload", true) : model,
        new Lane(driver, "download", true));
  }

  /**
   * Reads of the graph, sampling and compaction, for the calling thread. While one worker waits for
   * in-edges or a count, the others go on with their batches in other lanes.
   */
  public Lane sampling() {
    long number = Workers.number() < 0 ? Thread.currentThread().threadId() : Workers.number();
    return samplers.get(Math.floorMod(number, samplers.size()));
  }

  /**
   * The model's lane if the model has used the lease of {@code result}, otherwise {@code usual}.
   * What a model asks for in mid-step must neither queue behind later batches nor hold them up.
   */
  public Lane orModel(Lane usual, Tensor result) {
    TensorLease lease = DenseTensor.of(result).lease();
    return lease == null ? usual : orModel(usual, lease);
  }

  public Lane orModel(Lane usual, TensorLease results) {
    return LeaseFence.of(results).isUsedByModel() ? model : usual;
  }

  /** Takes back the scratch space of work that has ended. */
  public void poll() {
    distinct().forEach(Lane::poll);
  }

  Stream<Lane> distinct() {
    return Stream.concat(Stream.of(model, features, upload, download), samplers.stream())
        .distinct();
  }
}
