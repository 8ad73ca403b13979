package io.graphflux.training;

import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Adam;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.CscBlock;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.batch.Layers;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.inference.Inference;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A network, its loss and its Adam optimiser. One thread at a time uses it, and its builder's
 * caller closes it. It never closes a batch that it is handed.
 */
public final class Model implements Trainable, AutoCloseable {
  /** The name of the features that {@link #infer} and {@link #embed} give. */
  public static final String OUTPUT = "output";

  /** The name of the features that {@link #learnedInputs} gives. */
  public static final String EMBEDDING = "embedding";

  final Objective objective;
  final Map<String, String> settings;
  final int threads;
  final Inputs inputs;
  final Network network;
  final Head head;
  final Experience experience;
  final @Nullable Replicas replicas;
  private final Parameters parameters;
  private final Adam adam;
  private final LossSum losses;
  private final long seed;

  /** Changes whenever the weights may have. */
  long version;

  private Model(Builder recipe, Parameters parameters) {
    this.parameters = parameters;
    objective = recipe.objective;
    threads = recipe.threads;
    seed = recipe.seed;
    inputs = new Inputs(parameters, recipe);
    Set<String> learned = inputs.embeddings().keySet();
    if (recipe.sum != null && !learned.isEmpty()) {
      throw Checks.refuse(
          "model: the nodes%s have no input feature, and learned embeddings are not shared between workers; give every node type the feature",
          Checks.ofType(learned.iterator().next()));
    }
    settings = Recipe.settings(recipe, !learned.isEmpty());
    network = Recipe.network(recipe, parameters, inputs.widths());
    head = new Head(parameters, objective, recipe.graph.edgeTypes(), Recipe.shape(recipe));
    adam = new Adam(parameters, recipe.learningRate, recipe.clipNorm);
    losses = new LossSum(parameters.lease());
    experience = new Experience(recipe, inputs);
    replicas = recipe.sum == null ? null : new Replicas(parameters.all(), recipe.sum);
  }

  /**
   * Starts a model for batches of {@code graph}. A node type with no input feature in {@code
   * features} gets a learned embedding.
   */
  public static Builder builder(Graph graph, FeatureStore features, Objective objective) {
    return new Builder(graph, features, objective);
  }

  /** The features that batches must bring, for {@code Stages.fetchFeatures}. There may be none. */
  public List<FeatureKey> inputs() {
    return inputs.keys();
  }

  /** Refuses now, and not at their first step, items that could only give a misleading score. */
  public void checkItems(ItemSet items) {
    experience.willTrainOn(items);
  }

  /** Reads all input features now, and refuses NaN and infinity by node. */
  public void checkFeatures() {
    experience.requireFinite();
  }

  /**
   * The batch must have labels, and be on the model's device. The loss is freed with it. A batch
   * without seeds changes nothing.
   */
  @Override
  public Tensor step(MiniBatch batch) {
    try (Tape tape = tapeFor(batch)) {
      return step(tape, batch, loss -> addLoss(tape, batch, loss));
    }
  }

  /**
   * The mean loss of the steps since the last call, or NaN if there were none. It waits for them.
   */
  public double takeLoss() {
    parameters.requireOpen();
    return losses.take();
  }

  /** The weights and Adam's state: the model's own tensors, which later steps change. */
  @Override
  public Map<String, Tensor> save() {
    parameters.requireOpen();
    return parameters.state();
  }

  /** Takes a tensor for each name that {@link #save} gives, from any device. */
  @Override
  public void load(Map<String, Tensor> saved) {
    Map<String, Tensor> own = save();
    own.forEach(
        (name, tensor) -> {
          Tensor given = Checks.known("saved tensor", name, saved);
          if (!Checkpoint.shapeOf(given).equals(Checkpoint.shapeOf(tensor))) {
            throw Checks.refuse(
                "load: \"%s\" is %s, not %s; load what an equal model saved", name, given, tensor);
          }
        });
    version++;
    EpochLoop.copy(saved, own);
  }

  @Override
  public boolean isWeight(String name) {
    return parameters.isWeight(name);
  }

  /** By item type, a row of logits for each seed, on the CPU. They are freed with the batch. */
  public Map<String, Tensor> predict(MiniBatch batch) {
    return call(() -> rowsOf(batch, false));
  }

  /** As {@link #predict}, but for seed nodes, the rows that the other {@code embed} gives. */
  public Map<String, Tensor> embed(MiniBatch batch) {
    return call(() -> rowsOf(batch, true));
  }

