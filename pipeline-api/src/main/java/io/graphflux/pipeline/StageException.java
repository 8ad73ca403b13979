package io.graphflux.pipeline;

import io.graphflux.batch.BatchPosition;

/** A stage failed on one batch. The batches before it were delivered, and all others are freed. */
public final class StageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String stage;

  /** The message names the stage and the batch, and repeats that of {@code cause}. */
  public StageException(String stage, BatchPosition position, Throwable cause) {
    super(
        stage
            + " (epoch "
            + position.epoch()
            + ", batch "
            + position.index()
            + "): "
            + Failures.describe(cause),
        cause);
    this.stage = stage;
  }

  /** The name of the stage that failed. */
  public String stage() {
    return stage;
  }
}
