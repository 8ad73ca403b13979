package io.graphflux.cli;

import io.graphflux.internal.files.Draft;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that writes a page about a training run. */
final class ReportOptions {
  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Write curves, a timeline, cache misses and memory to one page.")
  private @Nullable Path file;

  boolean enabled() {
    return file != null;
  }

  /** Refuses before training, not after it. */
  void check() {
    if (file != null) {
      Draft.requireReplaceable(file, "report");
    }
  }

  void write(Supplier<String> page) {
    if (file != null) {
      Draft.writeOutput(file, "report", draft -> Files.writeString(draft, page.get()));
    }
  }
}
