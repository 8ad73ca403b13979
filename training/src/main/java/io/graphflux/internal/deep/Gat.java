package io.graphflux.internal.deep;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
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
 * Veličković et al.'s graph attention network. Hidden layers split their width among eight heads
 * and the last has one. Dropout applies to the attention too, and weight decay to everything.
 */
public final class Gat extends DeepNetwork {
  private static final int HEADS = 8;

  /**
   * One layer's parameters.
   *
   * @param membership 1 where a column, as a row here, belongs to a head
   */
  private record Weights(
      Parameter map, Parameter source, Parameter destination, Parameter bias, Tensor membership) {}

  private final List<Weights> weights = new ArrayList<>();

  public Gat(Parameters parameters, int inputs, Shape shape) {
    super(shape.widthAfter(0), shape);
    double weightDecay = shape.weightDecay();
    if (shape.hidden() % HEADS != 0) {
      throw Checks.refuse(
          "gat: the hidden width is %d, which %d heads cannot share; use a multiple of %d",
          shape.hidden(), HEADS, HEADS);
    }
    for (int index = 0; index < shape.layers(); index++) {
      int in = index == 0 ? inputs : shape.hidden();
      int out = shape.widthAfter(index);
      int heads = index == shape.layers() - 1 ? 1 : HEADS;
      String name = "gat" + index;
      Init attention = Init.glorot(heads, out / heads);
      Tensor membership = Tensor.zeros(DataType.FLOAT32, out, heads);
      for (int column = 0; column < out; column++) {
        membership.setFloat(column, column / (out / heads), 1);
      }
      weights.add(
          new Weights(
              parameters.add(name + "/weights", in, out, Init.glorot(in, out), weightDecay),
              parameters.add(name + "/source", out, 1, attention, weightDecay),
              parameters.add(name + "/destination", out, 1, attention, weightDecay),
              parameters.add(name + "/bias", 1, out, Init.ZEROS, weightDecay),
              membership));
    }
  }

  @Override
  public Value encode(Tape tape, Input input) {
    return input.project(tape, weights.getFirst().map(), dropout());
  }

  @Override
  @Nullable Parameter map(int index) {
    return index == 0 ? null : weights.get(index).map();
  }

  @Override
  boolean onlySums() {
    return false;
  }

  @Override
  Value layer(Tape tape, int index, Neighborhood edges, Value mapped, Supplier<Value> initial) {
    Weights own = weights.get(index);
    Value membership = tape.constant(own.membership());
    Value shares =
        GraphOps.attention(
            tape,
            edges,
            scores(tape, mapped, own.source(), membership),
            scores(
                tape,
                Ops.head(tape, mapped, edges.destinationCount()),
                own.destination(),
                membership));
    Value sums = GraphOps.attend(tape, edges, Ops.dropout(tape, shares, dropout()), mapped);
    return Ops.activate(
        tape,
        sums,
        own.bias(),
        index == layerCount() - 1 ? Activation.IDENTITY : Activation.ELU,
        0);
  }

  /** Each head's dot product with its share of {@code vector}, as one block-diagonal product. */
  private static Value scores(Tape tape, Value rows, Parameter vector, Value membership) {
    Tensor ones = tape.filled(1, membership.columns(), 1);
    Value repeated =
        GraphOps.product(tape, tape.of(vector), tape.constant(ones), Activation.IDENTITY);
    return GraphOps.product(
        tape, rows, Ops.multiply(tape, repeated, membership), Activation.IDENTITY);
  }
}
