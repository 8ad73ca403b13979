package io.graphflux.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The most memory that this process has had resident. */
final class PeakMemory {
  private static final Path STATUS = Path.of("/proc/self/status");

  private PeakMemory() {}

  /** In MiB, or NaN, which JSON shows as null, on a system without {@code /proc}. */
  static Number mebibytes() {
    if (!Files.exists(STATUS)) {
      return Double.NaN;
    }
    try {
      String status = Files.readString(STATUS, StandardCharsets.ISO_8859_1);
      return Long.parseLong(status.replaceFirst("(?s).*\nVmHWM:\\s*(\\d+).*", "$1")) >> 10;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
