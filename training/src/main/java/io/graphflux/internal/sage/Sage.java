package io.graphflux.internal.sage;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Ops.Term;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.inference.EdgeInput;
import io.graphflux.internal.inference.Network;
import io.graphflux.internal.inference.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** GraphSAGE: one {@link SageLayer} per block, then a linear layer for each node type. */
public final class Sage implements Network {
  private final List<EdgeType> edgeTypes;
  private final Map<EdgeType, EdgeInput> edgeInputs;
  private final Shape shape;
  private final List<SageLayer> layers = new ArrayList<>();
  private final Map<String, Linear> outputs = new LinkedHashMap<>();

  /**
   * {@code inputWidths} has every node type, and {@code onlyEmbeddings} says that all are learned.
   */
  public Sage(
      Parameters parameters,
      List<EdgeType> edgeTypes,
      Map<String, Integer> inputWidths,
      Map<EdgeType, EdgeInput> edgeInputs,
      boolean onlyEmbeddings,
      Shape shape) {
    this.edgeInputs = edgeInputs;
    this.edgeTypes = edgeTypes;
    this.shape = shape;
    // He's bound suits one map, so the terms of a sum share it, or rows would grow in every layer.
    // Embeddings start near zero, where GELU halves a row, and fade without the whole bound.
    ToIntFunction<String> shares = type -> onlyEmbeddings ? 1 : termsOf(type);
    for (int index = 0; index < shape.layers(); index++) {
      Map<String, Integer> widths =
          index == 0 ? inputWidths : Ordered.mapValues(inputWidths, _ -> shape.hidden());
      layers.add(
          new SageLayer(parameters, "layer" + index, edgeTypes, widths, edgeInputs, shares, shape));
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

  /** In a layer's sum: the node's own row, its edge types, and their features. */
  private int termsOf(String nodeType) {
    return 1
        + edgeTypes.stream()
            .filter(type -> type.destination().equals(nodeType))
            .mapToInt(type -> edgeInputs.containsKey(type) ? 2 : 1)
            .sum();
  }

  @Override
  public int layerCount() {
    return layers.size();
  }

  @Override
  public Map<String, Value> forward(
      Tape tape, MiniBatch batch, Map<String, Value> inputs, boolean hiddenOnly) {
    Map<String, Value> rows = inputs;
    for (int index = 0; index < layers.size(); index++) {
      rows = layer(tape, index, batch, rows, hiddenOnly);
    }
    return rows;
  }

  /** Each node's message is made once, so nothing is compacted, gathered or projected twice. */
  @Override
  public Map<String, Table> plan(
      Map<String, Table> inputs, FeatureStore features, boolean hiddenOnly) {
    Map<String, Table> rows = inputs;
    for (int index = 0; index < layers.size(); index++) {
      rows = plan(index, rows, features, hiddenOnly);
    }
    return rows;
  }

  private Map<String, Table> plan(
      int index, Map<String, Table> sources, FeatureStore features, boolean hiddenOnly) {
    SageLayer layer = layers.get(index);
    Map<EdgeType, Table> messages = new LinkedHashMap<>();
    Map<EdgeType, Table> toEdges = new LinkedHashMap<>();
    for (EdgeType type : edgeTypes) {
      Table senders = Checks.known("node type", type.source(), sources);
      Table.Rows rows = (tape, chunk) -> layer.messages(tape, type, chunk.own(tape, senders));
      messages.put(type, new Table(type.source(), senders.width(), senders, List.of(), rows));
      EdgeMessages more = layer.edgeMessages.get(type);
      if (more != null) {
        Table.Rows sent = (tape, chunk) -> more.ofSources(tape, chunk.own(tape, senders));
        toEdges.put(type, new Table(type.source(), EdgeMessages.WIDTH, senders, List.of(), sent));
      }
    }
    return Ordered.mapValues(
        sources,
        own -> {
          String nodeType = own.nodeType();
          List<Table> arriving =
              edgeTypes.stream()
                  .filter(type -> type.destination().equals(nodeType))
                  .flatMap(
                      type ->
                          Stream.concat(
                              Stream.of(messages.get(type)), Stream.ofNullable(toEdges.get(type))))
                  .toList();
          Table.Rows rows =
              (tape, chunk) -> {
                Function<EdgeType, Value> means =
                    type -> chunk.mean(tape, type, requireNonNull(messages.get(type)));
                BiFunction<EdgeType, EdgeMessages, Term> ofEdges =
                    (type, more) ->
                        more.mean(
                            tape,
                            chunk.sources(tape, requireNonNull(toEdges.get(type))),
                            chunk.edges(type),
                            requireNonNull(edgeInputs.get(type))
                                .of(tape, features, chunk.edges(type)));
                Value hidden = layer.combine(tape, nodeType, chunk.own(tape, own), means, ofEdges);
                return finish(tape, index, nodeType, hidden, hiddenOnly);
              };
          int width = hiddenOnly ? shape.hidden() : shape.widthAfter(index);
          return new Table(nodeType, width, own, arriving, rows);
        });
  }

  /** After the last layer, the linear one, unless {@code hiddenOnly}. */
  private Value finish(Tape tape, int index, String nodeType, Value rows, boolean hiddenOnly) {
    return hiddenOnly || index < layers.size() - 1
        ? rows
        : Checks.known("node type", nodeType, outputs).apply(tape, rows);
  }

  private Map<String, Value> layer(
      Tape tape, int index, MiniBatch batch, Map<String, Value> sources, boolean hiddenOnly) {
    SageLayer layer = layers.get(index);
    Block block = batch.blocks().get(index);
    Function<EdgeType, Value> senders =
        type -> {
          Value all = Checks.known("node type", type.source(), sources);
          return block.edges(type.name()).count() == 0 ? Ops.head(tape, all, 0) : all;
        };
    Function<EdgeType, Value> means =
        type -> {
          Edges edges = block.edges(type.name());
          return Ops.mean(
              tape,
              layer.messages(tape, type, senders.apply(type)),
              edges.indptr(),
              edges.indices());
        };
    BiFunction<EdgeType, EdgeMessages, Term> ofEdges =
        (type, more) ->
            more.mean(
                tape,
                more.ofSources(tape, senders.apply(type)),
                block.edges(type.name()),
                requireNonNull(edgeInputs.get(type)).of(tape, batch, index));
    Map<String, Value> result = new LinkedHashMap<>();
    sources.forEach(
        (type, rows) -> {
          Value own = Ops.head(tape, rows, block.destinations(type).rows());
          result.put(
              type,
              finish(
                  tape, index, type, layer.combine(tape, type, own, means, ofEdges), hiddenOnly));
        });
    return result;
  }
}
