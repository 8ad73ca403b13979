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
  private final Map<ColumnRole, OptionSpec> flags = new EnumMap<>(ColumnRole.class);

  @Spec
  void declare(CommandSpec mixin) {
    add(
        ColumnRole.SOURCE,
        "--source-column",
        "Where edges start (default: source, src, from, or the first).");
    add(
        ColumnRole.TARGET,
        "--target-column",
        "Where edges end (default: target, dst, to, or the second).");
    add(ColumnRole.WEIGHT, "--weight-column", "Edge weights (default: weight).");
    add(
        ColumnRole.TIME,
        "--time-column",
        "Times of edges or nodes (default: timestamp, time, date).");
    add(
        ColumnRole.RELATION,
        "--relation-column",
        "Make an edge type of each value in this column (default: relation).");
    add(
        ColumnRole.ID,
        "--id-column",
        "Node ids (default: id, or the one that the edges refer to).");
    add(ColumnRole.LABEL, "--label-column", "Node labels (default: label, class, target, y).");
    add(
        ColumnRole.LINK_LABEL,
        "--link-label-column",
        "Labels of edges to predict, such as ratings.");
    add(
        ColumnRole.SPLIT,
        "--split-column",
        "Each node's set: train, validation or test (default: split).");
    add(
        ColumnRole.FEATURE,
        "--feature-columns",
        "The feature's columns (default: all other numbers).");
    add(ColumnRole.IGNORED, "--ignore-columns", "Columns to leave out.");
    add(
        ColumnRole.INDICES,
        "--index-columns",
        "Columns that list the places of a vector's ones, such as 5,9,11.");
    flags.values().forEach(mixin::addOption);
  }

  void configure(Importer importer) {
    flags.forEach(
        (role, flag) ->
            importer.columns(role, Objects.requireNonNullElse(flag.getValue(), List.of())));
  }

  private void add(ColumnRole role, String flag, String description) {
    OptionSpec.Builder list = OptionSpec.builder(flag).type(List.class).splitRegex(",");
    flags.put(role, list.paramLabel("NAME").description(description).build());
  }
}
