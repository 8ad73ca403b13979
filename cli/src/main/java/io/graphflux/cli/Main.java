package io.graphflux.cli;

import io.graphflux.pipeline.Failures;
import io.graphflux.pipeline.StageException;
import io.graphflux.report.Report;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExecutionException;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The entry point. Bad input, and a failure of a disk or server, end with one message and status 2;
 * anything else is a fault of ours. No message repeats a password.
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
  static final String VERSION = Report.VERSION;

  static final int BAD_INPUT = 2;
  private static final Pattern LOGIN = Pattern.compile("(?s)(?:.*?://|[\\w=-]*:)(.+@)");

  private static final List<Class<?>> COMMANDS =
      List.of(
          ImportCommand.class,
          TrainCommand.class,
          EmbedCommand.class,
          PredictCommand.class,
          InfoCommand.class,
          SampleCommand.class,
          BenchCommand.class,
          GenerateCommand.class,
          PartitionCommand.class,
          ValkeyLoadCommand.class,
          CompletionCommand.class,
          HelpCommand.class);

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        run(
            new PrintWriter(new StandardOutput(), true, System.out.charset()),
            new PrintWriter(System.err, true, System.err.charset()),
            args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    Consumer<String> complain = text -> err.println("graphflux: " + withoutPasswords(text, args));
    try {
      return commandLine(args)
          .setOut(out)
          .setErr(err)
          .setExecutionStrategy(Main::execute)
          .setParameterExceptionHandler((e, _) -> badArguments(e, complain))
          .setExecutionExceptionHandler(
              (e, command, _) ->
                  failed(e, text -> complain.accept(Remedies.addTo(text, command, args))))
          .execute(args);

    } catch (VirtualMachineError e) {
      return failed(e, complain);
    }
  }

  /** Help is printed outside any command, whose failures alone reach the handler. */
  private static int execute(ParseResult parsed) {
    try {
      return new RunLast().execute(parsed);
    } catch (UncheckedIOException e) {
      throw new ExecutionException(parsed.commandSpec().commandLine(), "help", e);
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
    Optional.ofNullable(line.getSubcommands().get("train"))
        .ifPresent(train -> TrainHelp.install(train, List.of(args).contains(TrainHelp.ALL)));
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true);
  }

  private static int badArguments(ParameterException e, Consumer<String> complain) {
    // What follows an unknown flag may be a secret.
    List<String> unknown =
        e instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched().stream()
                .filter(word -> word.startsWith("-"))
                .limit(1)
                .toList()
            : List.of();
    complain.accept(
        (unknown.isEmpty()
                ? e.getMessage()
                : "Unknown option: '" + unknown.getFirst().replaceFirst("(?s)=.*", "") + "'")
            + (e instanceof UnmatchedArgumentException typo && !typo.getSuggestions().isEmpty()
                ? "; try " + String.join(" or ", typo.getSuggestions()) + ", or see "
                : "; see ")
            + e.getCommandLine().getCommandSpec().qualifiedName()
            + " --help");
    return BAD_INPUT;
  }

  private static int failed(Throwable e, Consumer<String> complain) {
    Throwable cause = e instanceof StageException ? e.getCause() : e;
    if (Failures.isExternal(cause)) {
      complain.accept(
          e instanceof StageException ? String.valueOf(e.getMessage()) : Failures.describe(e));
      return BAD_INPUT;
    }
    StringWriter trace = new StringWriter();
    e.printStackTrace(new PrintWriter(trace));
    complain.accept("a fault of GraphFlux, not of your input: " + trace.toString().strip());
    return 1;
  }

  /** Hides the logins of addresses in {@code args}, also where they were taken for paths. */
  private static String withoutPasswords(String text, String[] args) {
    String hidden = text.replaceAll("(?i)([?&;](password|pwd)=)[^&;\\s']+", "$1***");
    for (String arg : args) {
      Matcher login = LOGIN.matcher(arg);
      if (login.lookingAt()) {
        String secret = login.group(1);
        hidden = hidden.replace(secret, "***@").replace(secret.replaceAll("/+", "/"), "***@");
      }
    }
    return hidden;
  }

  /**
   * Stops the command at the first result that is lost, which a {@link PrintWriter} would hide. A
   * reader that has gone, as {@code head} does, has all that it wants.
   */
  private static final class StandardOutput extends FileOutputStream {
    StandardOutput() {
      super(FileDescriptor.out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        super.write(bytes, offset, length);
      } catch (IOException e) {
        if (String.valueOf(e.getMessage()).matches("(?i).*pipe.*")) {
          throw e;
        }
        throw new UncheckedIOException(
            "standard output cannot be written: "
                + e.getMessage()
                + "; make room, or send it elsewhere",
            e);
      }
    }
  }
}
