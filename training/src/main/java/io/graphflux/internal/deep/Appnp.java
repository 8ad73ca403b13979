package io.graphflux.internal.deep;

import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.function.Supplier;

/**
 * Gasteiger et al.'s APPNP: a two-layer perceptron predicts, and each layer is a step of
 * personalised PageRank over the predictions. Weight decay applies to the perceptron's first layer.
 */
public final class Appnp extends DeepNetwork {
  private static final float ALPHA = 0.1f;

  private final Linear first;
  private final Linear second;

  public Appnp(Parameters parameters, int inputs, Shape shape) {
    super(shape.outputs(), shape);
    first = Linear.add(parameters, "appnp0", inputs, shape.hidden(), shape.weightDecay());
    second = Linear.add(parameters, "appnp1", shape.hidden(), shape.outputs(), 0);
  }

  @Override
  public Value encode(Tape tape, Input input) {
    Value mapped = input.project(tape, first.weights(), dropout());
    return second.apply(tape, Ops.activate(tape, mapped, first.bias(), Activation.RELU, dropout()));
  }

  @Override
  double dropoutBefore(int index) {
    return 0;
  }

  @Override
  Value layer(Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial) {
    return GraphOps.teleport(tape, edges, sources, ALPHA, initial.get());
  }
}
