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
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a model was trained on, and the refusal of uses that would give a misleading result. */
final class Experience {
  private final Objective objective;
  private final Schema schema;
  private final List<FeatureKey> keys;
  private final Map<String, String> meaning;
  private final Map<FeatureKey, WeakReference<Feature>> finite = new HashMap<>();

  /** What the model was built on. One that was opened has no graph, and an empty store. */
  private final @Nullable Graph graph;

  private final FeatureStore features;

  private @Nullable ItemSet trainedOn;
  private Sight sight = Sight.OWN;
  private @Nullable String taskName;
  private List<String> classNames = List.of();
  private List<String> itemTypes = List.of();
  private List<String> draws = List.of();
  private Map<String, String> times = Map.of();

  /** Whether a checkpoint's link task is all that is known of which links were held out. */
  private boolean lostTask;

  Experience(Model.Builder recipe, Schema schema, Map<String, String> meaning) {
    objective = recipe.objective;
    graph = recipe.graph;
    features = recipe.features;
    keys = Inputs.keys(recipe, schema);
    this.schema = schema;
    this.meaning = meaning;
  }

  /** The graph that the model was built on, if it was. */
  Graph graphOr(Graph otherwise) {
    return graph == null ? otherwise : graph;
  }

  /** Those of the features it was built on that it reads. */
  Map<FeatureKey, Feature> features() {
    Map<FeatureKey, Feature> read = new LinkedHashMap<>();
    keys.stream()
        .filter(features.keys()::contains)
        .forEach(key -> read.put(key, features.get(key)));
    return read;
  }

  /** The fingerprints of the bound that the training seeds were under. */
  Map<String, String> times() {
    return times;
  }

  /** Whether the training seeds saw only their past. */
  boolean isTimed() {
    return Fingerprints.PAST.equals(times.get(Fingerprints.TIMES));
  }

  Optional<String> taskName() {
    return Optional.ofNullable(taskName);
  }

  List<String> itemTypes() {
    return itemTypes;
  }

  List<String> classNames() {
    return classNames;
  }

  /** The stages that chose the nodes and edges of the last batch that it trained on. */
  List<String> draws() {
    return draws;
  }

  /** Takes over what a checkpoint's model could see, once its weights are this one's. */
  void follow(Checkpoint saved) {
    times = saved.under(Checkpoint.FINGERPRINT);
    times.keySet().retainAll(Fingerprints.OF_TIMES);
    taskName = saved.setting(Fingerprints.TASK).orElse(null);
    sight = graph == null ? sight : taskIn(graph).orElse(sight);
    classNames =
        saved.describesModel()
            ? List.copyOf(saved.under(Description.CLASSES).values())
            : classNames(sight);
    draws =
        saved.describesModel()
            ? List.copyOf(saved.under(Description.STAGES).values())
            : Migration.draws(saved);
    itemTypes = List.copyOf(saved.under(Description.ITEMS).values());
    trainedOn = null;
    lostTask =
        graph != null
            && objective.isForLinks()
            && sight.task() == null
            && saved.fingerprint(Fingerprints.TASK).isPresent();
  }

  /** Checks the items now, before any batch is made of them. */
  void willTrainOn(ItemSet items) {
    willTrainOn(items, ownGraph());
  }

  void willTrainOn(ItemSet items, Graph whole) {
    if (items.types().stream().anyMatch(type -> Seeded.areGraphs(items.columns(type)))) {
      return;
    }
    Sight own = Sight.of(items, whole);
    try (Lease lease = Lease.open()) {
      willTrainOn(items, own, own.graph(whole.snapshot(lease)));
    }
  }

  void willTrainOn(MiniBatch batch) {
    requireSameColumns(graphOf(batch));
    willTrainOn((ItemSet) Trail.of(batch).source(), Sight.under(batch), graphOf(batch));
    draws = Sampling.drawsAmong(Trail.of(batch).steps());
  }

  private void willTrainOn(ItemSet items, Sight under, Graph seen) {
    boolean known = items.equals(trainedOn);
    if (!known && !(objective instanceof Objective.Graphs)) {
      TrainingChecks.check(items, under, CscGraph.of(seen).host(), features());
    }
    if (!known || !under.equals(sight)) {
      times = Fingerprints.ofTimes(under.time(), graphOr(CscGraph.of(seen).whole()));
      taskName = under.task() == null ? null : under.task().data().name();
      classNames = under.task() == null ? classNames : classNames(under);
    }
    itemTypes = items.types();
    trainedOn = items;
    sight = under;
    lostTask = false;
  }

  /** Items from no task see no link that this model's task holds out. */
  ItemSet underOwnTask(ItemSet items, Graph other) {
    Visibility stated = items.visibility();
    return stated.source() != null || !objective.isForLinks()
        ? items
        : items.with(new Visibility(sightOn(other), stated.time(), stated.ignoresTimes()));
  }

