package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The help of {@code train}: the flags that most runs need, or all of them in groups. */
final class TrainHelp {
  static final String ALL = "--help-all";

  private static final List<String> USUAL =
      List.of(
          "--epochs --model --num-hidden --lr --batch-size --fanout --checkpoint --resume --seed --json"
              .split(" "));

  /** Each mixin of the command, and its title. */
  private static final List<Map.Entry<String, String>> GROUPS =
      List.of(
          Map.entry("model", "The model"),
          Map.entry("batches", "Batches"),
          Map.entry("links", "Links"),
          Map.entry("times", "Times"),
          Map.entry("history", "Histories and parts"),
          Map.entry("checkpoints", "Checkpoints"),
          Map.entry("placement", "The GPU"),
          Map.entry("data", "Storage, caches and downloads"));

  private TrainHelp() {}

  static void install(CommandLine train, boolean all) {
    train
        .getHelpSectionMap()
        .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, all ? TrainHelp::groups : TrainHelp::usual);
  }

  private static String usual(Help help) {
    Stream<OptionSpec> flags = USUAL.stream().map(help.commandSpec()::findOption);
    return group(help, "Usual flags", flags.toList())
        + "%ngraphflux train %s lists the rest, in groups.%n".formatted(ALL);
  }

  private static String groups(Help help) {
    CommandSpec train = help.commandSpec();
    List<OptionSpec> rest = new ArrayList<>(train.options());
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, String> group : GROUPS) {
      List<OptionSpec> own = requireNonNull(train.mixins().get(group.getKey())).options();
      rest.removeAll(own);
      text.append(group(help, group.getValue(), own));
    }
    return group(help, "The run", rest) + text;
  }

  private static String group(Help help, String title, List<OptionSpec> flags) {
    return help.createHeading("%n%s:%n", title)
        + help.optionListExcludingGroups(
            flags, help.createDefaultLayout(), null, help.parameterLabelRenderer());
  }
}
