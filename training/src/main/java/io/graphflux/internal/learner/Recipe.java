package io.graphflux.internal.learner;

import io.graphflux.device.Device;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Network;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.deep.Appnp;
import io.graphflux.internal.deep.Gat;
import io.graphflux.internal.deep.Gcn;
import io.graphflux.internal.deep.Gcnii;
import io.graphflux.internal.sage.Sage;
import io.graphflux.internal.visibility.Origin;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The one implementation of {@link Model.Builder}. */
public final class Recipe implements Model.Builder {
  private static final int MAX_WIDTH = 1 << 16;

  final Graph graph;
  final FeatureStore features;
  final Objective objective;
  Architecture architecture = Architecture.SAGE;
  String feature = "feat";
  int layers = 3;
  int hidden = 256;
  int embeddingWidth = 64;
  double dropout = 0.5;
  double learningRate = 0.001;
  double weightDecay;
  double clipNorm;
  long seed;
  int threads = Runtime.getRuntime().availableProcessors();
  Device device = Device.cpu();

  public Recipe(Graph graph, FeatureStore features, Objective objective) {
    this.graph = graph;
    this.features = features;
    this.objective = objective;
  }

  @Override
  public Recipe architecture(Architecture architecture) {
    this.architecture = architecture;
    return this;
  }

  @Override
  public Recipe feature(String name) {
    feature = name;
    return this;
  }

  @Override
  public Recipe layers(int count) {
    layers = Checks.oneTo("model", "the number of layers", count, 1024);
    return this;
  }

  @Override
  public Recipe hidden(int width) {
    hidden = Checks.oneTo("model", "the hidden width", width, MAX_WIDTH);
    return this;
  }

  @Override
  public Recipe embeddingWidth(int width) {
    embeddingWidth =
        width == 0 ? 0 : Checks.oneTo("model", "the embedding width", width, MAX_WIDTH);
    return this;
  }

  @Override
  public Recipe dropout(double probability) {
    if (!(probability >= 0 && probability < 1)) {
      throw Checks.refuse("model: the dropout is %s; use at least 0 and less than 1", probability);
    }
    dropout = probability;
    return this;
  }

  @Override
  public Recipe learningRate(double rate) {
    learningRate = amount("the learning rate", rate);
    return this;
  }

  @Override
  public Recipe weightDecay(double factor) {
    weightDecay = amount("the weight decay", factor);
    return this;
  }

  @Override
  public Recipe clipNorm(double norm) {
    clipNorm = amount("the clipping norm", norm);
    return this;
  }

  @Override
  public Recipe seed(long seed) {
    this.seed = seed;
    return this;
  }

  @Override
  public Recipe threads(int count) {
    threads = Checks.oneTo("model", "the number of threads", count, 4096);
    return this;
  }

  @Override
  public Recipe device(Device device) {
    this.device = device;
    return this;
  }

  @Override
  public Learner build() {
    if (inputKeys().isEmpty()
        && features.keys().stream()
            .anyMatch(
                key -> key.domain() == FeatureKey.Domain.NODE && !TrainingChecks.isLabel(key))) {
      throw Checks.refuse(
          "model: no node type has the feature \"%s\"; name one of %s, or give an empty store to learn embeddings",
          feature, features.keys());
    }
    ModelSize.requireRoom(this);
    Parameters parameters = new Parameters(device, seed);
    try {
      return new Learner(this, parameters);
    } catch (RuntimeException | Error e) {
      parameters.close();
      throw e;
    }
  }

  Shape shape() {
    int outputs =
        switch (objective) {
          case Objective.Classes(int count) -> count;
          case Objective.Labels labels -> labels.count();
          case Objective.Links() -> hidden;
        };
    // Starting at the odds of one label a node keeps the first steps from bending every weight to
    // "no".
    float outputBias = objective instanceof Objective.Labels ? (float) -StrictMath.log(outputs) : 0;
    return new Shape(layers, hidden, outputs, dropout, weightDecay, outputBias);
  }

  /** {@code widths} are those of each node type's inputs. */
  Network network(Parameters parameters, Map<String, Integer> widths) {
    if (architecture != Architecture.SAGE
        && (graph.nodeTypes().size() != 1 || graph.edgeTypes().size() != 1)) {
      throw Checks.refuse(
          "model: %s takes one node type and one edge type, and this graph has %d and %d; use sage, which is relational",
          architecture, graph.nodeTypes().size(), graph.edgeTypes().size());
    }
    int inputs = widths.values().iterator().next();
    return switch (architecture) {
      case SAGE -> new Sage(parameters, graph.edgeTypes(), widths, shape());
      case GCN -> new Gcn(parameters, inputs, shape());
      case GAT -> new Gat(parameters, inputs, shape());
      case APPNP -> new Appnp(parameters, inputs, shape());
      case GCNII -> new Gcnii(parameters, inputs, shape());
    };
  }

  /** Whatever decides the weights, for telling one run's checkpoints from another's. */
  Map<String, String> describe() {
    return new TreeMap<>(
        Map.of(
            "architecture", architecture.toString(),
            "feature", feature,
            "dropout", Double.toString(dropout),
            "learning rate", Double.toString(learningRate),
            "weight decay", Double.toString(weightDecay),
            "clipping norm", Double.toString(clipNorm),
            "seed", Long.toString(seed),
            "layers", Integer.toString(layers)));
  }

  /** What the weights compute, whatever trained them. Checkpoints store these words. */
  Map<String, String> meaning() {
    String predicts =
        switch (objective) {
          case Objective.Classes(int count) -> count + " classes";
          case Objective.Labels(int count) -> count + " labels";
          case Objective.Links() -> "links";
        };
    Map<String, String> meaning = new LinkedHashMap<>();
    meaning.put("layers", layers + " of " + architecture);
    meaning.put("outputs", predicts);
    meaning.put("inputs", inputKeys().isEmpty() ? "no feature" : feature);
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
    return meaning;
  }

  private List<FeatureKey> inputKeys() {
    return graph.nodeTypes().stream()
        .map(type -> FeatureKey.node(type, feature))
        .filter(features.keys()::contains)
        .toList();
  }

  private static double amount(String name, double value) {
    if (!(value >= 0 && value <= Float.MAX_VALUE)) {
      throw Checks.refuse("model: %s is %s; use a finite number of 0 or more", name, value);
    }
    return value;
  }

  /** How {@link Model#builder} finds this class. */
  public static final class Provider implements Model.Provider {
    @Override
    public Model.Builder builder(Graph graph, FeatureStore features, Objective objective) {
      return new Recipe(graph, features, objective);
    }
  }
}
