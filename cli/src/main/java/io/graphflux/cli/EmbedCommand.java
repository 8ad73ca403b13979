package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Model;
import io.graphflux.training.TaskTimes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Rebuilds a checkpoint's model, and runs its best weights on what its task may see. */
@Command(
    name = "embed",
    description = "Write every node's embedding or prediction, from a checkpoint.")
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
    try (Checkpoint saved = Checkpoint.newest(checkpoints)) {
      embed(saved, target);
    }
  }

  private void embed(Checkpoint saved, NodeRowsFile target) {
    String scale = Objects.toString(requireNonNull(spec).findOption(SCALE).getValue(), "unset");
    String trained = saved.setting(SCALE).orElse(scale);
    if (!scale.equals(trained)) {
      throw Checks.refuse(
          "the checkpoint %s was trained with %s %s, not %s; pass the same",
          saved.path(), SCALE, trained, scale);
    }
    Output output = common.output();
    String task = saved.setting("tasks").orElse(null);
    try (TrainingData loaded = TrainingData.open(folder, task, data, placement, output);
        Lease lease = Lease.open()) {
      Model model = loaded.build(loaded.modelBuilder().settingsOf(saved), common);
      NodeRowsFile file = target.sparing(loaded.data().files());
      String nodeType = nodeType(loaded);
      model.loadBest(saved);
      if (!saved.hasFingerprints()) {
        output.notice(
            "This checkpoint of 0.1.0 does not say which nodes and classes it stands for. Use the data set that it was trained on.");
      }
      TaskTimes times = new TaskTimes(loaded.task(), loaded.graph());
      Temporal time = times.boundOf(saved, window);
      Feature rows =
          time == null
              ? overAllEdges(loaded, model, nodeType, lease)
              : Feature.of(
                  new PastRows(loaded, model, saved)
                      .of(times.allNodes(nodeType, time), predictions, common.seed(), lease));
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

  private Feature overAllEdges(TrainingData loaded, Model model, String nodeType, Lease lease) {
    Graph graph = loaded.graph();
    Tensor all = Tensor.of(IntStream.range(0, graph.nodeCount(nodeType)).toArray());
    ItemSet nodes = ItemSet.builder().add(nodeType, Map.of("seeds", all)).build();
    Device device = loaded.placement().featureDevice();
    FeatureStore rows =
        predictions
            ? model.infer(graph, loaded.features(), nodes, device, lease)
            : model.embed(graph, loaded.features(), nodes, device, lease);
    return rows.get(FeatureKey.node(nodeType, Model.OUTPUT));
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
