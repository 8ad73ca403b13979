package io.graphflux.training;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.memory.DenseTensor;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Gives each of a model's copies the mean gradient over the seeds of all, with the same bits. */
final class Replicas {
  private final List<Parameter> parameters;
  private final Consumer<float[]> sum;

  /** The seeds and the loss, then for each parameter whether it has a gradient, and that. */
  private final float[] message;

  Replicas(List<Parameter> parameters, Consumer<float[]> sum) {
    this.parameters = parameters;
    this.sum = sum;
    message =
        new float[parameters.stream().mapToInt(own -> 1 + size(own)).reduce(2, Math::addExact)];
  }

  /** The mean of all copies' values. */
  static float[] mean(float[] own, Consumer<float[]> sum) {
    float[] all = Arrays.copyOf(own, own.length + 1);
    all[own.length] = 1;
    sum.accept(all);
    float[] means = new float[own.length];
    for (int i = 0; i < own.length; i++) {
      means[i] = all[i] / all[own.length];
    }
    return means;
  }

  /** Replaces the tape's gradients, and {@code loss}, which are means over {@code seeds}. */
  void average(Tape tape, Tensor loss, int seeds) {
    tape.backward();
    Arrays.fill(message, 0);
    message[0] = 1;
    message[1] = Losses.read(loss);
    pack(tape);
    scale(seeds);
    sum.accept(message);
    scale(1 / message[0]);
    unpack(tape);
    tape.math().fill(loss, message[1]);
  }

  private void pack(Tape tape) {
    int at = 2;
    for (Parameter parameter : parameters) {
      Tensor gradient = tape.of(parameter).gradient();
      if (gradient != null) {
        message[at] = 1;
        MemorySegment.copy(
            tape.lease().onHost(gradient).segment(),
            JAVA_FLOAT,
            0,
            message,
            at + 1,
            size(parameter));
      }
      at += 1 + size(parameter);
    }
  }

  /** A parameter that no rank's loss depended on gets no gradient, so Adam leaves it alone. */
  private void unpack(Tape tape) {
    int at = 2;
    for (Parameter parameter : parameters) {
      if (message[at] > 0) {
        DenseTensor mean =
            tape.lease()
                .allocate(
                    Device.cpu(),
                    DataType.FLOAT32,
                    parameter.values().rows(),
                    parameter.values().columns());
        MemorySegment.copy(message, at + 1, mean.segment(), JAVA_FLOAT, 0, size(parameter));
        tape.of(parameter).contribute((gradient, _) -> DenseTensor.of(gradient).copyFrom(mean));
      }
      at += 1 + size(parameter);
    }
  }

  private void scale(float factor) {
    for (int i = 0; i < message.length; i++) {
      message[i] *= factor;
    }
  }

  private static int size(Parameter parameter) {
    return Math.toIntExact(parameter.values().rows() * parameter.values().columns());
  }
}
