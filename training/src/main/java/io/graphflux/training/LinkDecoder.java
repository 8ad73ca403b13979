package io.graphflux.training;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Linear;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Ops.Term;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.kernels.MathKernels.Activation;
import java.util.List;

/**
 * Scores the links of one edge type with a small perceptron. It sees the product of the two ends,
 * which measures their likeness, and each end alone, which lets direction and popularity count.
 */
record LinkDecoder(Linear product, Parameter source, Parameter destination, Linear score) {
  static LinkDecoder add(Parameters parameters, EdgeType type, int width, double weightDecay) {
    String name = "decoder[" + type.name() + "]/";
    return new LinkDecoder(
        Linear.add(parameters, name + "product", width, width, weightDecay),
        parameters.add(name + "source", width, width, Init.fanIn(width), weightDecay),
        parameters.add(name + "destination", width, width, Init.fanIn(width), weightDecay),
        Linear.add(parameters, name + "score", width, 1, weightDecay));
  }

  /** One logit for each pair of rows. */
  Value logits(Tape tape, Value from, Value to) {
    List<Term> terms =
        List.of(
            new Term(Ops.multiply(tape, from, to), product.weights()),
            new Term(from, source),
            new Term(to, destination));
    return score.apply(tape, Ops.dense(tape, terms, product.bias(), Activation.GELU, 0));
  }
}
