package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.fit.Schedule;
import io.graphflux.training.Metric;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that save a run and go on with it. */
final class CheckpointOptions {

  /** The mixins of {@code train} whose flags decide the weights. */
  private static final List<String> DECISIVE =
      List.of("model", "sampling", "links", "times", "history");

  /** These change no weight, or a fingerprint covers them. */
  private static final Set<String> HARMLESS =
      Set.of("--num-workers", "--prefetch", "--history-dir", "--ignore-times", "--equal-times");

  @Option(
      names = "--checkpoint",
      paramLabel = "DIR",
      description = "Save the run here after each epoch.")
  private @Nullable Path folder;

  @Option(
      names = "--checkpoint-batches",
      paramLabel = "N",
      description = "Also save every N batches within an epoch (default: 500).")
  int batches = Schedule.DEFAULT.checkpointBatches();

  @Option(names = "--resume", description = "Go on from the newest checkpoint, if there is one.")
  private boolean resume;

  /** Refuses flags that contradict each other or would overwrite a run. */
  void check() {
    if (folder == null && resume) {
      throw Checks.refuse("--resume needs the run's folder; add --checkpoint DIR");
    }
    if (folder != null && !resume && !Checkpoints.in(folder).isEmpty()) {
      throw Checks.refuse(
          "%s already holds checkpoints; add --resume to go on from them, or choose another folder",
          folder);
    }
  }

  /** The folder, which the caller closes, or null if none was named. */
  @Nullable Checkpoints open(
      CommandSpec command, TrainingData loaded, TrainingJob job, Metric metric, Output output) {
    if (folder == null) {
      return null;
    }
    if (resume) {
      List<Path> saved = Checkpoints.in(folder);
      output.notice(
          saved.isEmpty()
              ? "No checkpoint in " + folder + " yet: starting from the beginning."
              : "Resuming from " + saved.getLast() + ".");
    }
    Map<String, String> settings = new LinkedHashMap<>(Map.of("a graph of", loaded.summary()));
    Stream.concat(
            DECISIVE.stream()
                .map(command.mixins()::get)
                .filter(Objects::nonNull)
                .flatMap(mixin -> mixin.options().stream()),
            Stream.of("--seed", "--feature-scale").map(command::findOption))
        .filter(option -> !HARMLESS.contains(option.longestName()) && option.getValue() != null)
        .forEach(option -> settings.put(option.longestName(), "" + option.getValue()));
    settings.put("--task", loaded.task().name());
    settings.put("--layers", Integer.toString(job.layers()));
    settings.put("a training set of", Long.toString(loaded.task().train().size()));
    return Checkpoints.open(
        folder, settings, Ordered.with(job.fingerprints(), "metrics", metric.toString()));
  }
}
