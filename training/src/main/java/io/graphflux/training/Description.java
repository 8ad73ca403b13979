package io.graphflux.training;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.Draft;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Finite;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * What a checkpoint or a model's file holds beside settings and weights, so that {@link Model#open}
 * needs nothing else.
 */
record Description(Map<String, String> settings, Map<String, Tensor> tensors) {
  static final Description NONE = new Description(Map.of(), Map.of());

  static final String CLASSES = "model/classes/";
  static final String ITEMS = "model/items/";
  static final String STAGES = "model/stages/";

  private static final String OBJECTIVE = "model/objective";
  private static final String NODES = "model/nodes/";
  private static final String EDGES = "model/edges/";
  private static final String MEANING = "model/meaning/";
  private static final String IDS = "model/ids/";

  static Description of(Model model) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(OBJECTIVE, Recipe.words(model.objective));
    model.schema.nodes().forEach((type, input) -> settings.put(NODES + type, input.toString()));
    model.schema.edges().forEach((type, width) -> settings.put(EDGES + type, width.toString()));
    model.experience.meaning().forEach((name, value) -> settings.put(MEANING + name, value));

    addList(settings, CLASSES, model.classNames());
    addList(settings, ITEMS, model.itemTypes());
    addList(settings, STAGES, model.experience.draws());
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    model.inputs.embeddings.forEach((type, own) -> tensors.put(IDS + type, own.ids.text()));
    return new Description(settings, tensors);
  }

  static boolean isIn(Checkpoint saved) {
    return saved.setting(OBJECTIVE).isPresent();
  }

  /** The model that a file describes, with its first weights. */
  static Model build(Checkpoint saved, Device device, int threads) {
    if (!isIn(saved)) {
      throw Checks.refuse(
          "%s is of release 0.1.0 or of a model of your own, and does not describe its network; build the model, and call loadBest",
          saved.path());
    }
    Map<String, Schema.Input> nodes = new LinkedHashMap<>();
    saved
        .under(NODES)
        .keySet()
        .forEach(type -> nodes.put(type, saved.parse(NODES + type, Schema.Input::parse)));
    Map<EdgeType, Integer> edges = new LinkedHashMap<>();
    saved
        .under(EDGES)
        .keySet()
        .forEach(type -> edges.put(EdgeType.of(type), saved.parse(EDGES + type, Integer::valueOf)));
    Schema schema = new Schema(nodes, edges);
    return new Model.Builder(null, FeatureStore.empty(), saved.parse(OBJECTIVE, Recipe::objective))
        .settingsOf(saved)
        .device(device)
        .threads(threads)
        .build(
            schema,
            type -> new EmbeddedIds(type, schema.input(type).count(), saved.bytes(IDS + type)),
            saved.under(MEANING));
  }

  /** Writes the settings, this description and the weights to one file, whole or not at all. */
  static void write(Model model, Path file) {
    Description own = of(model);
    Map<String, String> settings = new LinkedHashMap<>(model.settings);

    BiConsumer<String, String> fingerprint =
        (name, value) -> settings.put(Checkpoint.FINGERPRINT + name, value);
    model.experience.meaning().forEach(fingerprint);
    model.experience.times().forEach(fingerprint);
    model.experience.taskName().ifPresent(task -> fingerprint.accept(Fingerprints.TASK, task));
    settings.putAll(own.settings);
    Map<String, Tensor> tensors = new LinkedHashMap<>(own.tensors);
    model
        .parameters()
        .weights()
        .forEach((name, values) -> tensors.put(EpochLoop.BEST + name, values));
    if (!Finite.sumOf(tensors.values(), false)) {
      throw Checks.refuse(
          "%s is not written, because the weights are no longer finite; train with a lower learning rate",
          file);
    }
    Draft.writeOutput(file, "model", draft -> Checkpoint.write(draft, settings, tensors));
  }

  private static void addList(Map<String, String> settings, String prefix, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      settings.put(prefix + i, values.get(i));
    }
  }
}
