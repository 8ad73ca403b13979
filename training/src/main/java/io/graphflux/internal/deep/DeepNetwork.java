package io.graphflux.internal.deep;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.inference.Chunk;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.inference.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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
   * @param sources the encodings or the previous layer's result, after {@link #dropoutBefore} and
   *     {@link #map}
   * @param initial the encodings of the destinations, if the layer asks for them
   */
  abstract Value layer(
      Tape tape, int index, Neighborhood edges, Value sources, Supplier<Value> initial);

  /** The linear map that a layer starts with, which each source needs only once; or null. */
  @Nullable Parameter map(int index) {
    return null;
  }

  /** Whether layers read their sources only in sums over the edges, and so need no copy of them. */
  boolean onlySums() {
    return true;
  }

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
      Tape tape, MiniBatch batch, Map<String, Value> inputs, boolean hiddenOnly) {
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

  @Override
  public final Map<String, Table> plan(
      Map<String, Table> inputs, FeatureStore ofEdges, boolean hiddenOnly) {
    return Ordered.mapValues(
        inputs,
        features -> {
          Table.Rows rows =
              (tape, chunk) -> encode(tape, new Input.Dense(chunk.own(tape, features)));
          Table encodings = new Table(features.nodeType(), width, features, List.of(), rows);
          return plan(encodings, layerCount() - (hiddenOnly ? 1 : 0), true);
        });
  }

  /**
   * The result of the first {@code count} layers.
   *
   * @param mapAhead lets a table hold its rows after the next layer's map, if they are no wider
   */
  public final Table plan(Table encodings, int count, boolean mapAhead) {
    Table table = encodings;
    boolean mapped = false;
    for (int next = 1; next <= count; next++) {
      int index = next - 1;
      Table sources = table;
      Parameter before = mapped ? null : map(index);
      Parameter map = mapAhead && next < count ? map(next) : null;
      Parameter after = map != null && map.values().columns() <= width ? map : null;
      Table.Rows rows =
          (tape, chunk) -> {
            Neighborhood edges =
                chunk.block(
                    Neighborhood.class,
                    batch -> new Neighborhood(batch, 0, BaseBatch.of(batch).lease()));
            Value whole = before == null && onlySums() ? Chunk.inPlace(tape, sources) : null;
            edges.findSourcesAt(
                whole == null ? null : chunk.sourceRows(tape, sources), tape.lease());
            Value own = whole == null ? mapped(tape, chunk.sources(tape, sources), before) : whole;
            return mapped(
                tape, layer(tape, index, edges, own, () -> chunk.own(tape, encodings)), after);
          };
      int plain = next < layerCount() ? width : shape.outputs();
      int columns = after == null ? plain : after.values().columns();
      table = new Table(table.nodeType(), columns, encodings, List.of(sources), rows);
      mapped = after != null;
    }
    return table;
  }

  private static Value mapped(Tape tape, Value rows, @Nullable Parameter map) {
    return map == null ? rows : Ops.linear(tape, rows, map, null);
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
              mapped(tape, rows, map(index)),
              () -> heads.computeIfAbsent(count, _ -> Ops.head(tape, encoded, count)));
    }
    return rows;
  }
}
