package io.graphflux.internal.cuda;

import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Graphs with what trips samplers: hubs, parallel edges, isolated nodes, zero weights and equal
 * times.
 */
final class TestGraphs {
  static final int NODES = 300;
  static final String BUYS = "user:buys:item";
  static final String BOUGHT = "item:bought:user";

  private TestGraphs() {}

  static Graph skewed() {
    return withEdges(Graph.builder().nodes("", NODES), "", NODES, NODES, 5000).build();
  }

  static Graph typed() {
    Graph.Builder builder = Graph.builder().nodes("user", NODES).nodes("item", 70).nodes("none", 0);
    withEdges(builder, BUYS, NODES, 70, 1500);
    withEdges(builder, BOUGHT, 70, NODES, 1500);
    return withEdges(builder, "none:has:item", 0, 70, 0).build();
  }

  /** Seeds, some of them repeated, with times that only a temporal sampler obeys. */
  static ItemSet nodes(String type) {
    int[] ids = IntStream.range(0, 40).map(i -> i % 5 == 0 ? i % 3 : i * 37 % NODES).toArray();
    return timed(type, Tensor.of(ids));
  }

  static ItemSet links(String type) {
    return timed(type, Tensor.of(new SplittableRandom(3).ints(60, 0, 12).toArray()).reshape(30, 2));
  }

  private static ItemSet timed(String type, Tensor seeds) {
    Tensor times = Tensor.ofLongs(new SplittableRandom(4).longs(seeds.rows(), 0, 60).toArray());
    return ItemSet.builder()
        .add(type, Map.of("seeds", seeds, "time", times))
        .build()
        .ignoringTimes();
  }

  private static Graph.Builder withEdges(
      Graph.Builder builder, String type, int sources, int destinations, int edges) {
    SplittableRandom random = new SplittableRandom(type.length());
    int[] from = new int[edges];
    int[] to = new int[edges];
    float[] weights = new float[edges];
    long[] times = new long[edges];
    for (int edge = 0; edge < edges; edge++) {
      from[edge] = (int) (sources * Math.pow(random.nextDouble(), 2));
      to[edge] = (int) (destinations * 0.9 * Math.pow(random.nextDouble(), 3));
      weights[edge] = random.nextInt(4) == 0 ? 0 : (float) Math.exp(random.nextInt(-3, 3));
      times[edge] = random.nextInt(50);
    }
    return builder
        .edges(type, from, to)
        .edgeAttribute(type, "weight", Tensor.ofFloats(weights))
        .edgeAttribute(type, "time", Tensor.ofLongs(times));
  }
}
