package io.graphflux.internal.sage;

import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Network;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** GraphSAGE: one {@link SageLayer} per block, then a linear layer for each node type. */
public final class Sage implements Network {
  private final List<SageLayer> layers = new ArrayList<>();
  private final Map<String, Linear> outputs = new LinkedHashMap<>();

  /** {@code inputWidths} has every node type. */
  public Sage(
      Parameters parameters,
      List<EdgeType> edgeTypes,
      Map<String, Integer> inputWidths,
      Shape shape) {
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

  SageLayer layer(int index) {
    return layers.get(index);
  }

  /**
   * {@link SageLayer#combine}, and after the last layer the linear one, unless {@code hiddenOnly}.
   */
  Value finish(
      Tape tape,
      int index,
      String nodeType,
      Value own,
      Function<EdgeType, Value> means,
      boolean hiddenOnly) {
    Value rows = layer(index).combine(tape, nodeType, own, means);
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
          return Ops.mean(tape, layer(index).messages(tape, type, used), edges);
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
