package io.graphflux.pipeline;

import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.errors.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells what a user can remedy from the faults of GraphFlux. */
public final class Failures {
  private Failures() {}

  /** Whether the cause is bad input, or a disk, server or memory that gave out. */
  public static boolean isExternal(@Nullable Throwable failure) {
    return switch (failure) {
      case Refusal _, InvalidPathException _, UncheckedIOException _, IOException _ -> true;
      case OutOfDeviceMemoryException _, OutOfMemoryError _ -> true;
      case IllegalArgumentException e -> isExternal(e.getCause());
      case null, default -> isBusError(failure);
    };
  }

  /** A failure's message, with the cause and a remedy where the JVM gives none. */
  public static String describe(Throwable failure) {
    if (isBusError(failure)) {
      return "a mapped file could not be read; if it was cut short or replaced while open, restore it and open the data set again";
    }
    if (failure instanceof OutOfMemoryError) {
      return "out of memory in the JVM itself ("
          + failure.getMessage()
          + "); raise the heap with -Xmx, as in GRAPHFLUX_OPTS=-Xmx8g";
    }
    String message = failure instanceof LinkageError ? null : failure.getMessage();
    return Objects.requireNonNullElse(message, failure.toString());
  }

  /** How the JVM reports a mapped page that is gone. */
  private static boolean isBusError(@Nullable Throwable failure) {
    return failure instanceof InternalError
        && String.valueOf(failure.getMessage()).contains("unsafe memory access");
  }
}
