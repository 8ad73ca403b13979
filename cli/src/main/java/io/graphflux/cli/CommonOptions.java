package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of every command. */
final class CommonOptions {
  private static final int MAX_THREADS = 1024;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(names = "--seed", paramLabel = "N", description = "Seed of all randomness (default: 0).")
  private long seed;

  @Option(names = "--json", description = "Print JSON lines, and nothing else, on standard output.")
  private boolean json;

  private int threads = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Threads to use; results do not depend on it (default: all cores).")
  void setThreads(int count) {
    if (count < 1 || count > MAX_THREADS) {
      throw new picocli.CommandLine.ParameterException(
          requireNonNull(command).commandLine(),
          "--threads is " + count + "; use 1 to " + MAX_THREADS);
    }
    threads = count;
  }

  long seed() {
    return seed;
  }

  int threads() {
    return threads;
  }

  Output output() {
    picocli.CommandLine line = requireNonNull(command).commandLine();
    return new Output(line.getOut(), line.getErr(), json);
  }
}
