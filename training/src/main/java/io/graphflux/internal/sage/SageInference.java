package io.graphflux.internal.sage;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.LayerBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * GraphSAGE over all edges, a layer at a time. Each node's message is made once, into a table, and
 * means are taken straight from that table: nothing is compacted, gathered or projected twice.
 *
 * @param hiddenOnly leaves out the final linear layer
 */
public record SageInference(Sage sage, Shape shape, Sweep sweep, boolean hiddenOnly) {
  /** The last layer's rows, from the first layer's; both by node type. */
  public Map<String, Feature> run(Map<String, Feature> inputs, TensorLease lease) {
    return ResidentInference.suits(sweep, inputs)
        ? Ordered.mapValues(inputs, features -> ResidentInference.run(this, features, lease))
        : sweep.layers(sage.layerCount(), inputs, lease, this::layer);
  }

  int widthAfter(int index) {
    return hiddenOnly ? shape.hidden() : shape.widthAfter(index);
  }

  private Map<String, Feature> layer(int index, Map<String, Feature> inputs, TensorLease lease) {
    SageLayer layer = sage.layer(index);
    Map<String, Feature> outputs = new LinkedHashMap<>();
    inputs.forEach(
        (nodeType, own) -> {
          try (TensorLease scratch = new TensorLease()) {
            Map<EdgeType, Feature> messages = new HashMap<>();
            for (EdgeType type : sweep.graph().edgeTypes()) {
              if (type.destination().equals(nodeType)) {
                Feature senders = Checks.known("node type", type.source(), inputs);
                messages.put(
                    type,
                    sweep
                        .readable()
                        .fill(
                            type.source(),
                            senders.columns(),
                            seeds -> seeds,
                            scratch,
                            (tape, batch) ->
                                layer.messages(
                                    tape, type, Sweep.read(tape, senders, batch.seeds()))));
              }
            }
            Feature rows =
                sweep.fill(
                    nodeType,
                    widthAfter(index),
                    sweep.onGraph(
                        Stages.sampleLayer(
                            sweep.graph(), Fanouts.fromSeeds(Fanouts.ALL), Sampler.uniform())),
                    lease,
                    (tape, batch) ->
                        sage.finish(
                            tape,
                            index,
                            nodeType,
                            Sweep.read(tape, own, batch.seeds()),
                            type -> mean(tape, batch, type, requireNonNull(messages.get(type))),
                            hiddenOnly));
            outputs.put(nodeType, rows);
          }
        });
    return outputs;
  }

  private static Value mean(Tape tape, LayerBatch batch, EdgeType type, Feature messages) {
    Tensor indptr = tape.lease().on(tape.device(), batch.indptr(type.name()));
    Tensor sources = tape.lease().on(tape.device(), batch.sources(type.name()));
    Tensor table = messages.asTensor().orElse(null);
    if (table != null) {
      return mean(tape, indptr, sources, table);
    }
    // The messages are elsewhere, so each is fetched once.
    CompactionKernels.Compacted distinct =
        CompactionKernels.on(tape.device()).distinct(sources, (int) messages.rows(), tape.lease());
    Tensor rows = Sweep.read(tape, messages, distinct.nodes().ids()).tensor();
    return mean(tape, indptr, distinct.rows().getFirst(), rows);
  }

  static Value mean(Tape tape, Tensor indptr, Tensor sources, Tensor messages) {
    Tensor weights = tape.allocate(sources.rows(), 1);
    Tensor means = tape.allocate(indptr.rows() - 1, messages.columns());
    tape.math().meanWeights(indptr, weights);
    tape.math().sumRows(indptr, sources, weights, messages, means, MathKernels.Write.REPLACE);
    return tape.constant(means);
  }
}
