package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import java.util.Map;

/**
 * A model that a {@link Trainer} can train: {@link Model}, or one of your own. All calls come from
 * the thread that trains. Later releases add only default methods.
 */
public interface Trainable {
  /**
   * Takes one optimiser step, and leaves the batch open.
   *
   * @return the batch's mean loss: one float32 on any device, which need last only as the batch
   *     does. The trainer sums it there, so a GPU is not waited for.
   */
  Tensor step(MiniBatch batch);

  /**
   * Everything that decides how training goes on, by name, in the same order and shapes each time.
   * The tensors may be on any device, and may be the model's own or copies.
   */
  Map<String, Tensor> save();

  /**
   * Goes on from {@code saved}. A trainer passes what {@link #save} just gave, overwritten, so a
   * model that gave its own tensors has nothing left to do.
   */
  void load(Map<String, Tensor> saved);

  /** Whether a saved tensor belongs to the best epoch's copy, as an optimiser's need not. */
  default boolean isWeight(String name) {
    return true;
  }
}
