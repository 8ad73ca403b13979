package io.graphflux.training;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.deep.Appnp;
import io.graphflux.internal.deep.Gat;
import io.graphflux.internal.deep.Gcn;
import io.graphflux.internal.deep.Gcnii;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.sage.Sage;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.TrainingChecks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What follows from a builder's settings, and how checkpoints store them. */
final class Recipe {
  static final String LAYERS = "layers";
  static final String NORMALIZED = "normalized features";
  static final String EMBEDDING_WIDTH = "embedding width";

  private Recipe() {}

  /** {@code feat}, or the only node feature that is not the label. */
  static String usualFeature(FeatureStore features) {
    List<String> names = usableFeatures(features);
    return names.size() == 1 ? names.getFirst() : "feat";
  }

  static List<String> usableFeatures(FeatureStore features) {
    return features.keys().stream()
        .filter(key -> key.domain() == FeatureKey.Domain.NODE && !TrainingChecks.isLabel(key))
        .map(FeatureKey::name)
        .distinct()
        .toList();
  }

  /** The node types that have the input feature. */
  static long typesWithInputs(Model.Builder recipe) {
    return recipe.graph.nodeTypes().stream()
        .filter(type -> recipe.features.keys().contains(FeatureKey.node(type, recipe.feature)))
        .count();
  }

  static Shape shape(Model.Builder recipe) {
    int outputs =
        switch (recipe.objective) {
          case Objective.Classes(int count) -> count;
          case Objective.Labels labels -> labels.count();
          case Objective.Links() -> recipe.hidden;
        };
    // Starting at the odds of one label a node keeps the first steps from bending every weight to
    // "no".
    float bias =
        recipe.objective instanceof Objective.Labels ? (float) -StrictMath.log(outputs) : 0;
    return new Shape(
        recipe.layers, recipe.hidden, outputs, recipe.dropout, recipe.weightDecay, bias);
  }

  /** {@code widths} are those of each node type's inputs. */
  static Network network(Model.Builder recipe, Parameters parameters, Map<String, Integer> widths) {
    Graph graph = recipe.graph;
    if (recipe.architecture != Architecture.SAGE
        && (graph.nodeTypes().size() != 1 || graph.edgeTypes().size() != 1)) {
      throw Checks.refuse(
          "model: %s takes one node type and one edge type, and this graph has %d and %d; use sage, which is relational",
          recipe.architecture, graph.nodeTypes().size(), graph.edgeTypes().size());
    }
    int inputs = widths.values().iterator().next();
    Shape shape = shape(recipe);
    return switch (recipe.architecture) {
      case SAGE -> new Sage(parameters, graph.edgeTypes(), widths, shape);
      case GCN -> new Gcn(parameters, inputs, shape);
      case GAT -> new Gat(parameters, inputs, shape);
      case APPNP -> new Appnp(parameters, inputs, shape);
      case GCNII -> new Gcnii(parameters, inputs, shape);
    };
  }

  /** Whatever decides the weights, under the names that checkpoints store. */
  static Map<String, String> settings(Model.Builder recipe, boolean hasEmbeddings) {
    Map<String, Object> all = new TreeMap<>();
    all.put("architecture", recipe.architecture);
    all.put("feature", recipe.feature);
    all.put(NORMALIZED, recipe.normalize);
    all.put(LAYERS, recipe.layers);
    all.put("hidden width", recipe.hidden);
    all.put(EMBEDDING_WIDTH, hasEmbeddings ? recipe.embeddingWidth : 0);
    all.put("dropout", recipe.dropout);
    all.put("learning rate", recipe.learningRate);
    all.put("weight decay", recipe.weightDecay);
    all.put("clipping norm", recipe.clipNorm);
    all.put("seed", recipe.seed);
    return Ordered.mapValues(all, String::valueOf);
  }

  /** The reverse of {@link #settings}. */
  static Model.Builder read(Checkpoint saved, Model.Builder recipe) {
    saved.setting("feature").ifPresent(recipe::feature);
    return recipe
        .architecture(
            saved.parse(
                "architecture", name -> Architecture.valueOf(name.toUpperCase(Locale.ROOT))))
        .layers(saved.parse(LAYERS, Integer::valueOf))
        .hidden(saved.parse("hidden width", Integer::valueOf))
        .embeddingWidth(saved.parse(EMBEDDING_WIDTH, Integer::valueOf))
        .normalizeFeatures(saved.parse(NORMALIZED, Boolean::valueOf))
        .dropout(saved.parse("dropout", Double::valueOf))
        .learningRate(saved.parse("learning rate", Double::valueOf))
        .weightDecay(saved.parse("weight decay", Double::valueOf))
        .clipNorm(saved.parse("clipping norm", Double::valueOf))
        .seed(saved.parse("seed", Long::valueOf));
  }

  /** What the weights compute, whatever trained them. Checkpoints store these words. */
  static Map<String, String> meaning(Model.Builder recipe) {
    String predicts =
        switch (recipe.objective) {
          case Objective.Classes(int count) -> count + " classes";
          case Objective.Labels(int count) -> count + " labels";
          case Objective.Links() -> "links";
        };
    Map<String, String> meaning = new LinkedHashMap<>();
    meaning.put(LAYERS, recipe.layers + " of " + recipe.architecture);
    meaning.put("outputs", predicts);
    meaning.put("inputs", typesWithInputs(recipe) == 0 ? "no feature" : recipe.feature);
    Origin.of(recipe.graph).stream()
        .flatMap(origin -> origin.tasks().stream().map(TaskSets::data))
        .filter(
            task ->
                !task.link()
                    && predicts.equals(
                        task.classCount() + (task.multilabel() ? " labels" : " classes")))
        .forEach(
            task ->
                meaning.put(
                    "classes of the task " + task.name(),
                    task.classNames().isEmpty() ? "numbers" : task.classNames().toString()));
    return meaning;
  }
}
