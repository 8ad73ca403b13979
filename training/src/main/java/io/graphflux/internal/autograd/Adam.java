package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.AdamStep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongToDoubleFunction;

/**
 * Adam as PyTorch defines it: weight decay is added to the gradient, after clipping, and a
 * parameter that the loss did not depend on is left alone. All its state lives in the {@link
 * Parameters}, so create it after the last parameter.
 */
public final class Adam {
  private static final double BETA1 = 0.9;
  private static final double BETA2 = 0.999;
  private static final float EPSILON = 1e-8f;

  private record Slot(Parameter parameter, Tensor mean, Tensor square) {}

  private final List<Slot> slots = new ArrayList<>();
  private final LongToDoubleFunction rateAfter;
  private final double maxNorm;
  private final Counter steps;
  private double learningRate;

  /**
   * @param rateAfter the learning rate after a number of steps
   * @param maxNorm bounds the norm of all the parameters' gradients together; 0 clips nothing
   */
  public Adam(Parameters parameters, LongToDoubleFunction rateAfter, double maxNorm) {
    this.rateAfter = rateAfter;
    this.maxNorm = maxNorm;
    this.steps = parameters.addCounter("adam/steps");
    for (Parameter parameter : parameters.all()) {
      Tensor values = parameter.values();
      slots.add(
          new Slot(
              parameter,
              parameters.addState(parameter.name() + "/mean", values.rows(), values.columns()),
              parameters.addState(parameter.name() + "/square", values.rows(), values.columns())));
    }
  }

  /** Runs the tape's backward pass, then updates the weights. */
  public void step(Tape tape) {
    learningRate = rateAfter.applyAsDouble(steps.get());
    tape.backward();
    steps.set(steps.get() + 1);
    Tensor squaredNorm = maxNorm > 0 ? squaredNorm(tape) : null;
    for (Slot slot : slots) {
      Parameter parameter = slot.parameter();
      Tensor gradient = tape.of(parameter).gradient();
      if (gradient != null) {
        tape.math()
            .adam(
                current(parameter.weightDecay()),
                squaredNorm,
                gradient,
                parameter.values(),
                slot.mean(),
                slot.square());
      }
    }
    tape.updates().forEach(update -> update.accept(this));
  }

  /** The constants of the step that is being taken. */
  public AdamStep current(float weightDecay) {
    return new AdamStep(
        (float) (learningRate / (1 - StrictMath.pow(BETA1, (double) steps.get()))),
        (float) (1 / Math.sqrt(1 - StrictMath.pow(BETA2, (double) steps.get()))),
        (float) BETA1,
        (float) BETA2,
        EPSILON,
        weightDecay,
        (float) maxNorm);
  }

  private Tensor squaredNorm(Tape tape) {
    Tensor total = tape.filled(1, 1, 0);
    for (Slot slot : slots) {
      Tensor gradient = tape.of(slot.parameter()).gradient();
      if (gradient != null) {
        tape.math().addSum(gradient, true, total);
      }
    }
    return total;
  }
}
