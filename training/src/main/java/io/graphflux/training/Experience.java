package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a model was trained on, and the refusal of uses that would give a misleading result. */
final class Experience {
  private final Graph graph;
  private final FeatureStore features;
  private final Inputs inputs;
  private final boolean links;
  private final Map<FeatureKey, WeakReference<Feature>> finite = new HashMap<>();
  private final Map<String, String> meaning;
  private @Nullable ItemSet trainedOn;
  private Sight sight = Sight.OWN;
  private boolean timed;

  /** The link task of a checkpoint, while it is not known which links that held out. */
  private @Nullable String lostTask;

  Experience(Model.Builder recipe, Inputs inputs) {
    this.graph = recipe.graph;
    this.features = recipe.features;
    this.inputs = inputs;
    links = recipe.objective instanceof Objective.Links;
    meaning = new LinkedHashMap<>(Recipe.meaning(recipe));
    meaning.putAll(meaningOn(graph));
  }

  /** The graph that the model was built on. */
  Graph graph() {
    return graph;
  }

  /** Those of the features it was built on that it reads. */
  Map<FeatureKey, Feature> features() {
    Map<FeatureKey, Feature> read = new LinkedHashMap<>();
    inputs.keys().forEach(key -> read.put(key, features.get(key)));
    return read;
  }

  /** The bound that the training seeds were under, if they saw only their past. */
  @Nullable Temporal time() {
    return sight.time();
  }

  /** Takes over what a checkpoint's model could see, once its weights are this one's. */
  void follow(Checkpoint saved) {
    timed = saved.fingerprint(Fingerprints.TIMES).filter(Fingerprints.PAST::equals).isPresent();
    Origin.of(graph).stream()
        .flatMap(origin -> origin.tasks().stream())
        .filter(
            task -> saved.setting(Fingerprints.TASK).filter(task.data().name()::equals).isPresent())
        .forEach(task -> sight = new Sight(task, Sight.Role.TRAINING, null, false));
    lostTask =
        links && sight.task() == null ? saved.fingerprint(Fingerprints.TASK).orElse(null) : null;
  }

  /** Checks the items now, before any batch is made of them. */
  void willTrainOn(ItemSet items) {
    Sight own = Sight.of(items, graph);
    try (Lease lease = Lease.open()) {
      willTrainOn(items, own, own.graph(graph.snapshot(lease)));
    }
  }

  void willTrainOn(MiniBatch batch) {
    requireSameNodes(graphOf(batch));
    willTrainOn((ItemSet) Trail.of(batch).source(), Sight.under(batch), graphOf(batch));
  }

  private void willTrainOn(ItemSet items, Sight under, Graph seen) {
    if (!items.equals(trainedOn)) {
      TrainingChecks.check(items, under, CscGraph.of(seen).host(), features());
      trainedOn = items;
    }
    sight = under;
    lostTask = null;
    timed = under.time() != null;
  }

  /** {@code rows} are the batch's inputs. Some activations turn a NaN into a number. */
  void willPredict(MiniBatch batch, Map<String, Value> rows) {
    Graph sampled = graphOf(batch);
    requireSameNodes(sampled);
    Sight under = Sight.under(batch);
    if (links
        && under.task() != null
        && !under.task().isLink()
        && showsHeldOutLinks(CscGraph.of(sampled))) {
      throw Checks.refuse(
          "these seeds belong to a node task, and see the links that this model's task holds out; give them that task's visibility, with ItemSet.with");
    }
    if (timed && under.time() == null && !under.ignoresTimes()) {
      throw Checks.refuse(
          "the model was trained on each seed's past, but these seeds see all times; give them a column \"timestamp\", or accept that with ItemSet.ignoringTimes()");
    }
    if (!Finite.sumOf(rows.values().stream().map(Value::tensor).toList(), false)) {
      TensorLease lease = BaseBatch.of(batch).lease();
      for (String type : rows.keySet()) {
        Tensor nodes = lease.onHost(batch.inputNodes(type));
        Finite.require(
            lease.onHost(rows.get(type).tensor()),
            row -> Finite.ofNode("an input", sampled, type, nodes.getLong(row, 0)));
      }
    }
  }

  /** The part of a graph that layer-wise inference may see. */
  Graph visiblePartOf(Graph whole) {
    requireTypes(whole.edgeTypes());
    if (timed) {
      throw Checks.refuse(
          "the model was trained on each seed's past, and inference over the whole graph would see later edges; use evaluate, predict or embed on batches of seeds with times");
    }
    requireSameNodes(whole);
    if (lostTask != null && Origin.of(whole).isEmpty()) {
      throw Checks.refuse(
          "the weights were trained without the held-out links of the task \"%s\", and this graph is of no data set; first call checkItems with the task's training set, or to use all edges, with that set under Visibility.all()",
          lostTask);
    }
    return links ? withoutHeldOutLinks(whole) : whole;
  }

  /** How many edges a store hides is not known without reading them all. */
  private boolean showsHeldOutLinks(CscGraph sampled) {
    CscGraph fair = withoutHeldOutLinks(sampled.whole());
    return fair.stored() == null
        ? fair.edgeCount() < sampled.edgeCount()
        : !fair.equals(sampled.whole());
  }

  private CscGraph withoutHeldOutLinks(Graph whole) {
    Sight known = isOwn(whole) || Origin.of(whole).isEmpty() ? sight : Sight.OWN;
    return known.forTask(whole, true).ignoringTimes().graph(whole);
  }

  /** Refuses a graph of another kind than the model was built for. */
  void requireTypes(List<EdgeType> given) {
    if (!Set.copyOf(given).equals(Set.copyOf(graph.edgeTypes()))) {
      throw Checks.refuse(
          "the graph has the edge types %s but the model was built for %s; build it on this graph",
          given, graph.edgeTypes());
    }
  }

  void requireFinite() {
    requireFinite(graph, features);
  }

  /** Reads the input features once, and refuses any that is not a number. */
  void requireFinite(Graph nodes, FeatureStore store) {
    for (FeatureKey key : inputs.keys()) {
      Feature feature = store.get(key);
      if (!finite.containsKey(key) || !finite.get(key).refersTo(feature)) {
        Finite.require(feature, "the feature \"" + key.name() + "\"", nodes, key.type());
        finite.put(key, new WeakReference<>(feature));
      }
    }
  }

  /** What the weights stand for. Only a model that agrees on this can take them. */
  Map<String, String> meaning() {
    return Ordered.copy(meaning);
  }

  private Map<String, String> meaningOn(Graph nodes) {
    return Origin.of(nodes)
        .map(origin -> origin.meaning(inputs.embeddings().keySet(), inputs.keys()))
        .orElse(Map.of());
  }

  private void requireSameNodes(Graph other) {
    Map<String, String> found = isOwn(other) ? Map.of() : meaningOn(other);
    for (String what : found.keySet()) {
      if (meaning.containsKey(what) && !meaning.get(what).equals(found.get(what))) {
        throw Checks.refuse(
            "the model was built for other %s than this data set has; use one with the same, in the same order",
            what);
      }
    }
  }

  private boolean isOwn(Graph other) {
    return CscGraph.of(other).root().equals(CscGraph.of(graph).root());
  }

  static Graph graphOf(MiniBatch batch) {
    return ((Layered) batch).layers().graph();
  }
}
