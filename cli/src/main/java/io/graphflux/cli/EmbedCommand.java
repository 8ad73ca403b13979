package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.learner.Fingerprints;
import io.graphflux.internal.learner.Learner;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Model;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Rebuilds a checkpoint's model, and runs its best weights on what its task may see. */
@Command(
    name = "embed",
    description = "Write every node's embedding or prediction, from a checkpoint of train.")
final class EmbedCommand implements Runnable {
  private static final String SCALE = "--feature-scale";

  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "DATASET",
      description = "A folder with a metadata.yaml.")
  private @Nullable Path folder;

  @Option(
      names = "--checkpoint",
      required = true,
      paramLabel = "DIR",
      description = "The folder that train saved to.")
  private Path checkpoints = Path.of("");

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "A .jsonl, .csv or .tsv with ids, or a .npy with a row per node.")
  private Path out = Path.of("");

  @Option(names = "--predictions", description = "Write class probabilities, not embeddings.")
  private boolean predictions;

  @Option(names = "--type", paramLabel = "T", description = "The node type (default: the task's).")
  private @Nullable String type;

  @Option(
      names = "--time-window",
      paramLabel = "LENGTH",
      description = "Replaces that of training.")
  private @Nullable Long window;

  @Mixin private PlacementOptions placement = new PlacementOptions();
  @Mixin private DataOptions data = new DataOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    NodeRowsFile target = NodeRowsFile.at(out);
    try (CheckpointFile saved = Checkpoints.require(checkpoints)) {
      embed(saved, target);
    }
  }

  private void embed(CheckpointFile saved, NodeRowsFile target) {
    ModelOptions settings = settingsOf(saved);
    Output output = common.output();
    try (TrainingData loaded = TrainingData.open(folder, settings.task, data, placement, output);
        Learner model = (Learner) settings.build(loaded, requireNonNull(settings.layers), common);
        Lease lease = Lease.open()) {
      NodeRowsFile file = target.sparing(loaded.data().files());
      String nodeType = nodeType(loaded);
      model.loadBest(saved);
      if (Fingerprints.wasTimed(saved).isEmpty()) {
        output.notice(
            "This checkpoint of 0.1.0 does not say which nodes and classes it stands for. Use the data set that it was trained on.");
      }
      FeatureStore features = settings.features(loaded);
      Temporal time = TimeOptions.of(saved, window, loaded);
      Feature rows =
          time == null
              ? overAllEdges(loaded, model, features, lease)
                  .get(FeatureKey.node(nodeType, Model.OUTPUT))
              : new PastRows(loaded, model, features, time, saved)
                  .of(nodeType, predictions, common, lease);
      file.write(rows, loaded.data().nodeIds(nodeType), predictions ? loaded.task() : null);
      output.result(
          new TreeMap<>(
              Map.of("out", out.toString(), "nodes", rows.rows(), "columns", rows.columns())),
          "Wrote %d rows of %d numbers to %s.",
          rows.rows(),
          rows.columns(),
          out);
    }
  }

  private FeatureStore overAllEdges(
      TrainingData loaded, Learner model, FeatureStore features, Lease lease) {
    model.experience().follow(loaded.task().train());
    Device device = loaded.placement().featureDevice();
    return predictions
        ? model.infer(loaded.graph(), features, device, lease)
        : model.embed(loaded.graph(), features, device, lease);
  }

  private ModelOptions settingsOf(CheckpointFile saved) {
    Map<String, String> flags = saved.settings();
    if (!flags.containsKey("--layers")) {
      throw Checks.refuse(
          "the checkpoint %s was not written by the train command; read it with Model.loadBest",
          saved.path());
    }
    Object scale = requireNonNull(spec).findOption(SCALE).getValue();
    if (!String.valueOf(scale).equals(flags.get(SCALE))) {
      throw Checks.refuse(
          "the checkpoint %s was trained with %s %s, not %s; pass the same",
          saved.path(), SCALE, flags.get(SCALE), scale);
    }
    ModelOptions settings = new ModelOptions();
    CommandLine parser = new CommandLine(settings).setExpandAtFiles(false);
    parser.parseArgs(
        flags.entrySet().stream()
            .filter(flag -> parser.getCommandSpec().optionsMap().containsKey(flag.getKey()))
            .map(flag -> flag.getKey() + "=" + flag.getValue())
            .toArray(String[]::new));
    return settings;
  }

  private String nodeType(TrainingData loaded) {
    boolean links = loaded.task().isLink();
    if (predictions && links) {
      throw Checks.refuse(
          "embed: the task \"%s\" predicts links, not nodes; leave out --predictions",
          loaded.task().name());
    }
    List<String> labelled = links ? loaded.graph().nodeTypes() : loaded.task().train().types();
    List<String> known = predictions ? labelled : loaded.graph().nodeTypes();
    Checks.requireKnown(predictions ? "labelled node type" : "node type", type, known);
    if (type == null && labelled.size() != 1) {
      throw Checks.refuse("embed: the node types are %s; choose one with --type", labelled);
    }
    return type == null ? labelled.getFirst() : type;
  }
}
