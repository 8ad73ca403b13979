package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;

/** Losses on a {@link Tape}, each times a {@code scale}. */
public final class Losses {
  private Losses() {}

  /** A loss for each label, and their gradient by the logits. */
  public record Each(Tensor losses, Tensor gradient) {
    /** Multiplies both by a weight for each label. */
    public void weigh(Tape tape, Tensor weights) {
      Tensor wide =
          weights.columns() == gradient.columns()
              ? weights
              : Ops.outer(tape, weights, tape.filled(1, gradient.columns(), 1));
      tape.math().multiply(losses, weights, losses, Write.REPLACE);
      tape.math().multiply(gradient, wide, gradient, Write.REPLACE);
    }

    /**
     * Leaves the gradient on the logits, for {@link Tape#backward()}, and adds the losses to the
     * one element of {@code total}, which stays on the device until it is wanted.
     */
    public void addTo(Tape tape, Value logits, Tensor total) {
      tape.math().addSum(losses, false, total);
      tape.addGradient(logits, gradient);
    }
  }

  /** {@code labels} are int32 or int64, one per row; a negative one leaves its row out. */
  public static Each crossEntropy(Tape tape, Value logits, Tensor labels, float scale) {
    if (!Ids.canHold(labels) || labels.columns() != 1 || labels.rows() != logits.rows()) {
      throw Checks.refuse(
          "cross-entropy: the labels are %s; give one int32 or int64 class for each of the %d seeds",
          labels, logits.rows());
    }
    Each each = new Each(tape.allocate(logits.rows(), 1), tape.allocateLike(logits.tensor()));
    tape.math().softmaxLoss(logits.tensor(), labels, scale, each.losses, each.gradient);
    return each;
  }

  /** Targets are 0 to 1. */
  public static Each binaryCrossEntropy(Tape tape, Value logits, Tensor targets, float scale) {
    Each each = forElements(tape, logits, targets, "zeros and ones");
    tape.math()
        .sigmoidLoss(
            logits.tensor(), tape.constant(targets).tensor(), scale, each.losses, each.gradient);
    return each;
  }

  public static Each squaredError(Tape tape, Value outputs, Tensor targets, float scale) {
    Each each = forElements(tape, outputs, targets, "quantities");
    MathKernels math = tape.math();
    math.scale(1, outputs.tensor(), each.gradient, Write.REPLACE);
    math.scale(-1, tape.constant(targets).tensor(), each.gradient, Write.ADD);
    math.multiply(each.gradient, each.gradient, each.losses, Write.REPLACE);
    math.scale(scale, each.losses, each.losses, Write.REPLACE);
    math.scale(2 * scale, each.gradient, each.gradient, Write.REPLACE);
    return each;
  }

  /** Reads a total, which waits for the device. */
  public static float read(Tensor total) {
    try (TensorLease lease = new TensorLease()) {
      return lease.onHost(total).getFloat(0, 0);
    }
  }

  private static Each forElements(Tape tape, Value logits, Tensor targets, String wanted) {
    if (targets.columns() != logits.columns() || targets.rows() != logits.rows()) {
      throw Checks.refuse(
          "the labels are %s; give %d x %d %s", targets, logits.rows(), logits.columns(), wanted);
    }
    return new Each(tape.allocateLike(logits.tensor()), tape.allocateLike(logits.tensor()));
  }
}
