package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.History;
import io.graphflux.internal.fit.PartPlan;
import io.graphflux.internal.fit.Trainable;
import io.graphflux.items.ItemSet;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Trains a GCN, GAT, APPNP or GCNII {@link Model} on all edges of a graph, some parts at a time,
 * with historical embeddings for the nodes outside the batch (GNNAutoScale).
 *
 * <p>One thread at a time uses it. Its builder's caller closes it, which frees the histories; the
 * model, graph and features must stay open until then.
 */
public final class HistoryTraining implements AutoCloseable {
  private final Trainable<Scores> model;
  private final PartPlan plan;
  private final Trainable.Histories<Scores> trainer;

  private HistoryTraining(Builder from) {
    model = from.model;
    plan =
        new PartPlan(from.partition, from.partsPerBatch, from.seed, from.prefetch, from.directory);
    trainer = model.withHistories(from.graph, from.features, plan);
  }

  /** The graph and features may be on any devices; batches are copied to the model's. */
  public static Builder builder(
      Model model, Graph graph, FeatureStore features, Partition partition) {
    return new Builder(Trainer.trainable(model), graph, features, partition);
  }

  /**
   * A trainer whose epochs start from exact histories and step on each batch that has any of {@code
   * items}.
   */
  public Trainer trainer(ItemSet items) {
    Map<String, String> settings =
        Map.of(
            "partition", Integer.toHexString(plan.partition().hashCode()),
            "parts per batch", Integer.toString(plan.partsPerBatch()),
            "order of parts", Long.toString(plan.seed()));
    return new Trainer(model, validation -> trainer.session(items, validation), settings);
  }

  /**
   * Scores labelled nodes by exact inference, a layer at a time, which leaves the histories exact.
   */
  public Scores evaluate(ItemSet items) {
    return trainer.evaluate(items);
  }

  /** The result of each layer but the last, valid while this is open. */
  public List<History> histories() {
    return trainer.histories();
  }

  /** Frees the histories. Closing again does nothing. */
  @Override
  public void close() {
    trainer.close();
  }

  /** Collects the settings. Not thread-safe. */
  public static final class Builder {
    private final Trainable<Scores> model;
    private final Graph graph;
    private final FeatureStore features;
    private final Partition partition;
    private int partsPerBatch = 1;
    private long seed;
    private Stage<MiniBatch, MiniBatch> prefetch = batches -> batches;
    private @Nullable Path directory;

    private Builder(
        Trainable<Scores> model, Graph graph, FeatureStore features, Partition partition) {
      this.model = model;
      this.graph = graph;
      this.features = features;
      this.partition = partition;
    }

    /** 1 by default. More parts give fresher neighbours and take more memory. */
    public Builder partsPerBatch(int count) {
      partsPerBatch = count;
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
  }
}