  void willPredict(MiniBatch batch) {
    Graph sampled = graphOf(batch);
    requireSameColumns(sampled);
    Sight under = Sight.under(batch);
    if (objective.isForLinks()
        && under.task() != null
        && !under.task().isLink()
        && showsHeldOutLinks(CscGraph.of(sampled))) {
      throw Checks.refuse(
          "these seeds belong to a node task, and see the links that this model's task holds out; give them that task's visibility, with ItemSet.with");
    }
    if (isTimed() && under.time() == null && !under.ignoresTimes()) {
      throw Checks.refuse(
          "the model was trained on each seed's past, but these seeds see all times; give them a column \"timestamp\", or accept that with ItemSet.ignoringTimes()");
    }
  }

  /** {@code rows} are the batch's inputs. Some activations turn a NaN into a number. */
  static void requireFinite(MiniBatch batch, Map<String, Value> rows) {
    if (!Finite.sumOf(rows.values().stream().map(Value::tensor).toList(), false)) {
      TensorLease lease = BaseBatch.of(batch).lease();
      for (String type : rows.keySet()) {
        Tensor nodes = lease.onHost(batch.inputNodes(type));
        Finite.require(
            lease.onHost(rows.get(type).tensor()),
            row -> Finite.ofNode("an input", graphOf(batch), type, nodes.getLong(row, 0)));
      }
    }
  }

  /** The part of a graph that layer-wise inference may see. */
  Graph visiblePartOf(Graph whole) {
    requireTypes(whole.edgeTypes());
    if (isTimed()) {
      throw Checks.refuse(
          "the model was trained on each seed's past, and inference over the whole graph would see later edges; give it seeds with times");
    }
    requireSameColumns(whole);
    if (lostTask && Origin.of(whole).isEmpty()) {
      throw Checks.refuse(
          "the weights were trained without the held-out links of the task \"%s\", and this graph is of no data set; first call checkItems with the task's training set, or to use all edges, with that set under Visibility.all()",
          taskName);
    }
    return objective.isForLinks() ? withoutHeldOutLinks(whole) : whole;
  }

  /** How many edges a store hides is not known without reading them all. */
  private boolean showsHeldOutLinks(CscGraph sampled) {
    CscGraph fair = withoutHeldOutLinks(sampled.whole());
    return fair.stored() == null
        ? fair.edgeCount() < sampled.edgeCount()
        : !fair.equals(sampled.whole());
  }

  private CscGraph withoutHeldOutLinks(Graph whole) {
    return sightOn(whole).ignoringTimes().graph(whole);
  }

  /** On another data set, that is the task of the same name, or else its first about links. */
  private Sight sightOn(Graph other) {
    Sight known =
        isOwn(other) || Origin.of(other).isEmpty() ? sight : taskIn(other).orElse(Sight.OWN);
    return known.forTask(other, true);
  }

  private Optional<Sight> taskIn(Graph other) {
    return Origin.of(other).stream()
        .flatMap(origin -> origin.tasks().stream())
        .filter(
            task -> task.data().name().equals(taskName) && task.isLink() == objective.isForLinks())
        .map(task -> new Sight(task, Sight.Role.TRAINING, null, false))
        .findFirst();
  }

  private List<String> classNames(Sight under) {
    List<String> names = under.task() == null ? List.of() : under.task().data().classNames();
    return names.size() == objective.count() && !objective.isRegression() ? names : List.of();
  }

  /** Refuses a graph of another kind than the model was built for. */
  void requireTypes(List<EdgeType> given) {
    if (!Set.copyOf(given).equals(schema.edges().keySet())) {
      throw Checks.refuse(
          "the graph has the edge types %s but the model was built for %s; build it on this graph",
          given, schema.edgeTypes());
    }
  }

  void requireFinite() {
    requireFinite(ownGraph(), features);
  }

  /** Reads the input features once, and refuses any that is not a number. */
  void requireFinite(Graph nodes, FeatureStore store) {
    for (FeatureKey key : keys) {
      Feature feature = store.get(key);
      if (!finite.containsKey(key) || !finite.get(key).refersTo(feature)) {
        Finite.require(feature, key, nodes);
        finite.put(key, new WeakReference<>(feature));
      }
    }
  }

  /** What the weights stand for. Only a model that agrees on this can take them. */
  Map<String, String> meaning() {
    return meaning;
  }

  private void requireSameColumns(Graph other) {
    Map<String, String> found =
        Origin.of(other)
            .filter(_ -> !isOwn(other))
            .map(origin -> origin.meaning(Set.of(), keys))
            .orElse(Map.of());
    found.forEach(
        (what, given) -> {
          if (meaning.containsKey(what) && !meaning.get(what).equals(Checkpoint.brief(given))) {
            throw Checks.refuse(
                "the model was built for other %s than this data set has (%s, not %s); use one with the same, in the same order",
                what, meaning.get(what), Checkpoint.brief(given));
          }
        });
  }

  private boolean isOwn(Graph other) {
    return graph != null && CscGraph.of(other).root().equals(CscGraph.of(graph).root());
  }

  private Graph ownGraph() {
    if (graph == null) {
      throw Checks.refuse(
          "a model that was opened has no graph and features to check beforehand; leave out this call");
    }
    return graph;
  }

  static Graph graphOf(MiniBatch batch) {
    return ((Layered) batch).layers().graph();
  }
}
