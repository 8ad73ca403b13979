package io.graphflux.internal.learner;

import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Adam;
import io.graphflux.internal.autograd.Counter;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Network;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.deep.DeepInference;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.fit.EpochLoop;
import io.graphflux.internal.fit.PartPlan;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.fit.Trainable;
import io.graphflux.internal.inference.Pass;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.sage.Sage;
import io.graphflux.internal.sage.SageInference;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;

/** The one implementation of {@link Model}. */
public final class Learner implements Model, Trainable<Scores> {
  private final Parameters parameters;
  private final Objective objective;
  private final Map<String, String> description;
  private final List<EdgeType> edgeTypes;
  private final int threads;
  private final Shape shape;
  private final Inputs inputs;
  private final Network network;
  private final Head head;
  private final Adam adam;
  private final Tensor lossSum;
  private final Counter lossCount;
  private final Experience experience;

  Learner(Recipe recipe, Parameters parameters) {
    this.parameters = parameters;
    shape = recipe.shape();
    objective = recipe.objective;
    description = recipe.describe();
    edgeTypes = recipe.graph.edgeTypes();
    threads = recipe.threads;
    inputs =
        new Inputs(
            parameters, recipe.graph, recipe.features, recipe.feature, recipe.embeddingWidth);
    network = recipe.network(parameters, inputs.widths());
    head = new Head(parameters, objective, edgeTypes, shape);
    adam = new Adam(parameters, recipe.learningRate, recipe.clipNorm);
    lossSum = parameters.addState("loss/sum", 1, 1);
    lossCount = parameters.addCounter("loss/count");
    experience = new Experience(recipe, inputs);
  }

  public Parameters parameters() {
    return parameters;
  }

  public Network network() {
    return network;
  }

  public Adam adam() {
    return adam;
  }

  public Objective objective() {
    return objective;
  }

  /** By node type, a row for each of the batch's input nodes. */
  public Map<String, Value> inputRows(Tape tape, MiniBatch batch) {
    return inputs.of(tape, batch);
  }

  /** The settings that the shapes of the tensors do not show. */
  @Override
  public Map<String, String> description() {
    return description;
  }

  public Experience experience() {
    return experience;
  }

  @Override
  public List<FeatureKey> inputs() {
    return inputs.keys();
  }

  @Override
  public void step(MiniBatch batch) {
    try (Tape tape = Tape.training(parameters.device(), batch.position().randomSeed("dropout"))) {
      run(
          () -> {
            addLoss(tape, batch, lossSum);
            adam.step(tape);
            return tape;
          });
    }
    lossCount.set(lossCount.get() + 1);
  }

  /** The forward pass: adds the batch's mean loss to {@code total}. */
  public void addLoss(Tape tape, MiniBatch batch, Tensor total) {
    Map<String, Value> rows = inputsOf(tape, batch);
    experience.willTrainOn(batch);
    head.addLoss(tape, network.forward(tape, batch, rows, false), batch, total);
  }

  @Override
  public double takeLoss() {
    parameters.requireOpen();
    double mean = (double) Losses.read(lossSum) / lossCount.get();
    MathKernels.on(parameters.device()).fill(lossSum, 0);
    lossCount.set(0);
    return mean;
  }

  @Override
  public Map<String, Tensor> predict(MiniBatch batch) {
    return rowsOf(batch, false);
  }

  @Override
  public Map<String, Tensor> embed(MiniBatch batch) {
    return rowsOf(batch, true);
  }

  private Map<String, Tensor> rowsOf(MiniBatch batch, boolean embeddings) {
    TensorLease lease = BaseBatch.of(batch).lease();
    try (Tape tape = Tape.inference(parameters.device())) {
      return run(
          () -> {
            Map<String, Value> rows = inputsOf(tape, batch);
            experience.willPredict(batch, rows);
            Map<String, Value> outputs =
                network.forward(
                    tape, batch, rows, embeddings && !(objective instanceof Objective.Links));
            Map<String, Tensor> results = new LinkedHashMap<>();
            for (String type : batch.itemTypes()) {
              Value own =
                  embeddings
                      ? Head.ofNodes(tape, outputs, batch, type)
                      : head.logits(tape, outputs, batch, type);
              Tensor result = lease.copy(own.tensor(), Device.cpu());
              Finite.require(result, row -> "the model's output for seed " + row + " of " + batch);
              results.put(type, result);
            }
            return Ordered.copy(results);
          });
    }
  }

