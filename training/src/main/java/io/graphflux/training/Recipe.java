package io.graphflux.training;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.deep.Appnp;
import io.graphflux.internal.deep.Gat;
import io.graphflux.internal.deep.Gcn;
import io.graphflux.internal.deep.Gcnii;
import io.graphflux.internal.inference.EdgeInput;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.sage.Sage;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.TrainingChecks;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What follows from a builder's settings, and how checkpoints store them. */
final class Recipe {
  static final String LAYERS = "layers";
  static final String NORMALIZED = "normalized features";
  static final String EMBEDDING_WIDTH = "embedding width";

  static final String EDGE_FEATURE = "edge feature";
  static final String DECODER = "decoder";
  static final String CLASS_WEIGHTS = "class weights";
  static final String SCHEDULE = "schedule";
  static final String NONE = "none";

  private static final Pattern OBJECTIVE =
      Pattern.compile("(\\d+) (classes|labels|quantities)( of graphs)?");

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

  /** The one that was named, or else {@code feat} if edges have it and the network can read it. */
  static @Nullable String edgeFeature(Model.Builder recipe) {
    if (recipe.edgeFeatureNamed) {
      return recipe.edgeFeature;
    }
    boolean given =
        recipe.features.keys().stream()
            .anyMatch(key -> key.equals(FeatureKey.edge(key.type(), "feat")));
    return given && recipe.architecture == Architecture.SAGE ? "feat" : null;
  }

  /** Refuses settings that would have no effect on this data, or that it does not suit. */
  static void check(Model.Builder recipe, Schema schema) {
    if (schema.typesWith(Schema.Kind.FEATURE).isEmpty()
        && !usableFeatures(recipe.features).isEmpty()) {
      throw Checks.refuse(
          "model: no node type has the feature \"%s\"; name one of %s, or give an empty store to learn embeddings",
          recipe.feature, recipe.features.keys());
    }
    if (edgeFeature(recipe) != null && !schema.readsEdges()) {
      throw Checks.refuse(
          "model: no edge type has the feature \"%s\"; name an edge feature among %s",
          edgeFeature(recipe), recipe.features.keys());
    }
    if (recipe.architecture != Architecture.SAGE && schema.readsEdges()) {
      throw Checks.refuse("model: %s reads no edge features; use sage", recipe.architecture);
    }
    if (recipe.architecture != Architecture.SAGE
        && (schema.nodes().size() != 1 || schema.edges().size() != 1)) {
      throw Checks.refuse(
          "model: %s takes one node type and one edge type, and this graph has %d and %d; use sage, which is relational",
          recipe.architecture, schema.nodes().size(), schema.edges().size());
    }
    List<String> learned = schema.typesWith(Schema.Kind.EMBEDDING);
    if (recipe.sum != null && !learned.isEmpty()) {
      throw Checks.refuse(
          "model: the nodes%s have no input feature, and learned embeddings are not shared between workers; give every node type the feature",
          Checks.ofType(learned.getFirst()));
    }
    if (recipe.objective instanceof Objective.Graphs && !learned.isEmpty()) {
      throw Checks.refuse(
          "model: each node is in one graph, so what its embedding learns is of no use for other graphs; use an embedding width of 0");
    }
  }

  static Shape shape(Model.Builder recipe) {
    int outputs = Head.passesOn(recipe.objective) ? recipe.objective.count() : recipe.hidden;
    // Starting at the odds of one label a node keeps the first steps from bending every weight to
    // "no".
    float bias =
        recipe.objective instanceof Objective.Labels ? (float) -StrictMath.log(outputs) : 0;
    return new Shape(
        recipe.layers, recipe.hidden, outputs, recipe.dropout, recipe.weightDecay, bias);
  }

  static Network network(
      Model.Builder recipe, Parameters parameters, Schema schema, Map<EdgeType, EdgeInput> edges) {
    Map<String, Integer> widths = Ordered.mapValues(schema.nodes(), Schema.Input::width);
    int inputs = widths.values().iterator().next();
    Shape shape = shape(recipe);
    boolean onlyEmbeddings = schema.typesWith(Schema.Kind.EMBEDDING).size() == widths.size();
    return switch (recipe.architecture) {
      case SAGE -> new Sage(parameters, schema.edgeTypes(), widths, edges, onlyEmbeddings, shape);
      case GCN -> new Gcn(parameters, inputs, shape);
      case GAT -> new Gat(parameters, inputs, shape);
      case APPNP -> new Appnp(parameters, inputs, shape);
      case GCNII -> new Gcnii(parameters, inputs, shape);
    };
  }

