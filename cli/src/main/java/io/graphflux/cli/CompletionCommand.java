package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = "Print tab completion for bash and zsh: source <(graphflux completion)")
final class CompletionCommand implements Runnable {
  private static final Pattern CHOICES = Pattern.compile("_option_args=\\([^)$]*\\)");

  @Spec private @Nullable CommandSpec spec;

  @Override
  public void run() {
    String script = AutoComplete.bash("graphflux", Main.commandLine());
    // Choices are offered as the help spells them, and files wherever there are no choices.
    script = CHOICES.matcher(script).replaceAll(list -> list.group().toLowerCase(Locale.ROOT));
    requireNonNull(spec)
        .commandLine()
        .getOut()
        .println(script.replace("compopt +o default", "compopt -o default"));
  }
}
