package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.Exchange;
import io.graphflux.history.History;
import io.graphflux.history.HistoryStages;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.deep.Neighborhood;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Trains a GCN, GAT, APPNP or GCNII {@link Model} on all edges of a graph, some parts at a time,
 * with historical embeddings for the nodes outside the batch (GNNAutoScale).
 *
 * <p>One thread at a time uses it. Its builder's caller closes it, which frees the histories; the
 * model, graph and features must stay open until then.
 */
public final class HistoryTraining implements AutoCloseable {
  private final TensorLease lease = new TensorLease();
  private final ExecutorService copier =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("graphflux-history").factory());
  private final Model model;
  private final DeepNetwork network;
  private final Graph graph;
  private final InputTable inputs;
  private final HistoryInference inference;
  private final Map<String, String> method;
  final Items parts;
  private final Stage<SeedBatch, SampledBatch> withHalo;
  private final Stage<SampledBatch, MiniBatch> load;

  /** The version of the weights that the histories are exact for. */
  private long exactFor = -1;

  private HistoryTraining(Builder from) {
    model = from.model;
    graph = from.graph;
    Partition partition = from.partition;
    Device device = model.parameters().device();
    try {
      network = from.check();
      inputs = new InputTable(model, graph, from.features, lease);
      Supplier<History> allocate =
          () ->
              from.directory == null
                  ? History.allocate(
                      partition, network.width(), Backend.of(device).staging(), lease)
                  : History.mapped(partition, network.width(), from.directory, lease);
      inference =
          new HistoryInference(
              network,
              model.criterion,
              inputs,
              graph,
              device,
              partition,
              from.partsPerBatch,
              allocate);
    } catch (RuntimeException | Error e) {
      lease.close();
      throw e;
    }
    Tensor numbers = Tensor.of(IntStream.range(0, partition.partCount()).toArray());
    ItemSet all =
        ItemSet.builder().add(graph.nodeTypes().getFirst(), Map.of("seeds", numbers)).build();
    parts = Items.of(all.with(Visibility.all())).shuffle(from.seed).batches(from.partsPerBatch);
    withHalo =
        HistoryStages.expandParts(partition)
            .then(Stages.<SeedBatch>copyTo(FeatureRows.readerOf(graph.device(), device)))
            .then(Stages.inSubgraph(graph));
    load = inputs.fetch(device).then(Stages.<MiniBatch>copyTo(device)).then(from.prefetch);
    method =
        Map.of(
            Trainer.METHOD,
            Trainer.HISTORIES,
            "partition",
            Integer.toHexString(partition.hashCode()),
            "parts per batch",
            Integer.toString(from.partsPerBatch),
            "order of parts",
            Long.toString(from.seed));
  }

  /** The graph and features may be on any devices; batches are copied to the model's. */
  public static Builder builder(
      Model model, Graph graph, FeatureStore features, Partition partition) {
    return new Builder(model, graph, features, partition);
  }

  /**
   * A trainer whose epochs start from exact histories and step on each batch that has any of {@code
   * items}.
   */
  public Trainer trainer(ItemSet items) {
    if (items.size() == 0) {
      throw Checks.refuse("train: the training set is empty; give it labelled nodes");
    }
    Sight.of(items, graph).requireNoTimes("histories");
    Stage<SeedBatch, MiniBatch> loader = loader(items);
    model.experience.willTrainOn(items, graph);
    Trainable steps = new Steps((float) parts.batchCount() / (float) items.size());
    return new Trainer(
        steps,
        model,
        parts,
        loader,
        method,
        () -> Fingerprints.of(model.experience, items, model.experience.graphOr(graph)));
  }

  /**
   * Scores labelled nodes by exact inference, a layer at a time, which leaves the histories exact.
   */
  public Scores evaluate(ItemSet items) {
    Scores scores = Scores.of(model.objective);
    if (items.size() > 0
        && items.types().stream().allMatch(type -> items.columns(type).containsKey("labels"))) {
      Sight.of(items, graph).requireNoTimes("histories");
      String type = Checks.only("item type", items.types());
      Tensor labels = items.column(type, "labels");
      predict(
          Inputs.nodes(items, type, graph),
          (chunk, rows) -> {
            try (TensorLease scratch = new TensorLease()) {
              scores.add(type, scratch.onHost(rows), labels.slice(chunk.offset(), rows.rows()));
            }
          });
    }
    return scores;
  }

  /** The result of each layer but the last, valid while this is open. */
  public List<History> histories() {
    return inference.histories();
  }

  /** Frees the histories. Closing again does nothing. */
  @Override
  public void close() {
    copier.close();
    inference.close();
    lease.close();
  }

  /** From parts to their nodes and halo, with the {@code items} among those nodes as the seeds. */
  Stage<SeedBatch, MiniBatch> loader(ItemSet items) {
    return withHalo.then(Stages.findItems(graph, items)).then(load);
  }

  void predict(Tensor nodes, Sweep.Sink out) {
    refresh();
    model.run(() -> inference.predict(nodes, out));
  }

  void refresh() {
    model.run(() -> inference.refresh(model.progress));
    exactFor = model.version;
  }

  /** Steps on the batch's seeds, if any, and gives the sum of their losses times a factor. */
  Trainable.Step step(MiniBatch batch, float factor) {
    int count = batch.seedCount();
    if (count == 0) {
      return new Trainable.Step(
          BaseBatch.of(batch).lease().copy(Tensor.ofFloats(0), batch.device()));
    }
    try (Tape tape = model.tapeFor(batch);
        Exchange exchange =
            Exchange.open(batch, histories(), model.threads > 1 ? copier : Runnable::run)) {
      DeepNetwork.Halo halo =
          (layer, own) -> {
            exchange.push(layer, own.tensor());
            return exchange.pull(layer);
          };
      Supplier<Map<String, Value>> forward =
          () -> {
            List<Neighborhood> edges =
                Collections.nCopies(network.layerCount(), new Neighborhood(batch, 0, tape.lease()));
            Value rows = network.run(tape, inputs.of(tape, batch), edges, halo);
            return Map.of(graph.nodeTypes().getFirst(), rows);
          };
      Trainable.Step step = model.step(tape, batch, forward);
      tape.math()
          .scale(factor * (float) count, step.loss(), step.loss(), MathKernels.Write.REPLACE);
      return step;
    }
  }

  /**
   * The model as a trainer sees it. The histories are exact before each epoch, and so a function of
   * the weights, which a checkpoint need not hold. Validation does the same pass, and spares
   * another.
   */
  private final class Steps implements Trainable {
    /** Batches have unequal shares of the items, and the epoch's loss is the mean over those. */
    private final float batchesPerItem;

    Steps(float batchesPerItem) {
      this.batchesPerItem = batchesPerItem;
    }

    @Override
    public Step step(MiniBatch batch) {
      if (batch.position().index() == 0 && exactFor != model.version) {
        refresh();
      }
      return HistoryTraining.this.step(batch, batchesPerItem);
    }

    @Override
    public Map<String, Tensor> save() {
      return model.save();
    }

    @Override
    public void load(Map<String, Tensor> saved) {
      model.load(saved);
    }

    @Override
    public boolean isWeight(String name) {
      return model.isWeight(name);
    }
  }

  /** Collects the settings. Not thread-safe. */
  public static final class Builder {
    private final Model model;
    private final Graph graph;
    private final FeatureStore features;
    private final Partition partition;
    private int partsPerBatch = 1;
    private long seed;
    private Stage<MiniBatch, MiniBatch> prefetch = batches -> batches;
    private @Nullable Path directory;

    private Builder(Model model, Graph graph, FeatureStore features, Partition partition) {
      this.model = model;
      this.graph = graph;
      this.features = features;
      this.partition = partition;
    }

    /** 1 by default. More parts give fresher neighbours and take more memory. */
    public Builder partsPerBatch(int count) {
      partsPerBatch = Checks.atLeast("histories", "the number of parts per batch", count, 1);
      return this;
    }

    /** Decides the order of the parts, and the dropout; 0 by default. */
    public Builder seed(long seed) {
      this.seed = seed;
      return this;
    }

    /** Loads batches ahead, which changes no result. By default the caller's thread loads. */
    public Builder prefetch(Prefetch settings) {
      prefetch = Stages.prefetch(settings);
      return this;
    }

    /** The same with a last stage of your own, which passes on every batch in order. */
    public Builder prefetch(Stage<MiniBatch, MiniBatch> stage) {
      prefetch = stage;
      return this;
    }

    /**
     * Maps the histories from scratch files there. By default they are in RAM, pinned for a GPU.
     */
    public Builder mappedIn(Path directory) {
      this.directory = directory;
      return this;
    }

    public HistoryTraining build() {
      return new HistoryTraining(this);
    }

    private DeepNetwork check() {
      if (!(model.network instanceof DeepNetwork deep)
          || !Head.passesOn(model.objective)
          || model.replicas != null) {
        throw Checks.refuse(
            "histories serve gcn, gat, appnp and gcnii on node labels, in one process; choose one of these, or train on sampled blocks");
      }
      model.experience.requireTypes(graph.edgeTypes());
      if (graph.nodeCount() != partition.nodeCount()) {
        throw Checks.refuse(
            "histories: %s does not fit %s; partition this graph", partition, graph);
      }
      model.experience.requireFinite(graph, features);
      return deep;
    }
  }
}
