package io.graphflux.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The most memory that this process has had resident. */
final class PeakMemory {
  private static final Path STATUS = Path.of("/proc/self/status");

  private PeakMemory() {}

  /** In MiB, or NaN, which JSON shows as null, on a system without {@code /proc}. */
  static Number mebibytes() {
    if (!Files.exists(STATUS)) {
      return Double.NaN;
    }
    try (Stream<String> lines = Files.lines(STATUS)) {
      return Long.parseLong(
              lines
                  .filter(line -> line.startsWith("VmHWM:"))
                  .findFirst()
                  .orElseThrow()
                  .replaceAll("\\D", ""))
          >> 10;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
