package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Losses;
import java.util.Map;

/**
 * A model that a {@link Trainer} can train: {@link Model}, or one of your own. All calls come from
 * the thread that trains. Later releases add only default methods.
 */
public interface Trainable {
  /**
   * What one step gave. Its tensors may be on any device, and need last only as the batch does.
   *
   * @param loss the batch's mean, as one float32. A trainer sums it where it is, so a GPU is not
   *     waited for.
   * @param outputs by item type, a row for each seed, from before the update and with dropout
   */
  record Step(Tensor loss, Map<String, Tensor> outputs) {
    /** A step that shows no outputs. */
    public Step(Tensor loss) {
      this(loss, Map.of());
    }

    /** The loss as a number. It waits for the device. */
    public double lossValue() {
      return Losses.read(loss);
    }
  }

  /** Takes one optimiser step, and leaves the batch open. */
  Step step(MiniBatch batch);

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
