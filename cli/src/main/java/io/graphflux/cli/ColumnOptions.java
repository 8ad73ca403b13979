package io.graphflux.cli;

import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.Importer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A flag for each role that a column can have. Each lists names, or numbers from 1. */
final class ColumnOptions {
  /** A role, its flag, and the flag's description. */
  private static final String FLAGS =
      """
      SOURCE --source-column Where edges start (default: source, src, from, or the first).
      TARGET --target-column Where edges end (default: target, dst, to, or the second).
      WEIGHT --weight-column Edge weights (default: weight).
      TIME --time-column Times of edges or nodes (default: timestamp, time, date).
      RELATION --relation-column Make an edge type of each value in this column (default: relation).
      ID --id-column Node ids (default: id, or the one that the edges refer to).
      LABEL --label-column Node labels (default: label, class, target, y).
      SPLIT --split-column Each node's set: train, validation or test (default: split).
      FEATURE --feature-columns The feature's columns (default: all other numbers).
      IGNORED --ignore-columns Columns to leave out.
      INDICES --index-columns Columns that list the places of a vector's ones, such as 5,9,11.
      """;

  private final Map<ColumnRole, OptionSpec> flags = new EnumMap<>(ColumnRole.class);

  @Spec
  void declare(CommandSpec mixin) {
    for (String line : FLAGS.lines().toList()) {
      String[] words = line.split(" ", 3);
      OptionSpec.Builder list = OptionSpec.builder(words[1]).type(List.class).splitRegex(",");
      flags.put(
          ColumnRole.valueOf(words[0]), list.paramLabel("NAME").description(words[2]).build());
    }
    flags.values().forEach(mixin::addOption);
  }

  void configure(Importer importer) {
    flags.forEach(
        (role, flag) ->
            importer.columns(role, Objects.requireNonNullElse(flag.getValue(), List.of())));
  }
}
