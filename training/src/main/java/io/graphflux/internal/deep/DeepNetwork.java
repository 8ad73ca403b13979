package io.graphflux.internal.deep;

import io.graphflux.batch.BlockBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.autograd.Network;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A network for one node type and one edge type, in steps that histories can come between: an
 * encoding of each node by itself, then layers that each read the one before.
 */
public abstract sealed class DeepNetwork implements Network permits Gcn, Gat, Appnp, Gcnii {
  private final int width;
  private final Shape shape;

  /** {@code width} is that of the encoding, and of each layer's result but the last. */
  DeepNetwork(int width, Shape shape) {
    this.width = width;
    this.shape = shape;
  }

  /** One row per node, from its features alone. */
  public abstract Value encode(Tape tape, Input input);

  /**
   * One row per destination.
   *
   * @param sources the encodings or the previous layer's result, after {@link #dropoutBefore}
   * @param initial the encodings of the destinations, if the layer asks for them
   */
  public abstract Value layer(
      Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial);

  /** The dropout on a layer's sources. Histories hold rows from before it. */
  double dropoutBefore(int index) {
    return index == 0 ? 0 : dropout();
  }

  final double dropout() {
    return shape.dropout();
  }

  /** The number of columns of every layer's sources. */
  public final int width() {
    return width;
  }

  @Override
  public final int layerCount() {
    return shape.layers();
  }

  @Override
  public final Map<String, Value> forward(
      Tape tape, BlockBatch batch, Map<String, Value> inputs, boolean hiddenOnly) {
    String type = Checks.only("node type", inputs.keySet());
    List<Neighborhood> edges =
        IntStream.range(0, layerCount() - (hiddenOnly ? 1 : 0))
            .mapToObj(layer -> new Neighborhood(batch, layer, tape.lease()))
            .toList();
    Tensor noHalo = tape.allocate(0, 1);
    return Map.of(
        type,
        run(
            tape,
            new Input.Dense(Checks.known("node type", type, inputs)),
            edges,
            (_, rows) -> noHalo.reshape(0, rows.columns())));
  }

  /** Takes the result of a layer but the last, and gives the next layer's other sources. */
  public interface Halo {
    Tensor exchange(int index, Value rows);
  }

  public final Value run(Tape tape, Input input, List<Neighborhood> edges, Halo halo) {
    Value encoded = encode(tape, input);
    Map<Integer, Value> heads = new HashMap<>();
    Value rows = Ops.dropout(tape, encoded, dropoutBefore(0));
    for (int index = 0; index < edges.size(); index++) {
      if (index > 0) {
        rows =
            GraphOps.joinAndDrop(tape, rows, halo.exchange(index - 1, rows), dropoutBefore(index));
      }
      int count = edges.get(index).destinationCount();
      rows =
          layer(
              tape,
              index,
              edges.get(index),
              rows,
              () -> heads.computeIfAbsent(count, _ -> Ops.head(tape, encoded, count)));
    }
    return rows;
  }
}
