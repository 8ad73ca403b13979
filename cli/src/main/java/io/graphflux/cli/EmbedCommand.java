package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.TaskTimes;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a saved model, or a checkpoint's best weights, on what its task may see. */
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
      description = "The folder that train saved to, or a model saved from Java.")
  private Path checkpoints = Path.of("");

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FILE",
      description = "A .jsonl, .csv or .tsv with ids, or a .npy with a row per node.")
  private Path out = Path.of("");

  @Option(
      names = "--predictions",
      description = "Write class probabilities or quantities, not embeddings.")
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
      NodeRowsFile file = target.sparing(loaded.data().files());
      Model model = open(saved, loaded, output);
      String nodeType = nodeType(model, loaded);
      ItemSet items = items(model, saved, loaded, nodeType);
      Device device = loaded.placement().featureDevice();
      FeatureStore all =
          predictions
              ? model.infer(loaded.graph(), loaded.features(), items, device, lease)
              : model.embed(loaded.graph(), loaded.features(), items, device, lease);
      Feature rows = all.get(FeatureKey.node(nodeType, Model.OUTPUT));
      Tensor seeds = items.column(nodeType, "seeds");
      IntFunction<Object> ids =
          model.objective() instanceof Objective.Graphs
              ? row -> seeds.getLong(row, 0)
              : loaded.data().nodeIds(nodeType)::idOf;
      file.write(rows, ids, predictions ? model : null);
      if (IntStream.range(0, (int) rows.rows()).mapToObj(ids).anyMatch(file::escapes)) {
        output.notice(
            "Ids that a spreadsheet would calculate have an apostrophe before them; a .jsonl file has them as they are.");
      }
      output.result(
          new TreeMap<>(
              Map.of("out", out.toString(), "nodes", rows.rows(), "columns", rows.columns())),
          "Wrote %d rows of %d numbers to %s.",
          rows.rows(),
          rows.columns(),
          out);
    }
  }

  private Model open(Checkpoint saved, TrainingData loaded, Output output) {
    Model model;
    if (saved.describesModel()) {
      model =
          loaded.own(Model.open(saved, loaded.placement().modelDevice(), common.threads()), output);
    } else {
      model = loaded.build(loaded.modelBuilder().settingsOf(saved), common);
      model.loadBest(saved);
    }
    if (!saved.hasFingerprints()) {
      output.notice(
          "This checkpoint of 0.1.0 does not say which nodes and classes it stands for. Use the data set that it was trained on.");
    }
    long unknown = model.unknownNodeCount(loaded.graph());
    if (unknown > 0) {
      output.notice(
          unknown
              + " nodes are new to the model, so their rows follow from their neighbours alone.");
    }
    if (saved.setting("decoder").filter("perceptron"::equals).isPresent()
        && model.objective() instanceof Objective.Links) {
      output.notice(
          "These rows are for a perceptron. For a vector index, train with --decoder dot.");
    }
    return model;
  }

  /** All nodes of the type, at their times if training had any; or the graphs of the task. */
  private ItemSet items(Model model, Checkpoint saved, TrainingData loaded, String nodeType) {
    if (window != null || TaskTimes.areIn(saved)) {
      TaskTimes times = new TaskTimes(loaded.task(), loaded.graph());
      Temporal time = times.boundOf(saved, window);
      if (time != null) {
        return times.allNodes(nodeType, time);
      }
    }
    if (model.objective() instanceof Objective.Graphs) {
      return graphs(loaded.data(), nodeType);
    }
    Tensor all = Tensor.of(IntStream.range(0, loaded.graph().nodeCount(nodeType)).toArray());
    return ItemSet.builder().add(nodeType, Map.of("seeds", all)).build().ignoringTimes();
  }

  /** By number, those that a task lists, and those that nodes name as their {@code graph_id}. */
  private static ItemSet graphs(Dataset data, String type) {
    Map<Integer, int[]> ranges = new TreeMap<>();
    FeatureKey key = FeatureKey.node(type, "graph_id");
    if (data.features().keys().contains(key)) {
      int[] all = IntStream.range(0, data.graph().nodeCount(type)).toArray();
      int[] graphOf = data.features().read(key, all).toIntArray();
      for (int node : all) {
        ranges.computeIfAbsent(graphOf[node], _ -> new int[] {node, node})[1] = node + 1;
      }
    }
    for (Task task : data.tasks().stream().filter(Task::isGraphLevel).toList()) {
      for (ItemSet set : List.of(task.train(), task.validation(), task.test())) {
        for (int row = 0; row < set.size(); row++) {
          ranges.put(
              (int) set.column("seeds").getLong(row, 0),
              set.column("nodes").slice(row, 1).toIntArray());
        }
      }
    }
    if (ranges.isEmpty()) {
      throw Checks.refuse(
          "embed: the model predicts for whole graphs, and this data set has none; import a collection");
    }
    int[] numbers = ranges.keySet().stream().mapToInt(Integer::intValue).toArray();
    int[] nodes = ranges.values().stream().flatMapToInt(IntStream::of).toArray();
    return ItemSet.builder()
        .add(
            type,
            Map.of(
                "seeds", Tensor.of(numbers), "nodes", Tensor.of(nodes).reshape(numbers.length, 2)))
        .build();
  }

  private String nodeType(Model model, TrainingData loaded) {
    boolean links = model.objective().isForLinks();
    if (predictions && links) {
      throw Checks.refuse(
          "embed: the model predicts links, not nodes; leave out --predictions, or score pairs in Java with Model.open, loader and predict");
    }
    List<String> trained =
        model.itemTypes().isEmpty() ? loaded.task().train().types() : model.itemTypes();
    List<String> labelled = links ? loaded.graph().nodeTypes() : trained;
    List<String> known = predictions ? labelled : loaded.graph().nodeTypes();
    Checks.requireKnown(predictions ? "labelled node type" : "node type", type, known);
    if (type == null && labelled.size() != 1) {
      throw Checks.refuse("embed: the node types are %s; choose one with --type", labelled);
    }
    return type == null ? labelled.getFirst() : type;
  }
}