  /** Whatever decides the weights, under the names that checkpoints store. */
  static Map<String, String> settings(Model.Builder recipe, Schema schema) {
    Map<String, Object> all = new TreeMap<>();
    all.put("architecture", recipe.architecture);
    all.put("feature", recipe.feature);
    all.put(NORMALIZED, recipe.normalize);
    all.put(LAYERS, recipe.layers);
    all.put("hidden width", recipe.hidden);
    all.put(
        EMBEDDING_WIDTH,
        schema.typesWith(Schema.Kind.EMBEDDING).isEmpty() ? 0 : recipe.embeddingWidth);
    all.put("dropout", recipe.dropout);
    all.put("learning rate", recipe.learningRate);
    all.put("weight decay", recipe.weightDecay);
    all.put("clipping norm", recipe.clipNorm);
    all.put("seed", recipe.seed);
    all.put(EDGE_FEATURE, Objects.toString(edgeFeature(recipe), NONE));
    all.put(
        CLASS_WEIGHTS,
        recipe.classWeights.length == 0
            ? NONE
            : Checkpoint.brief(Arrays.toString(recipe.classWeights)));
    all.put(SCHEDULE, recipe.schedule == null ? NONE : "your own");
    if (recipe.objective.isForLinks()) {
      all.put(DECODER, recipe.decoder);
    }
    return Ordered.mapValues(all, String::valueOf);
  }

  /**
   * The reverse of {@link #settings}, but for the schedule and class weights, which only training
   * uses.
   */
  static Model.Builder read(Checkpoint saved, Model.Builder recipe) {
    saved.setting("feature").ifPresent(recipe::feature);
    if (recipe.objective.isForLinks()) {
      recipe.decoder(saved.parse(DECODER, name -> Decoder.valueOf(name.toUpperCase(Locale.ROOT))));
    }
    return recipe
        .edgeFeature(saved.setting(EDGE_FEATURE).filter(name -> !name.equals(NONE)).orElse(null))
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

  /** Checkpoints store these words. */
  static String words(Objective objective) {
    return switch (objective) {
      case Objective.Classes(int count) -> count + " classes";
      case Objective.Labels(int count) -> count + " labels";
      case Objective.Quantities(int count) -> count + " quantities";
      case Objective.Links() -> "links";
      case Objective.LinkQuantity() -> "a quantity of links";
      case Objective.Graphs(Objective each) -> words(each) + " of graphs";
    };
  }

  /** The reverse of {@link #words}. */
  static Objective objective(String words) {
    Matcher counted = OBJECTIVE.matcher(words);
    if (!counted.matches()) {
      return Stream.of(new Objective.Links(), new Objective.LinkQuantity())
          .filter(links -> words(links).equals(words))
          .findFirst()
          .orElseThrow();
    }
    int count = Integer.parseInt(counted.group(1));
    Objective each =
        switch (counted.group(2)) {
          case "classes" -> new Objective.Classes(count);
          case "labels" -> new Objective.Labels(count);
          default -> new Objective.Quantities(count);
        };
    return counted.group(3) == null ? each : new Objective.Graphs(each);
  }

  /** What the weights compute on a graph, whatever trained them. Checkpoints store these words. */
  static Map<String, String> meaning(Model.Builder recipe, Schema schema, Graph graph) {
    String predicts = words(recipe.objective);
    Map<String, String> meaning = new LinkedHashMap<>();
    meaning.put(LAYERS, recipe.layers + " of " + recipe.architecture);
    meaning.put("outputs", predicts);
    meaning.put(
        "inputs", schema.typesWith(Schema.Kind.FEATURE).isEmpty() ? "no feature" : recipe.feature);
    Origin.of(graph).stream()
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
    Set<String> embedded = new LinkedHashSet<>(schema.typesWith(Schema.Kind.EMBEDDING));
    Origin.of(graph)
        .ifPresent(origin -> meaning.putAll(origin.meaning(embedded, Inputs.keys(recipe, schema))));
    return Ordered.mapValues(meaning, Checkpoint::brief);
  }
}
