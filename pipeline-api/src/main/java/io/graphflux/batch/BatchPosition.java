package io.graphflux.batch;

import io.graphflux.internal.Hash;

/**
 * Where a batch stands in a run. All of its random draws follow from this.
 *
 * @param seed the seed of the item sampler
 * @param epoch counted from 0
 * @param index within the epoch, counted from 0
 * @param batchesPerEpoch on this rank; 2^32 for a stream, whose length is not known
 * @param rank the shard, or 0
 */
public record BatchPosition(long seed, int epoch, long index, long batchesPerEpoch, int rank) {
  /** The number of batches before this one, over all epochs. */
  public long step() {
    return epoch * batchesPerEpoch + index;
  }

  /**
   * A reproducible seed for a stage's own randomness, different for each batch and {@code purpose}.
   */
  public long randomSeed(String purpose) {
    return Hash.of(Hash.of(Hash.of(Hash.of(Hash.key(seed), purpose), rank), epoch), index);
  }
}
