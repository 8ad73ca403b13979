package io.graphflux.cli;

import java.io.PrintWriter;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A bar with the time left, on a terminal alone. It appears with its first step. */
final class Progress implements AutoCloseable {
  /** Set by the launcher, to the terminal's width, when standard error is one. */
  private final int columns = Integer.getInteger("graphflux.columns", 0);

  private final PrintWriter err;
  private final String task;
  private final long steps;
  private volatile @Nullable ProgressBar bar;

  /** {@code steps} are -1 if unknown. */
  Progress(PrintWriter err, String task, long steps) {
    this.err = err;
    this.task = task;
    this.steps = steps;
  }

  /** Counts one step, and shows {@code detail} after the bar. */
  void step(String detail) {
    if (columns > 0) {
      opened().step().setExtraMessage(detail);
    }
  }

  /** Shows a share of the steps. All of them end the bar, and a later call starts another. */
  void stepTo(double share) {
    if (columns > 0) {
      opened().stepTo((long) (share * (double) steps));
    }
    if (share >= 1) {
      close();
    }
  }

  @Override
  public void close() {
    ProgressBar shown = bar;
    if (shown != null) {
      shown.close();
      synchronized (this) {
        bar = null;
        err.append("\r\033[K").flush();
      }
    }
  }

  private synchronized ProgressBar opened() {
    if (bar == null) {
      bar =
          new ProgressBarBuilder()
              .setTaskName(task)
              .setInitialMax(steps)
              .setStyle(ProgressBarStyle.ASCII)
              .setUpdateIntervalMillis(200)
              .setConsumer(new DelegatingProgressBarConsumer(this::show, columns - 1))
              .build();
    }
    return bar;
  }

  private synchronized void show(String line) {
    if (bar != null) {
      err.append("\r" + line).flush();
    }
  }
}
