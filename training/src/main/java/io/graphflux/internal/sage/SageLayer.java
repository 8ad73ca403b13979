package io.graphflux.internal.sage;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Ops.Term;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.inference.EdgeInput;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * One layer. Each edge type projects its sources, takes their mean and maps it; a destination adds
 * these to a map of itself. With one type this is plain GraphSAGE.
 */
final class SageLayer {
  private record Relation(Parameter projection, Parameter projectionBias, Parameter neighbors) {}

  private final Map<EdgeType, Relation> relations = new LinkedHashMap<>();
  private final Map<String, Linear> selves = new LinkedHashMap<>();
  final Map<EdgeType, EdgeMessages> edgeMessages = new LinkedHashMap<>();
  private final double dropout;

  /** {@code shares} gives the parts into which a node type's sum divides He's variance. */
  SageLayer(
      Parameters parameters,
      String name,
      List<EdgeType> edgeTypes,
      Map<String, Integer> widths,
      Map<EdgeType, EdgeInput> edgeInputs,
      ToIntFunction<String> shares,
      Shape shape) {
    dropout = shape.dropout();
    int hidden = shape.hidden();
    double decay = shape.weightDecay();
    for (EdgeType type : edgeTypes) {
      int width = Checks.known("node type", type.source(), widths);
      String prefix = name + "/edges[" + type.name() + "]/";
      int terms = shares.applyAsInt(type.destination());
      relations.put(
          type,
          new Relation(
              parameters.add(prefix + "projection", width, width, Init.he(width), decay),
              parameters.add(prefix + "bias", 1, width, Init.ZEROS, decay),
              parameters.add(prefix + "weights", width, hidden, Init.he(width, terms), decay)));
      EdgeInput input = edgeInputs.get(type);
      if (input != null) {
        edgeMessages.put(
            type,
            EdgeMessages.add(parameters, prefix + "features/", width, input.width(), terms, shape));
      }
    }
    widths.forEach(
        (type, width) -> {
          String prefix = name + "/nodes[" + type + "]/";
          Init init = Init.he(width, shares.applyAsInt(type));
          selves.put(
              type,
              new Linear(
                  parameters.add(prefix + "weights", width, hidden, init, decay),
                  parameters.add(prefix + "bias", 1, hidden, Init.ZEROS, decay)));
        });
  }

  /** What nodes send along the edges of one type. */
  Value messages(Tape tape, EdgeType type, Value sources) {
    Relation relation = Checks.known("edge type", type, relations);
    return Ops.dense(
        tape,
        List.of(new Term(sources, relation.projection())),
        relation.projectionBias(),
        Activation.GELU,
        0);
  }

  /**
   * The new rows of some nodes.
   *
   * @param means the mean of the messages to them along an edge type
   * @param ofEdges the same for the messages of a type whose edges have features
   */
  Value combine(
      Tape tape,
      String nodeType,
      Value own,
      Function<EdgeType, Value> means,
      BiFunction<EdgeType, EdgeMessages, Term> ofEdges) {
    Linear self = Checks.known("node type", nodeType, selves);
    List<Term> terms = new ArrayList<>();
    relations.forEach(
        (type, relation) -> {
          if (type.destination().equals(nodeType)) {
            terms.add(new Term(means.apply(type), relation.neighbors()));
            Optional.ofNullable(edgeMessages.get(type))
                .ifPresent(more -> terms.add(ofEdges.apply(type, more)));
          }
        });
    terms.add(new Term(own, self.weights()));
    return Ops.dense(tape, terms, self.bias(), Activation.GELU, dropout);
  }
}
