package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags that save a run and go on with it. */
final class CheckpointOptions {
  /** The mixins of {@code train} whose flags decide the batches. The model records its own. */
  private static final List<String> DECISIVE = List.of("batches", "links", "times", "history");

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
  private int batches = 500;

  @Option(names = "--resume", description = "Go on from the newest checkpoint, if there is one.")
  private boolean resume;

  /** Refuses flags that contradict each other or would overwrite a run. */
  void check() {
    Checks.atLeast("train", "the number of batches between checkpoints", batches, 1);
    if (folder == null && resume) {
      throw Checks.refuse("--resume needs the run's folder; add --checkpoint DIR");
    }
    if (folder != null && !resume && !Checkpoint.files(folder).isEmpty()) {
      throw Checks.refuse(
          "%s already holds checkpoints; add --resume to go on from them, or choose another folder",
          folder);
    }
  }

  /** The checkpoint to go on from, which the caller closes. */
  @Nullable Checkpoint resumed(Output output) {
    if (folder == null || !resume) {
      return null;
    }
    List<Path> saved = Checkpoint.files(folder);
    output.notice(
        saved.isEmpty()
            ? "No checkpoint in " + folder + " yet: starting from the beginning."
            : "Resuming from " + saved.getLast() + ".");
    return saved.isEmpty() ? null : Checkpoint.newest(folder);
  }

  /** Records the flags, and has {@code trainer} save and resume if a folder was named. */
  void applyTo(Trainer trainer, CommandSpec command, TrainingData loaded) {
    Stream.concat(
            DECISIVE.stream()
                .flatMap(name -> requireNonNull(command.mixins().get(name)).options().stream()),
            Stream.of(command.findOption("--feature-scale")))
        .filter(option -> !HARMLESS.contains(option.longestName()))
        .forEach(
            option ->
                trainer.setting(
                    option.longestName(), Objects.toString(option.getValue(), "unset")));
    Graph graph = loaded.data().graph();
    trainer
        .setting("a graph of", graph.nodeCount() + " nodes and " + graph.edgeCount() + " edges")
        .setting("a training set of", loaded.task().train().size());
    if (folder != null) {
      trainer.checkpoints(folder, batches);
    }
  }
}
