package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
          "Learned inputs of each node that has no features (default: 64; with times, 0).")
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

  Architecture architecture(Architecture otherwise) {
    Map<String, Architecture> byName = new TreeMap<>(Map.of("rsage", Architecture.SAGE));
    Stream.of(Architecture.values()).forEach(choice -> byName.put(choice.toString(), choice));
    return model == null
        ? otherwise
        : Checks.known("--model", model.toLowerCase(Locale.ROOT), byName);
  }

  /** All settings but the layers. */
  Model.Builder builder(TrainingData loaded, Architecture architecture, CommonOptions common) {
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
}
