package io.graphflux.cli;

import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.pipeline.StageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/**
 * The entry point. Bad input ends with one message and status 2; anything else is a fault of ours.
 */
@Command(
    name = "graphflux",
    description = "Loads graphs into mini-batches, and trains graph neural networks on them.",
    mixinStandardHelpOptions = true,
    version = "GraphFlux " + Main.VERSION,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpWidth = 100)
public final class Main {
  static final String VERSION = "0.2.0";

  private static final int BAD_INPUT = 2;

  private static final List<Class<?>> COMMANDS =
      List.of(
          SampleCommand.class,
          BenchCommand.class,
          InfoCommand.class,
          GenerateCommand.class,
          ImportCommand.class,
          TrainCommand.class,
          EmbedCommand.class,
          PartitionCommand.class,
          ValkeyLoadCommand.class,
          HelpCommand.class);

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        run(
            new PrintWriter(System.out, true, System.out.charset()),
            new PrintWriter(System.err, true, System.err.charset()),
            args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    try {
      return commandLine(args)
          .setOut(out)
          .setErr(err)
          .setParameterExceptionHandler((e, _) -> badArguments(e, err))
          .setExecutionExceptionHandler((e, _, _) -> failed(e, err))
          .execute(args);
    } catch (OutOfMemoryError e) {
      err.println(
          "graphflux: out of memory ("
              + e.getMessage()
              + "); lower the batch size or the fanouts, or raise the heap with"
              + " GRAPHFLUX_OPTS=-Xmx8g");
      return BAD_INPUT;
    }
  }

  /** Reading every command's annotations is slow, so only one that {@code args} names is read. */
  static CommandLine commandLine(String... args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> command != HelpCommand.class)
            .filter(
                command ->
                    args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    CommandLine line = new CommandLine(new Main());
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true);
  }

  private static int badArguments(ParameterException e, PrintWriter err) {
    err.println(
        "graphflux: "
            + e.getMessage()
            + "; see "
            + e.getCommandLine().getCommandSpec().qualifiedName()
            + " --help");
    return BAD_INPUT;
  }

  private static int failed(Exception e, PrintWriter err) {
    Throwable cause = e instanceof StageException ? e.getCause() : e;
    if (cause instanceof IllegalArgumentException
        || cause instanceof UncheckedIOException
        || cause instanceof IOException
        || cause instanceof OutOfDeviceMemoryException
        || cause instanceof VirtualMachineError) {
      err.println("graphflux: " + e.getMessage());
      return BAD_INPUT;
    }
    e.printStackTrace(err);
    return 1;
  }
}
