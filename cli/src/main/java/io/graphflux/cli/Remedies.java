package io.graphflux.cli;

import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Remedies as commands that a shell runs. */
final class Remedies {
  private static final Pattern ADVICE =
      Pattern.compile("\\b(?:add|give|use|with) ((--[a-z-]+)(=-?\\w+)?)");

  private Remedies() {}

  static String command(List<String> words) {
    return words.stream()
        .map(word -> quoted(word, File.separatorChar == '\\'))
        .collect(Collectors.joining(" ", "graphflux ", ""));
  }

  /** Windows' own shell knows only double quotes, and takes a backslash as it is. */
  static String quoted(String word, boolean windows) {
    if (windows) {
      return word.matches("[\\w+:./\\\\-]+") ? word : '"' + word.replace("\"", "\"\"") + '"';
    }
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /**
   * The message, and under it the failed command once more for each flag that its remedy names in
   * full. A message of several lines has its own commands.
   */
  static String addTo(String message, CommandLine failed, String... args) {
    if (message.contains("\n") || !message.contains("; ")) {
      return message;
    }
    return ADVICE
        .matcher(message.substring(message.indexOf("; ")))
        .results()
        .filter(
            advice -> {
              OptionSpec flag = failed.getCommandSpec().findOption(advice.group(2));
              return flag != null
                  && !failed.getParseResult().hasMatchedOption(flag)
                  && (flag.typeInfo().isBoolean() || advice.group(3) != null);
            })
        .map(advice -> Stream.concat(Stream.of(args), Stream.of(advice.group(1))).toList())
        .distinct()
        .map(words -> "\n  " + command(words))
        .collect(Collectors.joining("", message, ""));
  }
}
