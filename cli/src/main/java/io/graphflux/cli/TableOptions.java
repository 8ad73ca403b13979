package io.graphflux.cli;

import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.Importer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The flags that say how {@code import} reads tables. Each column flag lists names, or numbers from
 * 1.
 */
final class TableOptions {
  @Option(
      names = "--source-column",
      paramLabel = "NAME",
      split = ",",
      description = "Where edges start (default: source, src, from, or the first).")
  private List<String> source = new ArrayList<>();

  @Option(
      names = "--target-column",
      paramLabel = "NAME",
      split = ",",
      description = "Where edges end (default: target, dst, to, or the second).")
  private List<String> target = new ArrayList<>();

  @Option(
      names = "--weight-column",
      paramLabel = "NAME",
      split = ",",
      description = "Edge weights (default: weight).")
  private List<String> weight = new ArrayList<>();

  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      split = ",",
      description = "Times of edges or nodes (default: timestamp, time, date).")
  private List<String> time = new ArrayList<>();

  @Option(
      names = "--relation-column",
      paramLabel = "NAME",
      split = ",",
      description = "Make an edge type of each value in this column (default: relation).")
  private List<String> relation = new ArrayList<>();

  @Option(
      names = "--id-column",
      paramLabel = "NAME",
      split = ",",
      description = "Node ids (default: id, or the one that the edges refer to).")
  private List<String> id = new ArrayList<>();

  @Option(
      names = "--label-column",
      paramLabel = "NAME",
      split = ",",
      description = "Node labels (default: label, class, target, y).")
  private List<String> label = new ArrayList<>();

  @Option(
      names = "--split-column",
      paramLabel = "NAME",
      split = ",",
      description = "Each node's set: train, validation or test (default: split).")
  private List<String> split = new ArrayList<>();

  @Option(
      names = "--feature-columns",
      paramLabel = "NAME",
      split = ",",
      description = "The feature's columns (default: all other numbers).")
  private List<String> features = new ArrayList<>();

  @Option(
      names = "--ignore-columns",
      paramLabel = "NAME",
      split = ",",
      description = "Columns to leave out.")
  private List<String> ignored = new ArrayList<>();

  @Option(
      names = "--index-columns",
      paramLabel = "NAME",
      split = ",",
      description = "Columns that list the places of a vector's ones, such as 5,9,11.")
  private List<String> indices = new ArrayList<>();

  @Option(
      names = "--one-id-space",
      description = "Both ends of the edges number the same nodes, whatever they are called.")
  private boolean oneIdSpace;

  @Option(
      names = "--trim-ids",
      negatable = true,
      description = "Whether ids that differ in blanks around them or in accents' form are one.")
  private @Nullable Boolean trimIds;

  @Option(
      names = "--first-id",
      paramLabel = "N",
      description = "The id that the first row of an array describes (default: found out).")
  private @Nullable Integer firstId;

  @Option(
      names = "--unlisted",
      paramLabel = "drop|add",
      description = "Drop the edges to nodes that are not listed, or add those nodes.")
  private Importer.@Nullable Unlisted unlisted;

  @Option(
      names = "--label-kind",
      paramLabel = "KIND",
      description = "classes or quantity (default: found out).")
  private Importer.@Nullable LabelKind labelKind;

  @Option(
      names = "--missing-label",
      paramLabel = "VALUE",
      description = "The label of a node without one (default: nothing, -1 or -100).")
  private @Nullable String missingLabel;

  @Option(
      names = "--header",
      negatable = true,
      description = "Whether text tables start with column names (default: found out).")
  private @Nullable Boolean header;

  @Option(
      names = "--decimal-comma",
      negatable = true,
      description = "Whether 0,5 is one half (default: found out).")
  private @Nullable Boolean decimalComma;

  @Option(
      names = "--delimiter",
      paramLabel = "TEXT",
      description = "A character, several such as ::, tab or space (default: found out).")
  private @Nullable String delimiter;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of text (default: UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description = "The form of dates, such as %%d/%%m/%%Y (default: ISO 8601).")
  private @Nullable String timeFormat;

  void configure(Importer importer) {
    importer
        .columns(ColumnRole.SOURCE, source)
        .columns(ColumnRole.TARGET, target)
        .columns(ColumnRole.WEIGHT, weight)
        .columns(ColumnRole.TIME, time)
        .columns(ColumnRole.RELATION, relation)
        .columns(ColumnRole.ID, id)
        .columns(ColumnRole.LABEL, label)
        .columns(ColumnRole.SPLIT, split)
        .columns(ColumnRole.FEATURE, features)
        .columns(ColumnRole.IGNORED, ignored)
        .columns(ColumnRole.INDICES, indices)
        .encoding(encoding);
    if (oneIdSpace) {
      importer.oneIdSpace();
    }
    Optional.ofNullable(trimIds).ifPresent(importer::trimIds);
    Optional.ofNullable(firstId).ifPresent(importer::firstId);
    Optional.ofNullable(unlisted).ifPresent(importer::unlisted);
    Optional.ofNullable(labelKind).ifPresent(importer::labelKind);
    Optional.ofNullable(missingLabel).ifPresent(importer::missingLabel);
    Optional.ofNullable(header).ifPresent(importer::header);
    Optional.ofNullable(decimalComma).ifPresent(importer::decimalComma);
    Optional.ofNullable(timeFormat).ifPresent(importer::timeFormat);
    Optional.ofNullable(delimiter)
        .map(name -> Map.of("tab", "\t", "\\t", "\t", "space", " ").getOrDefault(name, name))
        .ifPresent(importer::delimiter);
  }
}
