package io.graphflux.cli;

import io.graphflux.importer.Importer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how {@code import} reads tables. */
final class TableOptions {
  @Mixin private ColumnOptions columns = new ColumnOptions();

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
      description = "The label of a node without one (default: nothing, NA, -1 or -100).")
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
    columns.configure(importer.encoding(encoding));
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
