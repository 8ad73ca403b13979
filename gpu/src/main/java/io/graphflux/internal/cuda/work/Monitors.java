package io.graphflux.internal.cuda.work;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits that an interrupt must not cut short, because memory is freed after them. */
final class Monitors {
  private Monitors() {}

  /** The caller holds {@code monitor}. An interrupt is kept for later. */
  static void awaitUntil(Object monitor, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      awaitAtMost(monitor, Duration.ZERO);
    }
  }

  /** One wait, for a caller that looks again afterwards. A limit of zero is none. */
  @SuppressWarnings("WaitNotInLoop")
  static void awaitAtMost(Object monitor, Duration limit) {
    boolean interrupted = Thread.interrupted();
    try {
      monitor.wait(limit.toMillis());
    } catch (InterruptedException _) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
