package io.graphflux.cli;

import java.io.PrintWriter;
import java.time.Duration;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/**
 * A bar with the time left. A terminal sees it redrawn in place; a log gets a line now and then.
 */
final class Progress implements AutoCloseable {
  /** Set by the launcher, to the terminal's width, when standard error is one. */
  private static final int COLUMNS = Integer.getInteger("graphflux.columns", 0);

  private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);

  private final PrintWriter err;
  private final ProgressBar bar;
  private long lastLogged = System.nanoTime();
  private boolean closed;

  Progress(PrintWriter err, String task, long steps) {
    this.err = err;
    this.bar =
        new ProgressBarBuilder()
            .setTaskName(task)
            .setInitialMax(steps)
            .setStyle(ProgressBarStyle.ASCII)
            .setUpdateIntervalMillis(200)
            .setConsumer(
                new DelegatingProgressBarConsumer(this::show, COLUMNS > 0 ? COLUMNS - 1 : 120))
            .build();
  }

  /** Counts one step, and shows {@code detail} after the bar. */
  void step(String detail) {
    bar.step().setExtraMessage(detail);
  }

  @Override
  public void close() {
    bar.close();
    synchronized (this) {
      closed = true;
      if (COLUMNS > 0) {
        err.print("\r\033[K");
        err.flush();
      }
    }
  }

  private synchronized void show(String line) {
    if (closed) {
      return;
    }
    if (COLUMNS > 0) {
      err.print("\r" + line);
      err.flush();
    } else if (System.nanoTime() - lastLogged > LOG_INTERVAL.toNanos()) {
      lastLogged = System.nanoTime();
      err.println(line);
    }
  }
}
