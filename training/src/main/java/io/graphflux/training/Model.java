package io.graphflux.training;

import static java.util.Objects.requireNonNull;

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
import io.graphflux.internal.batch.Fetched;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.LongToDoubleFunction;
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

  /** A prediction from fewer is done before another thread has woken. */
  private static final int FEW_NODES = 256;

  final Objective objective;
  final Schema schema;
  final Map<String, String> settings;
  final long seed;
  final int threads;
  final Inputs inputs;
  final Network network;
  final Head head;
  final Criterion criterion;
  final Experience experience;
  final @Nullable Replicas replicas;
  private final Parameters parameters;
  private final Adam adam;
  private final LossSum losses;
  private float featureScale = 1;

  /** Changes whenever the weights may have. */
  long version;

  DoubleConsumer progress = _ -> {};

  private Model(
      Builder recipe, Schema schema, Parameters parameters, Inputs inputs, Experience experience) {
    this.schema = schema;
    this.parameters = parameters;
    this.inputs = inputs;
    this.experience = experience;
    objective = recipe.objective;
    threads = recipe.threads;
    seed = recipe.seed;
    settings = Recipe.settings(recipe, schema);
    network = Recipe.network(recipe, parameters, schema, inputs.edges);
    head = new Head(parameters, recipe, schema);
    criterion = new Criterion(parameters, recipe);
    adam = new Adam(parameters, recipe.rates(), recipe.clipNorm);
    losses = new LossSum(parameters.lease());
    replicas = recipe.sum == null ? null : new Replicas(parameters.all(), recipe.sum);
  }

  /**
   * Starts a model for batches of {@code graph}. A node type with no input feature in {@code
   * features} gets a learned embedding.
   */
  public static Builder builder(Graph graph, FeatureStore features, Objective objective) {
    return new Builder(graph, features, objective);
  }

  /**
   * Opens, on the CPU, what {@link #saveTo} wrote, or the best weights in a folder of checkpoints.
   */
  public static Model open(Path path) {
    try (Checkpoint saved = Checkpoint.newest(path)) {
      return open(saved, Device.cpu(), Runtime.getRuntime().availableProcessors());
    }
  }

  /** The same on any device, with at most this many CPU threads. */
  public static Model open(Checkpoint saved, Device device, int threads) {
    Model model = Description.build(saved, device, threads);
    try {
      model.loadBest(saved);
      return model;
    } catch (RuntimeException | Error e) {
      model.close();
      throw e;
    }
  }

  /**
   * Writes the current weights, and all that {@link #open} needs. It replaces only an earlier
   * model.
   */
  public void saveTo(Path file) {
    parameters.requireOpen();
    Description.write(this, file);
  }

  public Objective objective() {
    return objective;
  }

  /** The features that batches must bring, for {@code Stages.fetchFeatures}. There may be none. */
  public List<FeatureKey> inputs() {
    return inputs.keys;
  }

  /** The node or edge types of the items that it was trained on; none before that. */
  public List<String> itemTypes() {
    return experience.itemTypes();
  }

  /** What each output stands for, if the task that it was trained on says so; else none. */
  public List<String> classNames() {
    return experience.classNames();
  }

  /**
   * How its last training batch was sampled. It refuses if that took a stage or rule of your own.
   */
  public Sampling sampling() {
    return Sampling.of(
        experience.draws(), network.layerCount(), objective instanceof Objective.Graphs);
  }

  /**
   * Makes batches for {@link #predict}: sampled as in training, with the inputs, on the model's
   * device. What a seed draws does not depend on the others in its batch.
   */
  public Stage<SeedBatch, MiniBatch> loader(Graph graph, FeatureStore features) {
    return loader(graph, features, sampling().fanouts());
  }

  /** The same with other fanouts, for as many layers. */
  public Stage<SeedBatch, MiniBatch> loader(Graph graph, FeatureStore features, Fanouts fanouts) {
    Sampling trained = sampling();
    if (fanouts.layers() != trained.fanouts().layers()) {
      throw Checks.refuse(
          "the fanouts are for %d layers, and the model was trained with %d; give as many",
          fanouts.layers(), trained.fanouts().layers());
    }
    return new Predictor(this, graph, features).loader(trained.sampler().time(), fanouts);
  }

  /** Items for {@link #loader} that draw, and see, what they would in {@link #infer}. */
  public Items itemsOf(ItemSet items, Graph graph) {
    return Items.of(experience.underOwnTask(items, graph)).seed(Hash.of(seed, "predict"));
  }

  /** What the command multiplied node features by when it trained these weights, or else 1. */
  public float featureScale() {
    return featureScale;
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
   * The batch must have labels, and be on the model's device, as the loss and outputs then are.
   * They are freed with it. A batch without seeds changes nothing.
   */
  @Override
  public Step step(MiniBatch batch) {
    try (Tape tape = tapeFor(batch)) {
      return step(tape, batch, () -> forward(tape, batch));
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

  /** A copy of the weights on the CPU, for {@link #load}. The garbage collector frees it. */
  public Map<String, Tensor> copyWeights() {
    parameters.requireOpen();
    Map<String, Tensor> copy =
        Ordered.mapValues(
            parameters.weights(), own -> Tensor.zeros(own.dataType(), own.rows(), own.columns()));
    EpochLoop.copy(parameters.weights(), copy);
    return copy;
  }

  /** Takes what {@link #save} or {@link #copyWeights} gave, from any device. */
  @Override
  public void load(Map<String, Tensor> saved) {
    Map<String, Tensor> own = new LinkedHashMap<>(save());
    if (saved.keySet().stream().allMatch(parameters::isWeight)) {
      own.keySet().removeIf(name -> !isWeight(name));
    }
    saved.keySet().forEach(name -> Checks.requireKnown("tensor of this model", name, own.keySet()));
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

  /**
   * By item type, a row of logits or quantities for each seed, on the CPU. They are freed with the
   * batch.
   */
  public Map<String, Tensor> predict(MiniBatch batch) {
    return predicted(batch, false);
  }

  /** As {@link #predict}, but for seed nodes, the rows that the other {@code embed} gives. */
  public Map<String, Tensor> embed(MiniBatch batch) {
    return predicted(batch, true);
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
    return objective instanceof Objective.Links && scores.negativesPerRank() == 1
        ? scores.pool()
        : scores;
  }

  /** The same for one epoch of items, with draws that follow from the model's seed and a name. */
  public Scores evaluate(String name, Items items, Stage<SeedBatch, MiniBatch> loader) {
    return evaluate(items.seed(Hash.of(seed, name)).epoch(0).transform(loader));
  }

  /**
   * Scores labelled nodes or graphs as {@link #infer} would, with output rows for them alone. The
   * layers' tables are on {@code device}.
   */
  public Scores evaluate(Graph graph, FeatureStore features, ItemSet nodes, Device device) {
    Scores scores = Scores.of(objective);
    try (Lease lease = Lease.open()) {
      FeatureStore logits = infer(graph, features, nodes, device, lease);
      for (String type : nodes.types()) {
        if (nodes.size(type) == 0) {
          continue;
        }
        Tensor labels = nodes.column(type, "labels");
        FeatureRows.scan(
            logits.get(FeatureKey.node(type, OUTPUT)),
            (first, rows) -> scores.add(type, rows, labels.slice(first, rows.rows())));
      }
    }
    return scores;
  }

  /**
   * Ranks, for each source of {@code links}, all destinations that it has no other known link to.
   * It needs {@link Decoder#DOT}, and takes time in proportion to sources times destinations.
   */
  public Retrieval retrieve(Graph graph, FeatureStore features, ItemSet links, int k) {
    return new Predictor(this, graph, features).retrieve(links, k);
  }

  /**
   * Layer-wise inference over all edges but a link task's held-out ones. A model that was trained
   * on each seed's past refuses it. It gives each node type a feature {@link #OUTPUT} on {@code
   * device}, valid while {@code lease} is open: logits or quantities, or for links the rows that
   * the decoder reads. {@code features} is only read.
   */
  public FeatureStore infer(Graph graph, FeatureStore features, Device device, Lease lease) {
    return nodeStore(OUTPUT, new Predictor(this, graph, features).rows(null, false, device, lease));
  }

  /**
   * The same for the types of {@code nodes}, with row {@code i} for a type's item {@code i}. After
   * training on each seed's past, on subgraphs around seeds or on whole graphs, it samples as
   * {@link #loader} does.
   */
  public FeatureStore infer(
      Graph graph, FeatureStore features, ItemSet nodes, Device device, Lease lease) {
    return nodeStore(
        OUTPUT, new Predictor(this, graph, features).rows(nodes, false, device, lease));
  }

  /** As {@link #infer}, but the rows from which the last layer, or the link decoder, predicts. */
  public FeatureStore embed(Graph graph, FeatureStore features, Device device, Lease lease) {
    return nodeStore(OUTPUT, new Predictor(this, graph, features).rows(null, true, device, lease));
  }

  /** The same for the types of {@code nodes}, with row {@code i} for a type's item {@code i}. */
  public FeatureStore embed(
      Graph graph, FeatureStore features, ItemSet nodes, Device device, Lease lease) {
    return nodeStore(OUTPUT, new Predictor(this, graph, features).rows(nodes, true, device, lease));
  }

  /**
   * Tells the share that is done of each later inference over a graph, rising to 1. The calls come
   * one at a time, from any of the model's threads.
   */
  public void onInference(DoubleConsumer listener) {
    progress = listener;
  }

  /** {@link #embed} for one node type, as passes to run elsewhere. */
  public Passes passes(Graph graph, FeatureStore features, String nodeType) {
    Graph visible = experience.visiblePartOf(graph);
    Map<String, Table> tables = new Predictor(this, visible, features).plan(true);
    return new Passes(this, visible, Checks.known("node type", nodeType, tables));
  }

  /** The learned input rows, as features {@link #EMBEDDING}, valid while this model is open. */
  public FeatureStore learnedInputs() {
    return nodeStore(EMBEDDING, Ordered.mapValues(inputs.embeddings, own -> own.values));
  }

  /** The id that each of a type's learned rows stands for. */
  public List<String> learnedIds(String nodeType) {
    return inputs.embedding(nodeType).ids.list();
  }

  /**
   * The graph's nodes whose ids have no learned row. They start from zeros, and their neighbours.
   */
  public long unknownNodeCount(Graph graph) {
    return inputs.embeddings.values().stream().mapToLong(own -> own.unknownIn(graph)).sum();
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
    decisive
        .keySet()
        .retainAll(Set.of(Recipe.LAYERS, Recipe.NORMALIZED, Recipe.EDGE_FEATURE, Recipe.DECODER));
    saved.requireSettings(decisive, remedy);
    version++;
    EpochLoop.restoreBest(saved, parameters.weights());
    experience.follow(saved);
    featureScale =
        saved
            .setting("--feature-scale")
            .filter(scale -> !scale.equals("unset"))
            .map(Float::valueOf)
            .orElse(1f);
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

  /** The one training step. {@code forward} gives the network's output. */
  Step step(Tape tape, MiniBatch batch, Supplier<Map<String, Value>> forward) {
    Tensor loss = BaseBatch.of(batch).lease().allocate(tape.device(), DataType.FLOAT32, 1, 1);
    tape.math().fill(loss, 0);
    if (batch.seedCount() == 0 && replicas == null) {
      return new Step(loss);
    }
    version++;
    return call(
        () -> {
          Map<String, Tensor> outputs = addLoss(tape, forward.get(), batch, loss);
          if (replicas != null) {
            replicas.average(tape, loss, batch.seedCount());
          }
          adam.step(tape);
          losses.add(loss);
          return new Step(loss, outputs);
        });
  }

  /** The forward pass over sampled blocks. */
  Map<String, Value> forward(Tape tape, MiniBatch batch) {
    Map<String, Value> rows = inputsOf(tape, batch);
    experience.willTrainOn(batch);
    return network.forward(tape, layered(batch), rows, false);
  }

  /** Adds the mean loss to {@code total}, and gives the predictions, which the batch owns. */
  Map<String, Tensor> addLoss(
      Tape tape, Map<String, Value> outputs, MiniBatch batch, Tensor total) {
    Map<String, Value> logits = new LinkedHashMap<>();
    batch.itemTypes().forEach(type -> logits.put(type, head.logits(tape, outputs, batch, type)));
    criterion.addLoss(tape, logits, batch, total);
    return Ordered.mapValues(
        logits,
        own -> {
          Tensor copy = batch.allocate(DataType.FLOAT32, own.rows(), own.columns());
          tape.math()
              .scale(1, criterion.predictions(tape, own).tensor(), copy, MathKernels.Write.REPLACE);
          return copy;
        });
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

  <T> T call(Supplier<T> work) {
    parameters.requireOpen();
    return Parallel.withThreads(threads, work);
  }

  /** Marked as brief, or each answer would stop every thread of a service in turn. */
  private Map<String, Tensor> predicted(MiniBatch batch, boolean embeddings) {
    experience.willPredict(batch);
    parameters.requireOpen();
    int most = batch.inputNodeCount() < FEW_NODES ? 1 : threads;
    return Parallel.withThreads(most, () -> BriefAccess.call(() -> rowsOf(batch, embeddings)));
  }

  private Map<String, Tensor> rowsOf(MiniBatch batch, boolean embeddings) {
    try (Tape tape = Tape.inference(parameters.device())) {
      Map<String, Value> rows = inputsOf(tape, batch);
      Experience.requireFinite(batch, rows);
      Map<String, Value> outputs =
          network.forward(tape, layered(batch), rows, embeddings && Head.passesOn(objective));
      Map<String, Tensor> results = new LinkedHashMap<>();
      for (String type : batch.itemTypes()) {
        Value own =
            embeddings
                ? head.embeddings(tape, outputs, batch, type)
                : criterion.predictions(tape, head.logits(tape, outputs, batch, type));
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
  private MiniBatch layered(MiniBatch batch) {
    int count = network.layerCount();
    if (batch.blocks().size() == count) {
      return batch;
    }
    if (batch.blocks().size() > 1 || !Sampling.makeSubgraphs(Trail.of(batch).steps())) {
      throw Checks.refuse(
          "the batch has %d blocks but the model has %d layers; give one fanout per layer, or end with inducedSubgraph",
          batch.blocks().size(), count);
    }
    return ((Fetched) batch).repeated(count);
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

    /** Null for a model that is opened. */
    final @Nullable Graph graph;

    final FeatureStore features;
    final Objective objective;
    Architecture architecture = Architecture.SAGE;
    String feature;
    boolean normalize;
    boolean edgeFeatureNamed;
    @Nullable String edgeFeature;
    int layers = 3;
    int hidden = 256;
    int embeddingWidth;
    Decoder decoder = Decoder.PERCEPTRON;
    double[] classWeights = {};
    @Nullable LongToDoubleFunction schedule;
    double dropout = 0.5;
    double learningRate = 0.001;
    double weightDecay;
    double clipNorm;
    long seed;
    int threads = Runtime.getRuntime().availableProcessors();
    Device device = Device.cpu();
    @Nullable Consumer<float[]> sum;

    Builder(@Nullable Graph graph, FeatureStore features, Objective objective) {
      this.graph = graph;
      this.features = features;
      this.objective = objective;
      feature = Recipe.usualFeature(features);
      embeddingWidth = objective instanceof Objective.Graphs ? 0 : 64;
    }

    /**
     * Takes the settings that a checkpoint was trained with, but no class weights, schedule,
     * threads or device.
     */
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

    /** The edge feature in GraphSAGE's messages: by default {@code feat}, and null for none. */
    public Builder edgeFeature(@Nullable String name) {
      edgeFeatureNamed = true;
      edgeFeature = name;
      return this;
    }

    /** For links; {@link Decoder#PERCEPTRON} by default. */
    public Builder decoder(Decoder decoder) {
      if (!objective.isForLinks()) {
        throw Checks.refuse(
            "model: a decoder scores links, and the objective is %s; leave it out", objective);
      }
      this.decoder = decoder;
      return this;
    }

    /**
     * How much each class counts in the loss; all alike by default. Links have the classes no and
     * yes, and of {@link Objective.Labels} each label's ones are weighed. See {@link ClassWeights}.
     */
    public Builder classWeights(double... weights) {
      classWeights = ClassWeights.checked(objective, weights);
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
     * For node types without the input feature; 64 by default, and 0 for whole graphs. With 0 their
     * input is a constant, so the model learns from structure alone and carries over to nodes that
     * it never saw.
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

    /**
     * Multiplies the learning rate by a factor, which is asked for before each step with the number
     * of steps so far. A resumed run counts on from its checkpoint.
     */
    public Builder schedule(LongToDoubleFunction factor) {
      schedule = factor;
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
      Graph own = requireNonNull(graph);
      Schema schema = Schema.of(own, this);
      return build(schema, type -> EmbeddedIds.of(own, type), Recipe.meaning(this, schema, own));
    }

    Model build(Schema schema, Function<String, EmbeddedIds> ids, Map<String, String> meaning) {
      Recipe.check(this, schema);
      ModelSize.requireRoom(this, schema);
      Parameters parameters = new Parameters(device, seed);
      try {
        Inputs inputs = new Inputs(parameters, this, schema, ids);
        return new Model(this, schema, parameters, inputs, new Experience(this, schema, meaning));
      } catch (RuntimeException | Error e) {
        parameters.close();
        throw e;
      }
    }

    private LongToDoubleFunction rates() {
      double rate = learningRate;
      LongToDoubleFunction factor = schedule == null ? _ -> 1 : schedule;
      return steps -> rate * amount("the schedule's factor", factor.applyAsDouble(steps));
    }

    private static double amount(String name, double value) {
      if (!(value >= 0 && value <= Float.MAX_VALUE)) {
        throw Checks.refuse("model: %s is %s; use a finite number of 0 or more", name, value);
      }
      return value;
    }
  }
}
