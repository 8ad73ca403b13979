package io.graphflux.internal.fit;

import io.graphflux.errors.Checks;
import java.io.Serializable;

/**
 * When training stops, and when it is saved.
 *
 * @param patience the epochs without a better validation metric after which it stops
 * @param checkpointBatches the batches between checkpoints; each epoch also ends with one
 */
public record Schedule(int epochs, int patience, int checkpointBatches) implements Serializable {
  public static final Schedule DEFAULT = new Schedule(Integer.MAX_VALUE, 25, 500);

  public Schedule {
    Checks.atLeast("train", "the number of epochs", epochs, 1);
    Checks.atLeast("train", "the early stopping patience", patience, 1);
    Checks.atLeast("train", "the number of batches between checkpoints", checkpointBatches, 1);
  }
}
