package io.graphflux.cli;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Architecture;
import io.graphflux.training.HistoryTraining;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of training with historical embeddings. */
final class HistoryOptions {
  private static final int DEFAULT_LAYERS = 2;
  private static final List<String> SAMPLING =
      List.of(
          "--fanout",
          "--batch-size",
          "--sample-mode",
          "--layer-dependency",
          "--batch-dependency",
          "--walk-length");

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
  void check(CommandSpec command, boolean clusters) {
    if (!enabled
        && (directory != null || (!clusters && (source.isGiven() || partsPerBatch != null)))) {
      throw Checks.refuse(
          "--parts, --parts-per-batch, --random-parts, --partition and --history-dir are for histories; add --history, or for all but the last, --sample-mode cluster");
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

  /** Training on batches of parts. {@code prefetch} is the last stage of their pipeline. */
  TrainingJob job(
      TrainingData loaded,
      Metric metric,
      ModelOptions settings,
      Stage<MiniBatch, MiniBatch> prefetch,
      CommonOptions common) {
    Task task = loaded.task();
    Architecture architecture = settings.architecture(Architecture.GCN);
    if (architecture == Architecture.SAGE || task.isLink() || task.isGraphLevel()) {
      throw Checks.refuse(
          "--history serves gcn, gat, appnp and gcnii on node labels; choose one of these, or leave it out");
    }
    int layers = requireNonNullElse(settings.layers, DEFAULT_LAYERS);
    Model model =
        loaded.build(settings.builder(loaded, architecture, metric, common).layers(layers), common);
    Partition partition =
        source.partition(loaded.graph(), PartitionOptions.IMBALANCE, common.seed());
    HistoryTraining.Builder builder =
        HistoryTraining.builder(model, loaded.graph(), loaded.features(), partition)
            .partsPerBatch(requireNonNullElse(partsPerBatch, 1))
            .seed(common.seed())
            .prefetch(
                prefetch.then(BatchProgress.stage(common.output(), "train", loaded::missRate)));
    HistoryTraining training = (directory == null ? builder : builder.mappedIn(directory)).build();
    loaded.resources().onClose(training::close);
    return new TrainingJob(
        model,
        training.trainer(task.train().ignoringTimes()),
        () -> metric.of(training.evaluate(task.validation().ignoringTimes())),
        () -> training.evaluate(task.test().ignoringTimes()));
  }
}
