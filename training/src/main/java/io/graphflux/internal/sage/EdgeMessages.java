package io.graphflux.internal.sage;

import io.graphflux.batch.Edges;
import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Init;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Ops.Term;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.MathKernels.Activation;

/**
 * The part of a layer's messages that depends on the edge: {@code GELU} of a map of the source plus
 * a map of the edge's features. It is narrow, because it takes a row for each edge.
 */
record EdgeMessages(Parameter source, Parameter edge, Parameter bias, Parameter weights) {
  static final int WIDTH = 32;

  /** The mean message is one of {@code terms} in its layer's sum. */
  static EdgeMessages add(
      Parameters parameters,
      String prefix,
      int sourceWidth,
      int edgeWidth,
      int terms,
      Shape shape) {
    double decay = shape.weightDecay();
    return new EdgeMessages(
        parameters.add(prefix + "source", sourceWidth, WIDTH, Init.he(sourceWidth, 2), decay),
        parameters.add(prefix + "edge", edgeWidth, WIDTH, Init.he(edgeWidth, 2), decay),
        parameters.add(prefix + "bias", 1, WIDTH, Init.ZEROS, decay),
        parameters.add(prefix + "weights", WIDTH, shape.hidden(), Init.he(WIDTH, terms), decay));
  }

  /** What each source adds to its edges' messages. */
  Value ofSources(Tape tape, Value sources) {
    return Ops.linear(tape, sources, source, null);
  }

  /**
   * Each destination's mean message, from {@link #ofSources} and a row of features for each edge.
   */
  Term mean(Tape tape, Value sent, Edges edges, Value features) {
    Value own = Ops.linear(tape, features, edge, null);
    Value sum = Ops.mix(tape, 1, own, 1, Ops.select(tape, sent, edges.indices()));
    Value messages = Ops.activate(tape, sum, bias, Activation.GELU, 0);
    Tensor each = tape.lease().on(tape.device(), Sweep.ids(0, edges.count(), tape.lease()));
    return new Term(Ops.mean(tape, messages, edges.indptr(), each), weights);
  }
}
