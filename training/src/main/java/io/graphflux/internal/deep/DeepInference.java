package io.graphflux.internal.deep;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.stages.Stages;
import java.util.Map;

/**
 * A {@link DeepNetwork} over all edges, a layer at a time, with no histories.
 *
 * @param hiddenOnly leaves out the last layer
 */
public record DeepInference(DeepNetwork network, Shape shape, Sweep sweep, boolean hiddenOnly) {
  /** The last layer's rows, from the features; both by node type. */
  public Map<String, Feature> run(Map<String, Feature> inputs, TensorLease lease) {
    String type = Checks.only("node type", inputs.keySet());
    Feature features = Checks.known("node type", type, inputs);
    int layers = network.layerCount() - (hiddenOnly ? 1 : 0);
    try (TensorLease scratch = new TensorLease()) {
      Feature encodings =
          sweep.fill(
              type,
              network.width(),
              seeds -> seeds,
              layers == 0 ? lease : scratch,
              (tape, batch) ->
                  network.encode(tape, new Input.Dense(Sweep.read(tape, features, batch.seeds()))));
      Map<String, Feature> first = Map.of(type, encodings);
      return layers == 0
          ? first
          : sweep.layers(
              layers,
              first,
              lease,
              (index, rows, owner) ->
                  Map.of(
                      type, layer(index, type, requireNonNull(rows.get(type)), encodings, owner)));
    }
  }

  private Feature layer(
      int index, String type, Feature sources, Feature encodings, TensorLease lease) {
    return sweep.fill(
        type,
        index + 1 < network.layerCount() ? network.width() : shape.outputs(),
        sweep.onGraph(Stages.inSubgraph(sweep.graph())).then(Stages.copyTo(sweep.compute())),
        lease,
        (tape, batch) ->
            network.layer(
                tape,
                index,
                new Neighborhood(batch, 0, tape.lease()),
                Sweep.read(tape, sources, batch.inputNodes()),
                () -> Sweep.read(tape, encodings, batch.seeds())));
  }
}
