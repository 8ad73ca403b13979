package io.graphflux.testing;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Graphs and features small enough to check by eye. The garbage collector frees them. */
public final class TinyGraphs {
  private TinyGraphs() {}

  /** Five nodes and the edges 0>3, 1>3, 2>3 and 3>0. Node 4 is isolated. */
  public static Graph star() {
    return Graph.of(5, new int[] {0, 1, 2, 3}, new int[] {3, 3, 3, 0});
  }

  /**
   * Three users, two items and two tags: {@code user:likes:item} 0>0, 1>0, 2>1 and {@code
   * tag:marks:item} 0>0, 1>1.
   */
  public static Graph shop() {
    return Graph.builder()
        .nodes("user", 3)
        .nodes("item", 2)
        .nodes("tag", 2)
        .edges("user:likes:item", new int[] {0, 1, 2}, new int[] {0, 0, 1})
        .edges("tag:marks:item", new int[] {0, 1}, new int[] {0, 1})
        .build();
  }

  /** Edges with uniform random ends, so with some self-loops and parallel edges. */
  public static Graph random(int nodes, int edges, long seed) {
    IntFunction<int[]> ends =
        end ->
            IntStream.range(0, edges)
                .map(edge -> (int) Hash.below(Hash.of(Hash.of(Hash.key(seed), end), edge), nodes))
                .toArray();
    return Graph.of(nodes, ends.apply(0), ends.apply(1));
  }

  /** A feature {@code feat} for every node type, whose row {@code i} is {@code [i, 10 * i]}. */
  public static FeatureStore features(Graph graph) {
    FeatureStore store = FeatureStore.empty();
    for (String type : graph.nodeTypes()) {
      Tensor rows = Tensor.zeros(DataType.FLOAT32, graph.nodeCount(type), 2);
      for (int node = 0; node < rows.rows(); node++) {
        rows.setFloat(node, 0, (float) node);
        rows.setFloat(node, 1, 10f * node);
      }
      store = store.with(FeatureKey.node(type, "feat"), Feature.of(rows));
    }
    return store;
  }
}
