package io.graphflux.internal.deep;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.memory.DenseTensor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Chen et al.'s GCNII: each layer mixes in the first encoding, and its weights lean ever more to
 * the identity. The linear maps at both ends take a twentieth of the layers' weight decay, which is
 * the ratio of the published settings.
 */
public final class Gcnii extends DeepNetwork {
  private static final float ALPHA = 0.1f;
  private static final double THETA = 0.5;
  private static final double END_DECAY = 0.05;

  private final Linear first;
  private final List<Parameter> weights = new ArrayList<>();
  private final Linear last;
  private final Tensor identity;

  public Gcnii(Parameters parameters, int inputs, Shape shape) {
    super(shape.hidden(), shape);
    int hidden = shape.hidden();
    double decay = shape.weightDecay();
    first = Linear.add(parameters, "gcnii/in", inputs, hidden, END_DECAY * decay);
    Init init = Init.glorot(hidden, hidden);
    for (int index = 0; index < shape.layers(); index++) {
      weights.add(parameters.add("gcnii" + index + "/weights", hidden, hidden, init, decay));
    }
    last = Linear.add(parameters, "gcnii/out", hidden, shape.outputs(), END_DECAY * decay);
    Tensor ones = Tensor.zeros(DataType.FLOAT32, hidden, hidden);
    for (int i = 0; i < hidden; i++) {
      ones.setFloat(i, i, 1);
    }
    identity = parameters.addState("gcnii/identity", hidden, hidden);
    DenseTensor.of(identity).copyFrom(ones);
  }

  @Override
  public Value encode(Tape tape, Input input) {
    Value mapped = input.project(tape, first.weights(), dropout());
    return Ops.activate(tape, mapped, first.bias(), Activation.RELU, 0);
  }

  @Override
  double dropoutBefore(int index) {
    return dropout();
  }

  @Override
  Value layer(Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial) {
    float beta = (float) StrictMath.log(THETA / (index + 1) + 1);
    // Mixing the small matrices spares a pass over the rows.
    Value map = Ops.mix(tape, 1 - beta, tape.constant(identity), beta, tape.of(weights.get(index)));
    Value rows =
        GraphOps.product(
            tape,
            GraphOps.teleport(tape, edges, sources, ALPHA, initial.get()),
            map,
            Activation.RELU);
    return index < layerCount() - 1 ? rows : last.apply(tape, Ops.dropout(tape, rows, dropout()));
  }
}
