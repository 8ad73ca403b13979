package io.graphflux.internal.sage;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.inference.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** GraphSAGE: one {@link SageLayer} per block, then a linear layer for each node type. */
public final class Sage implements Network {
  private final List<EdgeType> edgeTypes;
  private final Shape shape;
  private final List<SageLayer> layers = new ArrayList<>();
  private final Map<String, Linear> outputs = new LinkedHashMap<>();

  /** {@code inputWidths} has every node type. */
  public Sage(
      Parameters parameters,
      List<EdgeType> edgeTypes,
      Map<String, Integer> inputWidths,
      Shape shape) {
    this.edgeTypes = edgeTypes;
    this.shape = shape;
    for (int index = 0; index < shape.layers(); index++) {
      Map<String, Integer> widths =
          index == 0 ? inputWidths : Ordered.mapValues(inputWidths, _ -> shape.hidden());
      layers.add(new SageLayer(parameters, "layer" + index, edgeTypes, widths, shape));
    }
    for (String type : inputWidths.keySet()) {
      String name = "output[" + type + "]/";
      outputs.put(
          type,
          new Linear(
              parameters.add(
                  name + "weights",
                  shape.hidden(),
                  shape.outputs(),
                  Init.fanIn(shape.hidden()),
                  shape.weightDecay()),
              parameters.add(
                  name + "bias",
                  1,
                  shape.outputs(),
                  new Init(shape.outputBias(), Init.fanIn(shape.hidden()).bound()),
                  shape.weightDecay())));
    }
  }

  @Override
  public int layerCount() {
    return layers.size();
  }

  @Override
  public Map<String, Value> forward(
      Tape tape, BlockBatch batch, Map<String, Value> inputs, boolean hiddenOnly) {
    Map<String, Value> rows = inputs;
    for (int index = 0; index < layers.size(); index++) {
      rows = layer(tape, index, batch.blocks().get(index), rows, hiddenOnly);
    }
    return rows;
  }

  /** Each node's message is made once, so nothing is compacted, gathered or projected twice. */
  @Override
  public Map<String, Table> plan(Map<String, Table> inputs, boolean hiddenOnly) {
    Map<String, Table> rows = inputs;
    for (int index = 0; index < layers.size(); index++) {
      rows = plan(index, rows, hiddenOnly);
    }
    return rows;
  }

  private Map<String, Table> plan(int index, Map<String, Table> sources, boolean hiddenOnly) {
    Map<EdgeType, Table> messages = new LinkedHashMap<>();
    for (EdgeType type : edgeTypes) {
      Table senders = Checks.known("node type", type.source(), sources);
      Table.Rows rows =
          (tape, chunk) -> layers.get(index).messages(tape, type, chunk.own(tape, senders));
      messages.put(type, new Table(type.source(), senders.width(), senders, List.of(), rows));
    }
    return Ordered.mapValues(
        sources,
        own -> {
          String nodeType = own.nodeType();
          Map<EdgeType, Table> arriving = new HashMap<>(messages);
          arriving.keySet().removeIf(type -> !type.destination().equals(nodeType));
          Table.Rows rows =
              (tape, chunk) -> {
                Function<EdgeType, Value> means =
                    type -> chunk.mean(tape, type, requireNonNull(arriving.get(type)));
                return finish(tape, index, nodeType, chunk.own(tape, own), means, hiddenOnly);
              };
          int width = hiddenOnly ? shape.hidden() : shape.widthAfter(index);
          return new Table(nodeType, width, own, List.copyOf(arriving.values()), rows);
        });
  }

  /**
   * {@link SageLayer#combine}, and after the last layer the linear one, unless {@code hiddenOnly}.
   */
  private Value finish(
      Tape tape,
      int index,
      String nodeType,
      Value own,
      Function<EdgeType, Value> means,
      boolean hiddenOnly) {
    Value rows = layers.get(index).combine(tape, nodeType, own, means);
    return hiddenOnly || index < layers.size() - 1
        ? rows
        : Checks.known("node type", nodeType, outputs).apply(tape, rows);
  }

  private Map<String, Value> layer(
      Tape tape, int index, Block block, Map<String, Value> sources, boolean hiddenOnly) {
    Function<EdgeType, Value> means =
        type -> {
          Edges edges = block.edges(type.name());
          Value senders = Checks.known("node type", type.source(), sources);
          Value used = edges.count() == 0 ? Ops.head(tape, senders, 0) : senders;
          Value messages = layers.get(index).messages(tape, type, used);
          return Ops.mean(tape, messages, edges.indptr(), edges.indices());
        };
    Map<String, Value> result = new LinkedHashMap<>();
    sources.forEach(
        (type, rows) ->
            result.put(
                type,
                finish(
                    tape,
                    index,
                    type,
                    Ops.head(tape, rows, block.destinations(type).rows()),
                    means,
                    hiddenOnly)));
    return result;
  }
}
