package io.graphflux.internal.deep;

import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Kipf and Welling's graph convolutional network. Weight decay spares the last of several layers.
 */
public final class Gcn extends DeepNetwork {
  private final List<Parameter> weights = new ArrayList<>();
  private final List<Parameter> biases = new ArrayList<>();

  public Gcn(Parameters parameters, int inputs, Shape shape) {
    super(shape.widthAfter(0), shape);
    for (int index = 0; index < shape.layers(); index++) {
      int in = index == 0 ? inputs : shape.hidden();
      int out = shape.widthAfter(index);
      double decay = index > 0 && index == shape.layers() - 1 ? 0 : shape.weightDecay();
      weights.add(parameters.add("gcn" + index + "/weights", in, out, Init.glorot(in, out), decay));
      biases.add(parameters.add("gcn" + index + "/bias", 1, out, Init.ZEROS, decay));
    }
  }

  @Override
  public Value encode(Tape tape, Input input) {
    return input.project(tape, weights.getFirst(), dropout());
  }

  @Override
  @Nullable Parameter map(int index) {
    return index == 0 ? null : weights.get(index);
  }

  @Override
  Value layer(Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial) {
    Activation activation = index == layerCount() - 1 ? Activation.IDENTITY : Activation.RELU;
    return Ops.activate(
        tape, GraphOps.convolve(tape, edges, sources), biases.get(index), activation, 0);
  }
}