  /**
   * Runs a pipeline of labelled batches to its end, on this thread, and scores the predictions.
   * Links with one negative each are ranked among all the negatives of their type.
   */
  public Scores evaluate(Flux<MiniBatch> pipeline) {
    Scores scores = Scores.of(objective);
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (MiniBatch batch : batches) {
        predict(batch).forEach((type, logits) -> scores.add(batch, type, logits));
      }
    }
    // A rank against one negative is 1 or 2, and says nothing that the AUC does not.
    return isForLinks() && scores.negativesPerRank() == 1 ? scores.pool() : scores;
  }

  /** The same for one epoch of items, with draws that follow from the model's seed and a name. */
  public Scores evaluate(String name, Items items, Stage<SeedBatch, MiniBatch> loader) {
    return evaluate(items.seed(Hash.of(seed, name)).epoch(0).transform(loader));
  }

  /**
   * Scores labelled nodes as {@link #infer} would, with output rows for them alone. The layers'
   * tables are on {@code device}.
   */
  public Scores evaluate(Graph graph, FeatureStore features, ItemSet nodes, Device device) {
    Scores scores = Scores.of(objective);
    try (Lease lease = Lease.open()) {
      FeatureStore logits = infer(graph, features, nodes, device, lease);
      for (String type : nodes.types()) {
        Tensor labels = nodes.column(type, "labels");
        FeatureRows.scan(
            logits.get(FeatureKey.node(type, OUTPUT)),
            (first, rows) -> scores.add(type, rows, labels.slice(first, rows.rows())));
      }
    }
    return scores;
  }

  /**
   * Layer-wise inference over all edges but a link task's held-out ones. A model that was trained
   * on each seed's past refuses it. It gives each node type a feature {@link #OUTPUT} on {@code
   * device}, valid while {@code lease} is open: logits, or for links the rows that the decoder
   * reads. {@code features} is only read.
   */
  public FeatureStore infer(Graph graph, FeatureStore features, Device device, Lease lease) {
    return sweep(graph, features, false, null, device, lease);
  }

  /** The same for the types of {@code nodes}, with row {@code i} for a type's node {@code i}. */
  public FeatureStore infer(
      Graph graph, FeatureStore features, ItemSet nodes, Device device, Lease lease) {
    return sweep(graph, features, false, nodes, device, lease);
  }

  /** As {@link #infer}, but the rows from which the last layer, or the link decoder, predicts. */
  public FeatureStore embed(Graph graph, FeatureStore features, Device device, Lease lease) {
    return sweep(graph, features, !isForLinks(), null, device, lease);
  }

  /** The same for the types of {@code nodes}, with row {@code i} for a type's node {@code i}. */
  public FeatureStore embed(
      Graph graph, FeatureStore features, ItemSet nodes, Device device, Lease lease) {
    return sweep(graph, features, !isForLinks(), nodes, device, lease);
  }

  /** {@link #embed} for one node type, as passes to run elsewhere. */
  public Passes passes(Graph graph, FeatureStore features, String nodeType) {
    Graph visible = experience.visiblePartOf(graph);
    Map<String, Table> tables = plan(visible, features, !isForLinks());
    return new Passes(this, visible, Checks.known("node type", nodeType, tables));
  }

  /** The learned input rows, as features {@link #EMBEDDING}, valid while this model is open. */
  public FeatureStore learnedInputs() {
    return nodeStore(EMBEDDING, inputs.embeddings());
  }

  /** Takes the best weights from the newest checkpoint that a {@link Trainer} left in a folder. */
  public void loadBest(Path checkpoints) {
    try (Checkpoint saved = Checkpoint.newest(checkpoints)) {
      loadBest(saved);
    }
  }

  /** Refuses the weights of another network, or for other node ids, classes or feature columns. */
  public void loadBest(Checkpoint saved) {
    parameters.requireOpen();
    String remedy =
        "load it into a model with the same settings, on a data set with the same ids, classes and columns in the same order";
    saved.requireFingerprints(experience.meaning(), remedy);
    // Neither shows in the shapes of all networks.
    Map<String, String> decisive = new TreeMap<>(settings);
    decisive.keySet().retainAll(Set.of(Recipe.LAYERS, Recipe.NORMALIZED));
    saved.requireSettings(decisive, remedy);
    version++;
    EpochLoop.restoreBest(saved, parameters.weights());
    experience.follow(saved);
  }

  /** The SHA-256 of all weights and embeddings, in hexadecimal. */
  public String weightsSha256() {
    return call(parameters::sha256);
  }

  /** Frees the weights. Closing again does nothing. */
  @Override
  public void close() {
    parameters.close();
  }

  Parameters parameters() {
    return parameters;
  }

  Tape tapeFor(MiniBatch batch) {
    return Tape.training(parameters.device(), batch.position().randomSeed("dropout"));
  }

  /** The one training step. {@code forward} adds the batch's mean loss to the tensor it gets. */
  Tensor step(Tape tape, MiniBatch batch, Consumer<Tensor> forward) {
    Tensor loss = BaseBatch.of(batch).lease().allocate(tape.device(), DataType.FLOAT32, 1, 1);
    tape.math().fill(loss, 0);
    if (batch.seedCount() == 0 && replicas == null) {
      return loss;
    }
    version++;
    run(
        () -> {
          forward.accept(loss);
          if (replicas != null) {
            replicas.average(tape, loss, batch.seedCount());
          }
          adam.step(tape);
          losses.add(loss);
        });
    return loss;
  }

  /** The forward pass over sampled blocks. */
  void addLoss(Tape tape, MiniBatch batch, Tensor total) {
    Map<String, Value> rows = inputsOf(tape, batch);
    experience.willTrainOn(batch);
    head.addLoss(tape, network.forward(tape, layered(batch), rows, false), batch, total);
  }

  /** Runs {@code work} on this model's threads. */
  void run(Runnable work) {
    boolean _ =
        call(
            () -> {
              work.run();
              return true;
            });
  }

  boolean isForLinks() {
    return objective instanceof Objective.Links;
  }

  private <T> T call(Supplier<T> work) {
    parameters.requireOpen();
    return Parallel.withThreads(threads, work);
  }

  private Map<String, Tensor> rowsOf(MiniBatch batch, boolean embeddings) {
    try (Tape tape = Tape.inference(parameters.device())) {
      Map<String, Value> rows = inputsOf(tape, batch);
      experience.willPredict(batch, rows);
      Map<String, Value> outputs =
          network.forward(tape, layered(batch), rows, embeddings && !isForLinks());
      Map<String, Tensor> results = new LinkedHashMap<>();
      for (String type : batch.itemTypes()) {
        Value own =
            embeddings
                ? Head.ofNodes(tape, outputs, batch, type)
                : head.logits(tape, outputs, batch, type);
        Tensor result = BaseBatch.of(batch).lease().copy(own.tensor(), Device.cpu());
        Finite.require(result, row -> "the model's output for seed " + row + " of " + batch);
        results.put(type, result);
      }
      return Ordered.copy(results);
    }
  }

  private Map<String, Value> inputsOf(Tape tape, MiniBatch batch) {
    if (!batch.device().equals(tape.device())) {
      throw Checks.refuse(
          "the batch is on %s but the model is on %s; add copyTo(%s) to the pipeline",
          batch.device().name(), tape.device().name(), tape.device().name());
    }
    experience.requireTypes(
        batch.blocks().getFirst().allEdges().stream().map(Edges::type).toList());
    return inputs.of(tape, batch);
  }

  /** The batch with a block for each layer. The one block of a subgraph serves them all. */
  private BlockBatch layered(MiniBatch batch) {
    int count = network.layerCount();
    if (batch.blocks().size() == count) {
      return batch;
    }
    Layers own = ((Layered) batch).layers();
    if (own.blocks().size() > 1
        || Trail.of(batch).steps().stream().noneMatch(step -> step.startsWith("inducedSubgraph"))) {
      throw Checks.refuse(
          "the batch has %d blocks but the model has %d layers; give one fanout per layer, or end with inducedSubgraph",
          batch.blocks().size(), count);
    }
    List<CscBlock> blocks = Collections.nCopies(count, own.blocks().getFirst());
    return new Sampled(
        BaseBatch.of(batch).core(), new Layers(own.graph(), own.nodes(), own.seedRows(), blocks));
  }

  private FeatureStore sweep(
      Graph changing,
      FeatureStore stores,
      boolean hiddenOnly,
      @Nullable ItemSet nodes,
      Device device,
      Lease lease) {
    try (Lease version = Lease.open()) {
      Graph graph = changing.snapshot(version);
      FeatureStore features = inputs.snapshot(stores, version);
      Graph visible = experience.visiblePartOf(graph);
      Map<String, Table> results = new LinkedHashMap<>(plan(visible, features, hiddenOnly));
      Map<String, Tensor> wanted = new HashMap<>();
      if (nodes != null) {
        nodes.types().forEach(type -> wanted.put(type, Inputs.nodes(nodes, type, graph)));
        results.keySet().retainAll(wanted.keySet());
      }
      experience.requireFinite(graph, features);
      try (Inference inference = new Inference(visible, parameters.device(), device)) {
        return nodeStore(OUTPUT, call(() -> inference.run(results, wanted, TensorLease.of(lease))));
      }
    }
  }

  private Map<String, Table> plan(Graph graph, FeatureStore features, boolean hiddenOnly) {
    return network.plan(inputs.tables(graph, features), hiddenOnly);
  }

  private static FeatureStore nodeStore(String name, Map<String, Feature> byType) {
    FeatureStore store = FeatureStore.empty();
    for (Map.Entry<String, Feature> entry : byType.entrySet()) {
      store = store.with(FeatureKey.node(entry.getKey(), name), entry.getValue());
    }
    return store;
  }

  /** Collects a model's settings. Not thread-safe. */
  public static final class Builder {
    private static final int MAX_WIDTH = 1 << 16;

    final Graph graph;
    final FeatureStore features;
    final Objective objective;
    Architecture architecture = Architecture.SAGE;
    String feature;
    boolean normalize;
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
    @Nullable Consumer<float[]> sum;

    private Builder(Graph graph, FeatureStore features, Objective objective) {
      this.graph = graph;
      this.features = features;
      this.objective = objective;
      feature = Recipe.usualFeature(features);
    }

    /** Takes the settings that a checkpoint was trained with: all but the threads and device. */
    public Builder settingsOf(Checkpoint saved) {
      return Recipe.read(saved, this);
    }

    /** {@link Architecture#SAGE} by default. */
    public Builder architecture(Architecture architecture) {
      this.architecture = architecture;
      return this;
    }

    /** The input feature: by default {@code feat}, or the only node feature but the label. */
    public Builder feature(String name) {
      feature = name;
      return this;
    }

    /** Divides each row of the input feature by the sum of its sizes; off by default. */
    public Builder normalizeFeatures(boolean enabled) {
      normalize = enabled;
      return this;
    }

    /** One per fanout; 3 by default. */
    public Builder layers(int count) {
      layers = Checks.oneTo("model", "the number of layers", count, 1024);
      return this;
    }

    /** 256 by default. */
    public Builder hidden(int width) {
      hidden = Checks.oneTo("model", "the hidden width", width, MAX_WIDTH);
      return this;
    }

    /**
     * For node types without the input feature; 64 by default. With 0 their input is a constant, so
     * the model learns from structure alone and carries over to nodes that it never saw.
     */
    public Builder embeddingWidth(int width) {
      embeddingWidth =
          width == 0 ? 0 : Checks.oneTo("model", "the embedding width", width, MAX_WIDTH);
      return this;
    }

    /** 0.5 by default. */
    public Builder dropout(double probability) {
      if (!(probability >= 0 && probability < 1)) {
        throw Checks.refuse(
            "model: the dropout is %s; use at least 0 and less than 1", probability);
      }
      dropout = probability;
      return this;
    }

    /** 0.001 by default. */
    public Builder learningRate(double rate) {
      learningRate = amount("the learning rate", rate);
      return this;
    }

    /** An L2 penalty on the network's weights, not on embeddings; 0 by default. */
    public Builder weightDecay(double factor) {
      weightDecay = amount("the weight decay", factor);
      return this;
    }

    /** Scales the network's gradients down to this norm; 0, the default, never does. */
    public Builder clipNorm(double norm) {
      clipNorm = amount("the clipping norm", norm);
      return this;
    }

    /** Decides the first weights; 0 by default. Dropout follows the batches' seed. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** The most CPU threads that compute; all cores by default. It changes no result. */
    public Builder threads(int count) {
      threads = Checks.oneTo("model", "the number of threads", count, 4096);
      return this;
    }

    /** The CPU by default. */
    public Builder device(Device device) {
      this.device = device;
      return this;
    }

    /**
     * Makes this one of several copies that step together, each on a shard of the items, and stay
     * equal bit for bit. They can have no learned embeddings.
     *
     * @param sum replaces its argument by the sum of all copies', with the same bits in each
     */
    public Builder replicated(Consumer<float[]> sum) {
      this.sum = sum;
      return this;
    }

    public Model build() {
      if (Recipe.typesWithInputs(this) == 0 && !Recipe.usableFeatures(features).isEmpty()) {
        throw Checks.refuse(
            "model: no node type has the feature \"%s\"; name one of %s, or give an empty store to learn embeddings",
            feature, features.keys());
      }
      ModelSize.requireRoom(this);
      Parameters parameters = new Parameters(device, seed);
      try {
        return new Model(this, parameters);
      } catch (RuntimeException | Error e) {
        parameters.close();
        throw e;
      }
    }

    private static double amount(String name, double value) {
      if (!(value >= 0 && value <= Float.MAX_VALUE)) {
        throw Checks.refuse("model: %s is %s; use a finite number of 0 or more", name, value);
      }
      return value;
    }
  }
}
