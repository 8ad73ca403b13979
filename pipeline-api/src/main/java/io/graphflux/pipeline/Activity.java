package io.graphflux.pipeline;

/**
 * One stretch of work or waiting in a pipeline, as an observer is told of it.
 *
 * @param name a stage's name, {@link #WAITING}, {@link #CONSUMING}, or a kind of work on a GPU
 * @param lane the thread or GPU stream that it ran on
 * @param startNanos on the clock of {@link System#nanoTime()}
 * @param bytes what it added to its batch
 */
public record Activity(
    String name, String lane, long startNanos, long nanos, long bytes, boolean failed) {
  /** The subscriber has asked for a batch and does not have it yet. */
  public static final String WAITING = "waiting";

  /** The subscriber has a batch and has not asked for the next. */
  public static final String CONSUMING = "consuming";

  public long endNanos() {
    return startNanos + nanos;
  }
}
