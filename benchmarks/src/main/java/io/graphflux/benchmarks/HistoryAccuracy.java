package io.graphflux.benchmarks;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.training.Architecture;
import io.graphflux.training.HistoryTraining;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Trains a model with GNNAutoScale's published settings for Cora, and prints each seed's test
 * accuracy at its best validation epoch. Seeds share one process, so that code is compiled once.
 *
 * <p>Arguments: {@code CORA gcn|gat|appnp|gcnii history|random|full FIRST_SEED SEEDS [EPOCHS]}.
 */
public final class HistoryAccuracy {
  private record Settings(
      int layers,
      int hidden,
      double dropout,
      double rate,
      double decay,
      double clip,
      int parts,
      int partsPerBatch,
      int epochs) {}

  private static final Map<String, Settings> PUBLISHED =
      Map.of(
          "gcn", new Settings(2, 16, 0.5, 0.01, 5e-4, 1, 40, 10, 200),
          "gat", new Settings(2, 64, 0.6, 0.005, 5e-4, 1, 40, 10, 400),
          "appnp", new Settings(10, 64, 0.5, 0.01, 5e-3, 0, 4, 2, 600),
          "gcnii", new Settings(64, 64, 0.6, 0.01, 0.01, 0, 2, 1, 1000));

  private HistoryAccuracy() {}

  public static void main(String[] args) {
    if (args.length < 5) {
      throw Checks.refuse(
          "give CORA gcn|gat|appnp|gcnii history|random|full FIRST_SEED SEEDS [EPOCHS]");
    }
    int epochs =
        args.length > 5
            ? Integer.parseInt(args[5])
            : Checks.known("model", args[1], PUBLISHED).epochs();
    int first = Integer.parseInt(args[3]);
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      double[] results =
          IntStream.range(first, first + Integer.parseInt(args[4]))
              .mapToDouble(seed -> run(data, args[1], args[2], seed, epochs))
              .toArray();
      double mean = Arrays.stream(results).average().orElse(Double.NaN);
      double squares = Arrays.stream(results).map(value -> (value - mean) * (value - mean)).sum();
      System.out.printf(
          Locale.ROOT,
          "%s %s: %.2f +- %.2f over %d seeds%n",
          args[1],
          args[2],
          mean,
          Math.sqrt(squares / (results.length - 1)),
          results.length);
    }
  }

  private static double run(Dataset data, String name, String batches, int seed, int epochs) {
    Settings settings = Checks.known("model", name, PUBLISHED);
    Task task = data.task();
    Graph graph = data.graph();
    FeatureStore features = data.features();
    Partitioner partitioner = Partitioner.into(settings.parts()).seed(seed);
    Partition partition =
        switch (batches) {
          case "history" -> partitioner.partition(graph);
          case "random" -> partitioner.random(graph);
          case "full" -> Partitioner.into(1).partition(graph);
          default ->
              throw Checks.unknown("kind of batch", batches, List.of("history", "random", "full"));
        };
    try (Model model =
            Model.builder(graph, features, Objective.of(task))
                .architecture(Architecture.valueOf(name.toUpperCase(Locale.ROOT)))
                .normalizeFeatures(true)
                .layers(settings.layers())
                .hidden(settings.hidden())
                .dropout(settings.dropout())
                .learningRate(settings.rate())
                .weightDecay(settings.decay())
                .clipNorm(settings.clip())
                .seed(seed)
                .threads(1)
                .build();
        HistoryTraining training =
            HistoryTraining.builder(model, graph, features, partition)
                .partsPerBatch(settings.partsPerBatch())
                .seed(seed)
                .build()) {
      Trainer.Result end =
          training
              .trainer(task.train())
              .validation(() -> training.evaluate(task.validation()).accuracy())
              .epochs(epochs)
              .patience(epochs)
              .fit();
      double accuracy = 100 * training.evaluate(task.test()).accuracy();
      System.out.printf(
          Locale.ROOT,
          "%s %s seed %d: %.1f at epoch %d%n",
          name,
          batches,
          seed,
          accuracy,
          end.bestEpoch());
      return accuracy;
    }
  }
}
