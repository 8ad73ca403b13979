package io.graphflux.internal.learner;

import io.graphflux.errors.Checks;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.fit.Session;
import io.graphflux.items.ItemSet;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;

/**
 * Training through histories, which are made exact before each epoch. They are then a function of
 * the weights, so a checkpoint need not hold them. Validation does the same pass, and spares
 * another.
 */
final class HistorySession implements Session {
  private final Learner model;
  private final HistoryTrainer trainer;
  private final ItemSet items;
  private final LabelledNodes targets;
  private final DoubleSupplier validation;
  private boolean started;

  HistorySession(Learner model, HistoryTrainer trainer, ItemSet items, DoubleSupplier validation) {
    if (items.size() == 0) {
      throw Checks.refuse("train: the training set is empty; give it labelled nodes");
    }
    this.model = model;
    this.trainer = trainer;
    this.targets = trainer.index(items);
    this.validation = validation;
    this.items = items;
    model.experience().willTrainOn(items, model.experience().graph());
  }

  @Override
  public Parameters parameters() {
    return model.parameters();
  }

  @Override
  public Map<String, String> fingerprints() {
    return Fingerprints.of(model, items);
  }

  @Override
  public double trainEpoch(int epoch, long firstBatch, LongConsumer stepped) {
    if (!started) {
      trainer.markStale(); // A checkpoint may have replaced the weights.
      started = true;
    }
    trainer.refresh();
    return trainer.trainEpoch(epoch, targets);
  }

  @Override
  public double validate() {
    return validation.getAsDouble();
  }
}
