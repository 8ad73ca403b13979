package io.graphflux.cli;

import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.training.Architecture;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.ClassWeights;
import io.graphflux.training.Decoder;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that decide the model and its optimiser. */
final class ModelOptions {
  @Option(names = "--task", paramLabel = "NAME", description = "The task (default: the first).")
  @Nullable String task;

  @Option(
      names = "--model",
      completionCandidates = Networks.class,
      paramLabel = "NAME",
      description =
          "sage, rsage, gcn, gat, appnp or gcnii (default: sage, which on a typed graph is rsage).")
  @Nullable String model;

  @Option(names = "--layers", paramLabel = "N", description = "Layers (default: one per fanout).")
  @Nullable Integer layers;

  @Option(names = "--num-hidden", paramLabel = "N", description = "Hidden width (default: 256).")
  int hidden = 256;

  @Option(
      names = "--embedding-width",
      paramLabel = "N",
      description =
          "Learned inputs of each node that has no features (default: 64; with times 0, but for recommenders).")
  @Nullable Integer embeddingWidth;

  @Option(names = "--dropout", paramLabel = "P", description = "Dropout (default: 0.5).")
  double dropout = 0.5;

  @Option(
      names = "--lr",
      paramLabel = "RATE",
      description = "Adam's learning rate (default: 0.001).")
  double learningRate = 0.001;

  @Option(names = "--weight-decay", paramLabel = "X", description = "L2 penalty (default: 0).")
  double weightDecay;

  @Option(
      names = "--clip-norm",
      paramLabel = "X",
      description = "Largest norm of the gradients (default: no limit).")
  double clipNorm;

  @Option(
      names = "--feature",
      paramLabel = "NAME",
      description = "The node feature to learn from (default: feat, or the only one but label).")
  @Nullable String feature;

  @Option(names = "--normalize-features", description = "Scale each row of features to a sum of 1.")
  boolean normalize;

  @Option(
      names = "--edge-feature",
      paramLabel = "NAME",
      description =
          "The edge feature in sage's messages, or none (default: feat, if edges have it).")
  @Nullable String edgeFeature;

  @Option(
      names = "--decoder",
      paramLabel = "NAME",
      description =
          "What scores a link: dot or perceptron (default: dot between two node types, or for recall@K and ndcg@K).")
  @Nullable String decoder;

  @Option(
      names = "--class-weights",
      paramLabel = "W,...",
      description = "How much each class counts in the loss, or balanced (default: all alike).")
  @Nullable String classWeights;

  /** Takes from a resumed run the choices that no flag makes, whatever would be picked today. */
  void follow(Checkpoint saved, Task task) {
    edgeFeature =
        Optional.ofNullable(edgeFeature).or(() -> saved.setting("edge feature")).orElse(null);
    if (task.isLink() && decoder == null) {
      decoder = saved.setting("decoder").orElse(null);
    }
  }

  /** A dot product cannot tell a link from its reverse, or one relation from another. */
  Decoder decoder(Task task, Metric metric) {
    if (decoder != null) {
      return Checks.known(
          "--decoder",
          decoder.toLowerCase(Locale.ROOT),
          new TreeMap<>(Map.of("dot", Decoder.DOT, "perceptron", Decoder.PERCEPTRON)));
    }
    List<String> types = task.train().types();
    EdgeType only =
        task.isLink() && types.size() == 1 ? EdgeType.of(types.getFirst()) : EdgeType.UNTYPED;
    boolean suits =
        !task.isRegression()
            && !task.classifiesLinks()
            && !only.source().equals(only.destination());
    return suits || metric.retrieved() > 0 ? Decoder.DOT : Decoder.PERCEPTRON;
  }

  /** Whether links are preferences, which follow from who their ends are at any time. */
  boolean learnsTastes(Task task, Metric metric) {
    return task.isLink() && (task.isRegression() || decoder(task, metric) == Decoder.DOT);
  }

  Architecture architecture(Architecture otherwise) {
    return model == null
        ? otherwise
        : Checks.known("--model", model.toLowerCase(Locale.ROOT), Networks.byName());
  }

  /** The values of {@code --model}. */
  static final class Networks implements Iterable<String> {
    static Map<String, Architecture> byName() {
      Map<String, Architecture> byName = new TreeMap<>(Map.of("rsage", Architecture.SAGE));
      Stream.of(Architecture.values()).forEach(choice -> byName.put(choice.toString(), choice));
      return byName;
    }

    @Override
    public Iterator<String> iterator() {
      return byName().keySet().iterator();
    }
  }

  /** All settings but the layers. */
  Model.Builder builder(
      TrainingData loaded, Architecture architecture, Metric metric, CommonOptions common) {
    List<String> names =
        loaded.features().keys().stream()
            .filter(key -> key.domain() == FeatureKey.Domain.NODE)
            .map(FeatureKey::name)
            .distinct()
            .toList();
    Checks.requireKnown("node feature", feature, names);
    Model.Builder builder = loaded.modelBuilder();
    if (feature != null) {
      builder.feature(feature);
    } else if (names.stream().anyMatch(name -> name.matches("(?i)labels?"))) {
      common.output().notice("A feature named label is not used as an input.");
    }
    if (embeddingWidth != null) {
      builder.embeddingWidth(embeddingWidth);
    }
    if (loaded.task().isLink() || decoder != null) {
      builder.decoder(decoder(loaded.task(), metric));
    }
    if (classWeights != null) {
      builder.classWeights(classWeights(classWeights, loaded.task()));
    }
    if (edgeFeature != null) {
      builder.edgeFeature(edgeFeature.equals("none") ? null : edgeFeature);
    }
    return builder
        .architecture(architecture)
        .normalizeFeatures(normalize)
        .hidden(hidden)
        .dropout(dropout)
        .learningRate(learningRate)
        .weightDecay(weightDecay)
        .clipNorm(clipNorm)
        .seed(common.seed());
  }

  private static double[] classWeights(String given, Task task) {
    if (given.equalsIgnoreCase("balanced")) {
      return ClassWeights.balanced(Objective.of(task), task.train());
    }
    try {
      return Stream.of(given.split(",", -1)).mapToDouble(Double::parseDouble).toArray();
    } catch (NumberFormatException _) {
      throw Checks.refuse(
          "--class-weights is \"%s\"; give balanced, or a number for each class, as in 1,20",
          given);
    }
  }
}
