package io.graphflux.pipeline;

import io.graphflux.batch.BatchPosition;
import java.util.Objects;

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
            + describe(cause),
        cause);
    this.stage = stage;
  }

  /** The name of the stage that failed. */
  public String stage() {
    return stage;
  }

  private static String describe(Throwable cause) {
    if (cause instanceof InternalError) {
      // How the JVM reports a bus error on a mapped page.
      return "a mapped file could not be read; if it was cut short or replaced while open, restore it and open the data set again";
    }
    if (cause instanceof OutOfMemoryError) {
      return "out of memory ("
          + cause.getMessage()
          + "); lower the batch size or the fanouts, or raise the heap with -Xmx";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
  }
}