  @Override
  public Scores evaluate(Flux<MiniBatch> pipeline) {
    Scores scores = Scores.of(objective);
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (MiniBatch batch : batches) {
        TensorLease lease = BaseBatch.of(batch).lease();
        predict(batch)
            .forEach(
                (type, logits) -> {
                  Tensor labels = lease.onHost(Head.labels(batch, type));
                  if (objective instanceof Objective.Links
                      && batch.columnNames(type).contains("indexes")) {
                    scores.addRanked(
                        type, logits, labels, lease.onHost(batch.column(type, "indexes")));
                  } else {
                    scores.add(type, logits, labels);
                  }
                });
      }
    }
    // A rank against one negative is 1 or 2, and says nothing that the AUC does not.
    return objective instanceof Objective.Links && scores.negativesPerRank() == 1
        ? scores.pool()
        : scores;
  }

  @Override
  public FeatureStore infer(Graph graph, FeatureStore features, Device device, Lease lease) {
    return sweepNow(graph, features, false, device, lease);
  }

  @Override
  public FeatureStore embed(Graph graph, FeatureStore features, Device device, Lease lease) {
    return sweepNow(graph, features, !(objective instanceof Objective.Links), device, lease);
  }

  @Override
  public FeatureStore learnedInputs() {
    return nodeStore(EMBEDDING, inputs.embeddings());
  }

  @Override
  public void loadBest(Path checkpoints) {
    parameters.requireOpen();
    try (CheckpointFile file = Checkpoints.require(checkpoints)) {
      loadBest(file);
    }
  }

  public void loadBest(CheckpointFile file) {
    file.requireSame(
        experience.meaning(),
        "load it into a model with the same settings, on a data set with the same ids, classes and columns in the same order");
    // Release 0.1.0 stored no fingerprints.
    String layers = file.settings().getOrDefault("layers", file.settings().get("--layers"));
    if (!Integer.toString(network.layerCount()).equals(layers)) {
      throw Checks.refuse(
          "the checkpoint %s has %s layers, but this model has %d; build it with the same settings",
          file.path(), layers, network.layerCount());
    }
    EpochLoop.restoreBest(file, parameters.weights());
    experience.setTimed(Fingerprints.wasTimed(file).orElse(false));
  }

  @Override
  public String weightsSha256() {
    return run(parameters::sha256);
  }

  @Override
  public Session sampled(
      Items items, Stage<SeedBatch, MiniBatch> loader, DoubleSupplier validation) {
    return new SampledSession(this, items, loader, validation);
  }

  @Override
  public HistoryTrainer withHistories(Graph graph, FeatureStore features, PartPlan plan) {
    return new HistoryTrainer(this, graph, features, plan);
  }

  @Override
  public void close() {
    parameters.close();
  }

  /** {@link #embed}, with each pass handed to {@code scheduler} instead of being run. */
  public FeatureStore plan(
      Graph graph, FeatureStore features, Pass.Scheduler scheduler, TensorLease lease) {
    return sweep(
        new Sweep(graph, parameters.device(), Device.cpu(), scheduler),
        features,
        !(objective instanceof Objective.Links),
        lease);
  }

  private FeatureStore sweepNow(
      Graph graph, FeatureStore features, boolean hiddenOnly, Device device, Lease lease) {
    requireTypes(graph.edgeTypes());
    Sweep sweep = new Sweep(experience.visiblePartOf(graph), parameters.device(), device, null);
    experience.requireFinite(graph, features);
    FeatureStore outputs = sweep(sweep, features, hiddenOnly, TensorLease.of(lease));
    outputs
        .keys()
        .forEach(key -> Finite.require(outputs.get(key), "the model's output", graph, key.type()));
    return outputs;
  }

  private FeatureStore sweep(
      Sweep sweep, FeatureStore features, boolean hiddenOnly, TensorLease lease) {
    requireTypes(sweep.graph().edgeTypes());
    Map<String, Feature> rows = inputs.of(sweep.graph(), features);
    return nodeStore(
        OUTPUT,
        run(
            () ->
                network instanceof DeepNetwork deep
                    ? new DeepInference(deep, shape, sweep, hiddenOnly).run(rows, lease)
                    : new SageInference((Sage) network, shape, sweep, hiddenOnly)
                        .run(rows, lease)));
  }

  private static FeatureStore nodeStore(String name, Map<String, Feature> byType) {
    FeatureStore store = FeatureStore.empty();
    for (Map.Entry<String, Feature> entry : byType.entrySet()) {
      store = store.with(FeatureKey.node(entry.getKey(), name), entry.getValue());
    }
    return store;
  }

  /** Runs {@code work} on this model's threads. */
  public <T> T run(Supplier<T> work) {
    parameters.requireOpen();
    return Parallel.withThreads(threads, work);
  }

  private Map<String, Value> inputsOf(Tape tape, MiniBatch batch) {
    if (!batch.device().equals(tape.device())) {
      throw Checks.refuse(
          "the batch is on %s but the model is on %s; add copyTo(%s) to the pipeline",
          batch.device().name(), tape.device().name(), tape.device().name());
    }
    if (batch.blocks().size() != network.layerCount()) {
      throw Checks.refuse(
          "the batch has %d blocks but the model has %d layers; give one fanout per layer",
          batch.blocks().size(), network.layerCount());
    }
    requireTypes(batch.blocks().getFirst().allEdges().stream().map(Edges::type).toList());
    return inputs.of(tape, batch);
  }

  /** Refuses a graph of another kind than the model was built for. */
  public void requireTypes(List<EdgeType> given) {
    if (!Set.copyOf(given).equals(Set.copyOf(edgeTypes))) {
      throw Checks.refuse(
          "the graph has the edge types %s but the model was built for %s; build it on this graph",
          given, edgeTypes);
    }
  }
}
