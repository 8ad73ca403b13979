package io.graphflux.benchmarks.training;

import com.google.gson.Gson;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.graph.Graph;
import io.graphflux.history.HistoryStages;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partitioner;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import io.graphflux.training.ClassWeights;
import io.graphflux.training.Decoder;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Retrieval;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * Trains one of the usual jobs through the public API, and prints its test scores as {@code train
 * --json} does. Arguments: a data set, then the flags that {@code jobs.py} gives the command.
 */
public final class Job {
  private static final int K = 10;

  private final Map<String, String> flags = new HashMap<>();
  private final Dataset data;
  private final Graph graph;
  private final Task task;
  private final String mode;
  private final int seed;
  private final int batchSize;

  private Job(Dataset data, String[] args) {
    for (int i = 1; i < args.length; i += 2) {
      flags.put(args[i], args[i + 1]);
    }
    this.data = data;
    graph = data.graph();
    task = data.task();
    mode = flags.getOrDefault("--sample-mode", "labor");
    seed = number("--seed", 0);
    batchSize = number("--batch-size", 1024);
  }

  public static void main(String[] args) {
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      System.out.println(new Gson().toJson(new Job(data, args).run()));
    }
  }

  private Map<String, Object> run() {
    String name = flags.get("--metric");
    Metric metric = name == null ? Metric.of(task) : Metric.of(name, Objective.of(task));
    try (Model model = model()) {
      Stage<SeedBatch, MiniBatch> loader =
          sample().then(Stages.fetchFeatures(data.features(), model.inputs()));
      DoubleSupplier validation =
          () ->
              metric.retrieved() > 0
                  ? metric.of(model.retrieve(graph, data.features(), task.validation(), K))
                  : metric.of(scores(model, "validate", task.validation(), loader));
      Trainer trainer =
          Trainer.of(model, items(), loader).epochs(number("--epochs", 30)).patience(25);
      (metric.isError() ? trainer.validationError(validation) : trainer.validation(validation))
          .fit();

      Map<String, Object> result = new LinkedHashMap<>();
      if (metric.retrieved() > 0) {
        Retrieval found = model.retrieve(graph, data.features(), task.test(), K);
        result.put("test_recall_at_" + K, found.recall());
        result.put("test_ndcg_at_" + K, found.ndcg());
      } else {
        result.putAll(named(scores(model, "test", task.test(), loader)));
      }
      result.put("weights_sha256", model.weightsSha256());
      return result;
    }
  }

  private Model model() {
    Objective objective = Objective.of(task);
    Model.Builder builder =
        Model.builder(graph, data.features(), objective)
            .layers(number("--layers", fanouts().layers()))
            .hidden(number("--num-hidden", 256))
            .learningRate(Double.parseDouble(flags.getOrDefault("--lr", "0.001")))
            .dropout(Double.parseDouble(flags.getOrDefault("--dropout", "0.5")))
            .seed(seed)
            .threads(number("--threads", 2));
    if ("balanced".equals(flags.get("--class-weights"))) {
      builder.classWeights(ClassWeights.balanced(objective, task.train()));
    }
    if ("none".equals(flags.get("--edge-feature"))) {
      builder.edgeFeature(null);
    }
    if ("dot".equals(flags.get("--decoder"))) {
      builder.decoder(Decoder.DOT);
    }
    return builder.build();
  }

  private Items items() {
    return switch (mode) {
      case "cluster" -> shuffled(number("--parts", 8)).batches(number("--parts-per-batch", 1));
      case "saint" -> shuffled(graph.nodeCount("")).shard(0, walkLength() + 1).batches(batchSize);
      default -> Items.of(task.train()).shuffle(seed).batches(batchSize);
    };
  }

  private Items shuffled(int count) {
    return Items.of(ItemSet.range(count).with(task.train().visibility())).shuffle(seed);
  }

  private Stage<SeedBatch, SampledBatch> sample() {
    if (task.isGraphLevel()) {
      return Stages.wholeGraphs(graph);
    }
    if (task.isLink()) {
      return Stages.sampleNegatives(graph, Negatives.uniform(number("--negatives", 1)))
          .then(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
          .then(Stages.sampleNeighbors(graph, fanouts(), Sampler.labor()));
    }
    Sampler apart = Sampler.uniform().frontierOnly().disjoint();
    return switch (mode) {
      case "shadow" ->
          Stages.<SeedBatch>sampleNeighbors(graph, fanouts(), apart)
              .then(Stages.inducedSubgraph(graph, apart));
      case "cluster" ->
          HistoryStages.expandParts(
                  Partitioner.into(number("--parts", 8)).seed(seed).partition(graph))
              .then(Stages.inducedSubgraph(graph, Sampler.uniform()))
              .then(Stages.findItems(graph, task.train()));
      case "saint" ->
          Stages.randomWalks(graph, Walks.of(walkLength()))
              .then(Stages.addNodes(graph, "", "walks", false))
              .then(Stages.inducedSubgraph(graph, Sampler.uniform()))
              .then(Stages.findItems(graph, task.train()));
      default -> Stages.sampleNeighbors(graph, fanouts(), Sampler.labor());
    };
  }

  private Scores scores(
      Model model, String name, ItemSet items, Stage<SeedBatch, MiniBatch> loader) {
    return task.isLink()
        ? model.evaluate(name, Items.of(items).batches(batchSize), loader)
        : model.evaluate(graph, data.features(), items, Device.cpu());
  }

  private Map<String, Double> named(Scores scores) {
    if (task.isRegression()) {
      return Map.of("test_rmse", scores.rmse(), "test_mae", scores.mae());
    }
    return task.classCount() == 2
        ? Map.of("test_auc", scores.rocAuc(), "test_pr_auc", scores.prAuc())
        : Map.of("test_accuracy", scores.accuracy());
  }

  private Fanouts fanouts() {
    String[] listed = flags.getOrDefault("--fanout", "10,10,10").split(",", -1);
    return Fanouts.fromInput(Stream.of(listed).mapToInt(Integer::parseInt).toArray());
  }

  private int walkLength() {
    return number("--walk-length", 2);
  }

  private int number(String flag, int otherwise) {
    return flags.containsKey(flag) ? Integer.parseInt(flags.get(flag)) : otherwise;
  }
}
