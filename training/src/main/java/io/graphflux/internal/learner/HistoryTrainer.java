package io.graphflux.internal.learner;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.Exchange;
import io.graphflux.history.History;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.deep.Neighborhood;
import io.graphflux.internal.fit.PartPlan;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.fit.Trainable;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.items.ItemSet;
import io.graphflux.pipeline.Batches;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/**
 * Trains a {@link DeepNetwork} on batches of parts, with a history between each two layers. One
 * thread uses it. Its creator closes it, which frees the histories.
 */
public final class HistoryTrainer implements Trainable.Histories<Scores> {
  private final TensorLease lease = new TensorLease();
  private final ExecutorService copier =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().daemon().name("graphflux-history").factory());
  private final Learner model;
  private final DeepNetwork network;
  private final Device device;
  private final Graph graph;
  private final PartLoader loader;
  private final InputTable inputs;
  private final HistoryInference inference;
  private boolean exact;

  /** The histories start at zero. */
  public HistoryTrainer(Learner model, Graph graph, FeatureStore features, PartPlan plan) {
    DeepNetwork deep = networkOf(model);
    model.requireTypes(graph.edgeTypes());
    if (graph.nodeCount() != plan.partition().nodeCount()) {
      throw Checks.refuse(
          "histories: %s does not fit %s; partition this graph", plan.partition(), graph);
    }
    model.experience().requireFinite(graph, features);
    this.model = model;
    this.graph = graph;
    network = deep;
    device = model.parameters().device();
    loader = new PartLoader(graph, plan, device);
    try {
      inputs = new InputTable(model, graph, features, lease);
      List<History> tables =
          IntStream.range(0, deep.layerCount())
              .mapToObj(_ -> plan.history(deep.width(), device, lease))
              .toList();
      inference = new HistoryInference(deep, loader, inputs, tables);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** The model's network, or a refusal if it cannot train through histories. */
  public static DeepNetwork networkOf(Learner model) {
    if (!(model.network() instanceof DeepNetwork deep)
        || model.objective() instanceof Objective.Links) {
      throw Checks.refuse(
          "histories serve gcn, gat, appnp and gcnii on node labels; choose one of these, or train"
              + " on sampled blocks");
    }
    return deep;
  }

  @Override
  public Session session(ItemSet items, DoubleSupplier validation) {
    return new HistorySession(model, this, items, validation);
  }

  @Override
  public List<History> histories() {
    return inference.tables().subList(1, network.layerCount());
  }

  public LabelledNodes index(ItemSet items) {
    Sight.of(items, graph).requireNoTimes("histories");
    return new LabelledNodes(items, (int) graph.nodeCount());
  }

  /** Takes a step for each batch that has one of {@code targets}, and returns their mean loss. */
  public double trainEpoch(int epoch, LabelledNodes targets) {
    markStale();
    return model.run(
        () -> {
          try (Tape sums = Tape.inference(device);
              Batches<MiniBatch> batches = loader.training(epoch, inputs.store())) {
            Tensor total = sums.zero();
            long count = 0;
            for (MiniBatch batch : batches) {
              LabelledNodes.Found found = targets.among(batch.seeds(), BaseBatch.of(batch).lease());
              if (found.rows().rows() > 0) {
                step(batch, found, total);
                count += found.rows().rows();
              }
            }
            return Losses.read(total) / (double) count;
          }
        });
  }

  @Override
  public Scores evaluate(ItemSet items) {
    Scores scores = Scores.of(model.objective());
    if (items.size() > 0
        && items.types().stream().allMatch(type -> items.columns(type).containsKey("labels"))) {
      LabelledNodes targets = index(items);
      infer(
          (nodes, rows, scratch) -> {
            LabelledNodes.Found found = targets.among(nodes, scratch);
            scores.add(
                items.types().getFirst(),
                RowKernels.select(rows, found.rows(), scratch),
                found.labels());
          });
    }
    return scores;
  }

  /** Says that the weights may have changed since the histories were last exact. */
  public void markStale() {
    exact = false;
  }

  /** Makes the histories exact, unless they are. */
  public void refresh() {
    if (!exact) {
      infer((_, _, _) -> {});
    }
  }

  @Override
  public void close() {
    copier.close();
    lease.close();
  }

  void infer(HistoryInference.Outputs outputs) {
    markStale();
    exact =
        model.run(
            () -> {
              inference.run(outputs);
              return true;
            });
  }

  private void step(MiniBatch batch, LabelledNodes.Found found, Tensor total) {
    Executor copies = Parallel.threads() > 1 ? copier : Runnable::run;
    try (Tape tape = Tape.training(device, batch.position().randomSeed("dropout"));
        Exchange exchange = Exchange.open(batch, histories(), copies)) {
      Neighborhood edges = new Neighborhood(batch, 0, tape.lease());
      Value rows =
          network.run(
              tape,
              inputs.of(tape, batch),
              Collections.nCopies(network.layerCount(), edges),
              (layer, own) -> {
                exchange.push(layer, own.tensor());
                return exchange.pull(layer);
              });
      Value logits = Ops.select(tape, rows, tape.lease().on(device, found.rows()));
      Tensor labels = tape.lease().on(device, found.labels());
      Tensor loss = tape.zero();
      if (model.objective() instanceof Objective.Classes) {
        Losses.crossEntropy(tape, logits, labels, labels.rows(), loss);
      } else {
        Losses.binaryCrossEntropy(tape, logits, labels, labels.rows() * labels.columns(), loss);
      }
      tape.math().scale(logits.rows(), loss, total, MathKernels.Write.ADD);
      model.adam().step(tape);
    }
  }
}
