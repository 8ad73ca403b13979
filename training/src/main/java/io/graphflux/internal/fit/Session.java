package io.graphflux.internal.fit;

import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.learner.Fingerprints;
import java.util.Map;
import java.util.function.LongConsumer;

/** One way to train, as {@link EpochLoop} sees it. All calls come from one thread. */
public interface Session {
  /** The model's tensors. The loop keeps the best weights, and puts them back when it ends. */
  Parameters parameters();

  /** What a checkpoint must have been made for, as {@link Fingerprints} says it. */
  Map<String, String> fingerprints();

  /**
   * Every tensor that decides how training goes on, by name, with no write to it pending. A
   * checkpoint reads them, and resuming overwrites them before the first epoch.
   */
  default Map<String, Tensor> state() {
    return parameters().state();
  }

  /**
   * Trains on an epoch from the batch {@code firstBatch} on, and returns the whole epoch's mean
   * loss.
   *
   * @param stepped may be told, between steps, how many of the epoch's batches are done, which
   *     allows a checkpoint there. A session that never calls it always starts at batch 0.
   */
  double trainEpoch(int epoch, long firstBatch, LongConsumer stepped);

  /** The validation metric, of which more is better; NaN if there is no validation set. */
  double validate();
}
