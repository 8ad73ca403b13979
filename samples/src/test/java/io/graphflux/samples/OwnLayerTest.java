package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Neighbors;
import io.graphflux.history.History;
import io.graphflux.items.ItemSet;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.pipeline.Batches;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OwnLayerTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");
  private static final int NODES = 1500;

  @AutoClose private final Dataset data = CommunityGraph.of(NODES).generate();
  @AutoClose private final Lease lease = Lease.open();
  private final List<OwnLayer> layers =
      List.of(layer(data.features().get(FEAT).columns(), 5), layer(5, 7), layer(7, 3));

  private static OwnLayer layer(int inputs, int outputs) {
    Random random = new Random(inputs);
    float[][] weights = new float[inputs][outputs];
    for (float[] row : weights) {
      IntStream.range(0, outputs).forEach(i -> row[i] = random.nextFloat(-0.05f, 0.05f));
    }
    return new OwnLayer(weights);
  }

  /** The model on the whole graph, with no batches. */
  private float[][] plainly() {
    float[][] x = new float[NODES][];
    Arrays.setAll(x, node -> data.features().read(FEAT, node).toFloatArray());
    for (OwnLayer layer : layers) {
      float[][] weights = layer.weights();
      float[][] products = new float[NODES][weights[0].length];
      for (int node = 0; node < NODES; node++) {
        for (int in = 0; in < weights.length; in++) {
          for (int out = 0; out < weights[0].length; out++) {
            products[node][out] += x[node][in] * weights[in][out];
          }
        }
      }
      for (int node = 0; node < NODES; node++) {
        Neighbors edges = data.graph().inEdges(node);
        x[node] = products[node].clone();
        for (int out = 0; out < x[node].length; out++) {
          for (int edge = 0; edge < edges.count(); edge++) {
            x[node][out] += products[edges.source(edge)][out];
          }
          x[node][out] = (float) Math.tanh(x[node][out]);
        }
      }
    }
    return x;
  }

  @Test
  void layerWiseInferenceGivesTheWholeGraphsRows() {
    FeatureStore result = OwnLayer.infer(layers, data.graph(), data.features(), lease);
    float[][] expected = plainly();
    for (int node = 0; node < NODES; node++) {
      assertThat(result.read(FEAT, node).toFloatArray())
          .containsExactly(expected[node], within(1e-4f));
    }
    assertThatThrownBy(() -> OwnLayer.infer(layers, data.graph(), result, lease))
        .hasMessageContaining("OwnLayer: the rows are");
  }

  @Test
  void historiesBecomeExactAndOnlyTrainingLabelsArrive() {
    Partition partition = Partitioner.into(7).random(data.graph());
    List<History> histories =
        IntStream.of(5, 7)
            .mapToObj(width -> History.allocate(partition, width, Device.cpu(), lease))
            .toList();
    ItemSet train = data.task().train();
    Map<Long, float[]> rows = new HashMap<>();
    Map<Long, Long> labels = new HashMap<>();
    // Each epoch makes one more layer exact.
    for (int epoch = 0; epoch < layers.size(); epoch++) {
      try (Batches<MiniBatch> batches =
          Batches.of(OwnLayer.halos(data.graph(), data.features(), partition, train, epoch))) {
        for (MiniBatch batch : batches) {
          var output = OwnLayer.forward(layers, histories, partition, batch);
          for (int i = 0; i < batch.seedCount(); i++) {
            rows.put(batch.seeds().getLong(i, 0), output.slice(i, 1).toFloatArray());
            labels.put(batch.seeds().getLong(i, 0), batch.labels().getLong(i, 0));
          }
        }
      }
    }
    float[][] expected = plainly();
    assertThat(labels).hasSize((int) train.size()).hasSizeLessThan(NODES);
    for (int i = 0; i < train.size(); i++) {
      long node = train.column("seeds").getLong(i, 0);
      assertThat(labels).containsEntry(node, train.column("labels").getLong(i, 0));
      assertThat(rows.get(node)).containsExactly(expected[(int) node], within(1e-4f));
    }
  }
}
