package io.graphflux.internal.learner;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.history.History;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.deep.Neighborhood;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Batches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Mini-batch inference that is exact, because each layer is finished for the whole graph before the
 * next begins.
 *
 * @param tables the sources of each layer: the encodings, and then the histories
 */
record HistoryInference(
    DeepNetwork network, PartLoader loader, InputTable inputs, List<History> tables) {
  /** Takes some nodes' ids and outputs, on the host. They and {@code scratch} last for the call. */
  interface Outputs {
    void accept(Tensor nodes, Tensor rows, TensorLease scratch);
  }

  void run(Outputs outputs) {
    try (Batches<MiniBatch> batches = loader.nodes(inputs.store())) {
      for (MiniBatch batch : batches) {
        try (Tape tape = Tape.inference(batch.device())) {
          tables
              .getFirst()
              .push(network.encode(tape, inputs.of(tape, batch)).tensor(), batch.seeds());
        }
      }
    }
    int layersPerPass = loader.infersInOneBatch() ? network.layerCount() : 1;
    for (int first = 0; first < network.layerCount(); first += layersPerPass) {
      try (Batches<MiniBatch> batches = loader.edges()) {
        for (MiniBatch batch : batches) {
          runLayers(batch, first, first + layersPerPass, outputs);
        }
      }
    }
  }

  private void runLayers(MiniBatch batch, int first, int end, Outputs outputs) {
    TensorLease owner = BaseBatch.of(batch).lease();
    Device device = batch.device();
    Neighborhood edges = new Neighborhood(batch, 0, owner);
    Tensor sources = owner.onHost(batch.inputNodes());
    Tensor own = sources.slice(0, edges.destinationCount());
    Map<Integer, Tensor> pulled = new HashMap<>();
    for (int layer = first; layer < end; layer++) {
      try (Tape tape = Tape.inference(device)) {
        Supplier<Value> initial =
            () ->
                tape.constant(pulled.computeIfAbsent(0, table -> pull(table, own, device, owner)));
        Value before = tape.constant(pull(layer, sources, device, tape.lease()));
        Tensor rows = network.layer(tape, layer, edges, before, initial).tensor();
        if (layer + 1 < network.layerCount()) {
          tables.get(layer + 1).push(rows, own);
        } else {
          outputs.accept(own, tape.lease().onHost(rows), tape.lease());
        }
      }
    }
  }

  private Tensor pull(int table, Tensor nodes, Device device, TensorLease owner) {
    Tensor rows = owner.allocate(device, DataType.FLOAT32, nodes.rows(), network.width());
    tables.get(table).pull(nodes, rows);
    return rows;
  }
}
