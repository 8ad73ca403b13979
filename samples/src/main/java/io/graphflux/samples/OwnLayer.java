package io.graphflux.samples;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.History;
import io.graphflux.history.HistoryStages;
import io.graphflux.history.OwnNodes;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Batches;
import io.graphflux.stages.Stages;
import java.util.List;
import reactor.core.publisher.Flux;

/**
 * A layer of your own, and two ways to run such layers on all edges in the memory of one batch.
 *
 * @param weights a row for each input column, and a column for each output
 */
public record OwnLayer(float[][] weights) {
  /** Sums each destination's row and its sources', multiplies by the weights, and takes tanh. */
  public Tensor apply(MiniBatch batch, Tensor x) {
    if (x.columns() != weights.length) {
      throw Checks.refuse("OwnLayer: the rows are %s; give %d columns", x, weights.length);
    }
    int[] indptr = batch.blocks().getFirst().edges().indptr().toIntArray();
    int[] sources = batch.blocks().getFirst().edges().indices().toIntArray();
    Tensor out = batch.allocate(DataType.FLOAT32, indptr.length - 1, weights[0].length);
    for (int row = 0; row < out.rows(); row++) {
      double[] result = new double[out.columns()];
      for (int in = 0; in < x.columns(); in++) {
        double sum = x.getFloat(row, in);
        for (int edge = indptr[row]; edge < indptr[row + 1]; edge++) {
          sum += x.getFloat(sources[edge], in);
        }
        for (int column = 0; column < result.length; column++) {
          result[column] += sum * weights[in][column];
        }
      }
      for (int column = 0; column < result.length; column++) {
        out.setFloat(row, column, (float) StrictMath.tanh(result[column]));
      }
    }
    return out;
  }

  /** Layer-wise inference: each layer's rows replace {@code feat}. The lease owns the result. */
  public static FeatureStore infer(
      List<OwnLayer> layers, Graph graph, FeatureStore store, Lease lease) {
    int count = (int) graph.nodeCount();
    for (OwnLayer layer : layers) {
      int width = layer.weights[0].length;
      Feature next = Feature.of(lease.allocate(Device.cpu(), DataType.FLOAT32, count, width));
      Flux<MiniBatch> pass =
          Items.of(ItemSet.range(count))
              .epoch(0)
              .transform(Stages.inSubgraph(graph))
              .transform(Stages.fetchFeatures(store, "feat"))
              .transform(Stages.prefetch(2));
      Batches.consume(
              pass,
              batch -> next.update(batch.seeds(), layer.apply(batch, batch.nodeFeature("feat"))))
          .block();
      store = store.with(FeatureKey.node("feat"), next);
    }
    return store;
  }

  /** An epoch of parts with their halo. The seeds are the training nodes among the parts' own. */
  public static Flux<MiniBatch> halos(
      Graph graph, FeatureStore store, Partition partition, ItemSet train, int epoch) {
    return Items.of(ItemSet.range(partition.partCount()).with(train.visibility()))
        .shuffle(0)
        .batches(2)
        .epoch(epoch)
        .transform(HistoryStages.haloSubgraph(graph, partition))
        .transform(Stages.findItems(graph, train))
        .transform(Stages.fetchFeatures(store, "feat"))
        .transform(Stages.prefetch(4));
  }

  /** The output rows for such a batch's labels. Each layer but the last has a history. */
  public static Tensor forward(
      List<OwnLayer> layers, List<History> histories, Partition partition, MiniBatch batch) {
    OwnNodes own = OwnNodes.of(batch, partition);
    Tensor rows = layers.getFirst().apply(batch, batch.nodeFeature("feat"));
    for (int layer = 1; layer < layers.size(); layer++) {
      Tensor x = batch.allocate(DataType.FLOAT32, batch.inputNodeCount(), rows.columns());
      histories.get(layer - 1).push(rows, own.offsets(), own.counts());
      histories.get(layer - 1).pull(batch.inputNodes(), x);
      rows = layers.get(layer).apply(batch, x);
    }
    Tensor labelled = batch.allocate(DataType.FLOAT32, batch.seedCount(), rows.columns());
    Feature.of(rows).read(batch.seedRows(), labelled);
    return labelled;
  }
}
