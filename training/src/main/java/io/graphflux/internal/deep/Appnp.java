package io.graphflux.internal.deep;

import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.Collections;
import java.util.function.Supplier;

/**
 * Gasteiger et al.'s APPNP: a two-layer perceptron predicts, and each layer is a step of
 * personalised PageRank over the predictions. Weight decay applies to the perceptron's first layer.
 */
public final class Appnp extends DeepNetwork {
  private static final float ALPHA = 0.1f;

  private final Parameter first;
  private final Parameter firstBias;
  private final Parameter second;
  private final Parameter secondBias;

  public Appnp(
      Parameters parameters,
      int inputs,
      int hidden,
      int outputs,
      int layers,
      double dropout,
      double weightDecay) {
    super(Collections.nCopies(layers, outputs), dropout);
    first = parameters.add("appnp0/weights", inputs, hidden, Init.fanIn(inputs), weightDecay);
    firstBias = parameters.add("appnp0/bias", 1, hidden, Init.fanIn(inputs), weightDecay);
    second = parameters.add("appnp1/weights", hidden, outputs, Init.fanIn(hidden), 0);
    secondBias = parameters.add("appnp1/bias", 1, outputs, Init.fanIn(hidden), 0);
  }

  @Override
  public Value encode(Tape tape, Input input) {
    Value hidden =
        Ops.activate(
            tape, input.project(tape, first, dropout()), firstBias, Activation.RELU, dropout());
    return Ops.linear(tape, hidden, second, secondBias);
  }

  @Override
  double dropoutBefore(int index) {
    return 0;
  }

  @Override
  public Value layer(
      Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial) {
    return GraphOps.teleport(tape, edges, sources, ALPHA, initial.get());
  }
}
