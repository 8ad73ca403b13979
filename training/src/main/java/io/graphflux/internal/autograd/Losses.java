package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;

/**
 * Losses on a {@link Tape}. Each leaves its gradient on the logits, for {@link Tape#backward()},
 * and adds its value to the one element of {@code total}, which stays on the device until it is
 * wanted.
 */
public final class Losses {
  private Losses() {}

  /**
   * The sum of the rows' cross-entropies over {@code count}.
   *
   * @param labels int32 or int64, one per row; a negative one leaves its row out
   */
  public static void crossEntropy(
      Tape tape, Value logits, Tensor labels, long count, Tensor total) {
    if (!Ids.canHold(labels) || labels.columns() != 1 || labels.rows() != logits.rows()) {
      throw Checks.refuse(
          "cross-entropy: the labels are %s; give one int32 or int64 class for each of the %d seeds",
          labels, logits.rows());
    }
    Tensor losses = tape.allocate(logits.rows(), 1);
    Tensor gradient = tape.allocateLike(logits.tensor());
    tape.math().softmaxLoss(logits.tensor(), labels, 1f / Math.max(1, count), losses, gradient);
    tape.math().addSum(losses, false, total);
    tape.addGradient(logits, gradient);
  }

  /** The sum of the elements' binary cross-entropies over {@code count}. Targets are 0 to 1. */
  public static void binaryCrossEntropy(
      Tape tape, Value logits, Tensor targets, long count, Tensor total) {
    if (targets.columns() != logits.columns() || targets.rows() != logits.rows()) {
      throw Checks.refuse(
          "binary cross-entropy: the labels are %s; give %d x %d zeros and ones",
          targets, logits.rows(), logits.columns());
    }
    Tensor losses = tape.allocateLike(logits.tensor());
    Tensor gradient = tape.allocateLike(logits.tensor());
    tape.math()
        .sigmoidLoss(
            logits.tensor(),
            tape.constant(targets).tensor(),
            1f / Math.max(1, count),
            losses,
            gradient);
    tape.math().addSum(losses, false, total);
    tape.addGradient(logits, gradient);
  }

  /** Reads a total, which waits for the device. */
  public static float read(Tensor total) {
    try (TensorLease lease = new TensorLease()) {
      return lease.onHost(total).getFloat(0, 0);
    }
  }
}
