package io.graphflux.internal.fit;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.History;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/**
 * What a trainer needs of a model.
 *
 * @param <S> its scores
 */
public interface Trainable<S> {
  /** The settings that a checkpoint must have been trained with. */
  Map<String, String> description();

  /** Training on the mini-batches that {@code loader} makes of {@code items}. */
  Session sampled(Items items, Stage<SeedBatch, MiniBatch> loader, DoubleSupplier validation);

  /** Allocates histories, which the caller closes. */
  Histories<S> withHistories(Graph graph, FeatureStore features, PartPlan plan);

  /** The model with a history between each two layers. */
  interface Histories<S> extends AutoCloseable {
    Session session(ItemSet items, DoubleSupplier validation);

    /** Scores {@code items}, if they have labels, by a pass that leaves the histories exact. */
    S evaluate(ItemSet items);

    /** The result of each layer but the last. */
    List<History> histories();

    @Override
    void close();
  }
}
