package io.graphflux.internal.deep;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.HostTensors;
import java.util.ArrayList;
import java.util.Collections;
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

  private final Parameter first;
  private final Parameter firstBias;
  private final List<Parameter> weights = new ArrayList<>();
  private final Parameter last;
  private final Parameter lastBias;
  private final Tensor identity;

  public Gcnii(
      Parameters parameters,
      int inputs,
      int hidden,
      int outputs,
      int layers,
      double dropout,
      double weightDecay) {
    super(Collections.nCopies(layers, hidden), dropout);
    double endDecay = END_DECAY * weightDecay;
    first = parameters.add("gcnii/in/weights", inputs, hidden, Init.fanIn(inputs), endDecay);
    firstBias = parameters.add("gcnii/in/bias", 1, hidden, Init.fanIn(inputs), endDecay);
    for (int index = 0; index < layers; index++) {
      weights.add(
          parameters.add(
              "gcnii" + index + "/weights",
              hidden,
              hidden,
              Init.glorot(hidden, hidden),
              weightDecay));
    }
    last = parameters.add("gcnii/out/weights", hidden, outputs, Init.fanIn(hidden), endDecay);
    lastBias = parameters.add("gcnii/out/bias", 1, outputs, Init.fanIn(hidden), endDecay);
    Tensor ones = HostTensors.zeros(DataType.FLOAT32, hidden, hidden);
    for (int i = 0; i < hidden; i++) {
      ones.setFloat(i, i, 1);
    }
    identity = parameters.addState("gcnii/identity", hidden, hidden);
    DenseTensor.of(identity).copyFrom(ones);
  }

  @Override
  public Value encode(Tape tape, Input input) {
    return Ops.activate(tape, input.project(tape, first, dropout()), firstBias, Activation.RELU, 0);
  }

  @Override
  double dropoutBefore(int index) {
    return dropout();
  }

  @Override
  public Value layer(
      Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial) {
    float beta = (float) StrictMath.log(THETA / (index + 1) + 1);
    // Mixing the small matrices spares a pass over the rows.
    Value map = Ops.mix(tape, 1 - beta, tape.constant(identity), beta, tape.of(weights.get(index)));
    Value rows =
        GraphOps.product(
            tape,
            GraphOps.teleport(tape, edges, sources, ALPHA, initial.get()),
            map,
            Activation.RELU);
    return index < layerCount() - 1
        ? rows
        : Ops.linear(tape, Ops.dropout(tape, rows, dropout()), last, lastBias);
  }
}
