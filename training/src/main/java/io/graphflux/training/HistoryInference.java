package io.graphflux.training;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.graph.Graph;
import io.graphflux.history.History;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.inference.Table;
import io.graphflux.partition.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Layer-wise inference whose tables are histories, which it leaves exact. Its creator closes it,
 * before the lease that owns them.
 */
final class HistoryInference implements AutoCloseable {
  private final Sweep sweep;
  private final List<Table> tables;
  private final List<History> histories = new ArrayList<>();
  private final Tensor nodes;
  private final int chunkSize;

  /** {@code allocate} makes the table of the encodings, and then of each layer but the last. */
  HistoryInference(
      DeepNetwork network,
      Criterion criterion,
      InputTable inputs,
      Graph graph,
      Device device,
      Partition partition,
      int partsPerBatch,
      Supplier<History> allocate) {
    Table.Rows encode = (tape, chunk) -> network.encode(tape, inputs.of(tape, chunk.nodes()));
    Table encodings =
        new Table(graph.nodeTypes().getFirst(), network.width(), null, List.of(), encode);
    tables =
        Table.passes(
            List.of(
                network.plan(encodings, network.layerCount(), false).then(criterion::predictions)));
    for (Table table : tables.subList(0, network.layerCount())) {
      histories.add(allocate.get());
      table.keepIn(pulling(histories.getLast(), device));
    }
    IntStream parts = IntStream.range(0, partition.partCount());
    nodes = Tensor.of(parts.flatMap(part -> IntStream.of(partition.nodes(part))).toArray());
    // Inference keeps no gradients, so twice the parts fit in the memory of a training step.
    long size = Math.ceilDiv(2L * partsPerBatch * nodes.rows(), partition.partCount());
    chunkSize = Math.clamp(size, 1, Integer.MAX_VALUE);
    sweep = new Sweep(graph, device);
  }

  /** The result of each layer but the last. */
  List<History> histories() {
    return List.copyOf(histories.subList(1, histories.size()));
  }

  void refresh(DoubleConsumer progress) {
    sweep.expect(histories.size() * nodes.rows(), progress);
    for (int index = 0; index < histories.size(); index++) {
      History history = histories.get(index);
      sweep.run(
          tables.get(index), nodes, chunkSize, (chunk, rows) -> history.push(rows, chunk.nodes()));
    }
  }

  /** The last layer's rows for {@code wanted}, from the histories as they are. */
  void predict(Tensor wanted, Sweep.Sink out) {
    sweep.run(tables.getLast(), wanted, chunkSize, out);
  }

  @Override
  public void close() {
    sweep.close();
  }

  /** A history, read as a feature by a model on {@code device}. */
  private static Feature pulling(History history, Device device) {
    return new FeatureView(Feature.of(history.table())) {
      @Override
      public Device device() {
        return device;
      }

      @Override
      public void read(Tensor ids, Tensor out) {
        history.pull(ids, out);
      }
    };
  }
}
