package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print tab completion for bash and zsh: source <(graphflux completion)")
final class CompletionCommand implements Runnable {
  @Spec private @Nullable CommandSpec spec;

  @Override
  public void run() {
    String script = AutoComplete.bash("graphflux", Main.commandLine());
    requireNonNull(spec).commandLine().getOut().println(script);
  }
}
