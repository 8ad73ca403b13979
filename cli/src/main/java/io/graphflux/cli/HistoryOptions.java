package io.graphflux.cli;

import io.graphflux.errors.Checks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of training with historical embeddings. */
final class HistoryOptions {
  private static final List<String> SAMPLING =
      List.of(
          "--fanout", "--batch-size", "--sample-mode", "--layer-dependency", "--batch-dependency");

  @Option(
      names = "--history",
      description =
          "Train on all edges, in batches of parts, with historical embeddings (default model: gcn).")
  boolean enabled;

  @Mixin PartitionOptions source = new PartitionOptions();

  @Option(
      names = "--parts-per-batch",
      paramLabel = "N",
      description = "Parts in each batch (default: 1).")
  @Nullable Integer partsPerBatch;

  @Option(
      names = "--history-dir",
      paramLabel = "DIR",
      description = "Map the histories from scratch files here (default: keep them in RAM).")
  @Nullable Path directory;

  /** Refuses flags that would have no effect, and what would fail only after partitioning. */
  void check(CommandSpec command) {
    if (!enabled && (source.isGiven() || partsPerBatch != null || directory != null)) {
      throw Checks.refuse(
          "--parts, --parts-per-batch, --random-parts, --partition and --history-dir are for histories; add --history");
    }
    for (String flag : SAMPLING) {
      if (enabled && command.commandLine().getParseResult().hasMatchedOption(flag)) {
        throw Checks.refuse(
            "--history takes all edges of whole parts, so %s does not apply; use --layers and --parts-per-batch",
            flag);
      }
    }
    if (partsPerBatch != null) {
      Checks.atLeast("--parts-per-batch", "the number of parts", partsPerBatch, 1);
    }
    if (directory != null && !Files.isDirectory(directory)) {
      throw Checks.refuse("--history-dir is %s; name a folder that exists", directory);
    }
  }
}
