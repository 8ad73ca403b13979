package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Adam;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.pipeline.Batches;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the gradients of whole models, dropout included, with central differences. */
class GradientTest {
  private static final float STEP = 0.01f;
  private static final int PROBES = 6;

  private static double loss(Model model, MiniBatch batch) {
    Tensor total = Tensor.ofFloats(0);
    try (Tape tape = Tape.training(Device.cpu(), 5)) {
      model.addLoss(tape, model.forward(tape, batch), batch, total);
    }
    return total.getFloat(0, 0);
  }

  /** Checks {@code gradient} at some elements of {@code values}, and returns the largest seen. */
  private static double check(
      String name, Tensor values, float[] gradient, Model model, MiniBatch batch) {
    Tensor flat = values.reshape(gradient.length, 1);
    double largest = 0;
    for (int at : new SplittableRandom(1).ints(PROBES, 0, gradient.length).toArray()) {
      float value = flat.getFloat(at, 0);
      flat.setFloat(at, 0, value + STEP);
      double above = loss(model, batch);
      flat.setFloat(at, 0, value - STEP);
      double slope = (above - loss(model, batch)) / (2 * STEP);
      flat.setFloat(at, 0, value);
      assertThat((double) gradient[at])
          .as("%s[%d]", name, at)
          .isCloseTo(slope, within(5e-5 + 0.01 * Math.abs(slope)));
      largest = Math.max(largest, Math.abs(slope));
    }
    return largest;
  }

  /** At their first size, some gradients are too small for differences to tell. */
  private static void enlargeLayers(Model model) {
    for (Parameter parameter : model.parameters().all()) {
      if (parameter.name().matches("layer.*]/weights")) {
        Tensor values = parameter.values();
        for (int row = 0; row < values.rows(); row++) {
          for (int column = 0; column < values.columns(); column++) {
            values.setFloat(row, column, 1.5f * values.getFloat(row, column));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.graphflux.training.Exercise#all")
  void parametersHaveTheirNumericalGradients(Exercise exercise) {
    try (Model model = exercise.builder().dropout(0.2).build();
        Batches<MiniBatch> batches = Batches.of(exercise.whole(model));
        Tape tape = Tape.training(Device.cpu(), 5)) {
      MiniBatch batch = batches.iterator().next();
      enlargeLayers(model);
      model.addLoss(tape, model.forward(tape, batch), batch, Tensor.ofFloats(0));
      tape.backward();
      int telling = 0;
      for (Parameter parameter : model.parameters().all()) {
        Tensor gradient = tape.of(parameter).gradient();
        float[] values =
            gradient == null
                ? new float[(int) parameter.values().bytes() / 4]
                : gradient.toFloatArray();
        telling += check(parameter.name(), parameter.values(), values, model, batch) > 1e-3 ? 1 : 0;
      }
      assertThat(telling).isGreaterThanOrEqualTo(12);
    }
  }

  @Test
  void embeddingsHaveTheirNumericalGradients() {
    Exercise exercise = Exercise.links();
    try (Model model = exercise.builder().learningRate(0).build();
        Batches<MiniBatch> batches = Batches.of(exercise.whole(model))) {
      MiniBatch batch = batches.iterator().next();
      try (Tape tape = Tape.training(Device.cpu(), 5)) {
        model.step(tape, batch, () -> model.forward(tape, batch));
      }
      // After one step, Adam's mean is a tenth of the gradient.
      Map<String, Tensor> state = model.parameters().state();
      float[] gradient = state.get("embedding[user]/mean").toFloatArray();
      for (int i = 0; i < gradient.length; i++) {
        gradient[i] *= 10;
      }
      assertThat(check("embedding", state.get("embedding[user]"), gradient, model, batch))
          .isGreaterThan(1e-3);
    }
  }

  @Test
  void adamClipsThenDecaysThenSteps() {
    try (Parameters parameters = new Parameters(Device.cpu(), 0)) {
      Parameter weights = parameters.add("weights", 2, 1, new Init(1, 0), 0.5);
      Adam adam = new Adam(parameters, _ -> 0.1, 1);
      double[] value = {1, 1};
      double[] mean = new double[2];
      double[] square = new double[2];
      for (int step = 1; step <= 3; step++) {
        try (Tape tape = Tape.training(Device.cpu(), 0)) {
          tape.addGradient(tape.of(weights), Tensor.ofFloats(3, -4));
          adam.step(tape);
        }
        for (int i = 0; i < 2; i++) {
          double gradient = (i == 0 ? 0.6 : -0.8) + 0.5 * value[i];
          mean[i] = 0.9 * mean[i] + 0.1 * gradient;
          square[i] = 0.999 * square[i] + 0.001 * gradient * gradient;
          value[i] -=
              0.1
                  * mean[i]
                  / (1 - Math.pow(0.9, step))
                  / Math.sqrt(square[i] / (1 - Math.pow(0.999, step)));
          assertThat((double) weights.values().getFloat(i, 0)).isCloseTo(value[i], within(1e-5));
        }
      }
    }
  }
}
