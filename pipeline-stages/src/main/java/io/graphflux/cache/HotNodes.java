package io.graphflux.cache;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/** Finds the nodes that sampling can reach in the most ways. */
final class HotNodes {
  private HotNodes() {}

  /** The {@code count} nodes with the most out-edges, in order of id; ties go to the lower id. */
  static int[] top(CscGraph graph, String nodeType, int count) {
    int[] degrees = outDegrees(graph, nodeType);
    int low = 0;
    int high = IntStream.of(degrees).max().orElse(0);
    // The least degree above which at most `count` nodes lie.
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (above(degrees, middle) <= count) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    long ties = count - above(degrees, low);
    IntStream.Builder chosen = IntStream.builder();
    for (int node = 0; node < degrees.length; node++) {
      if (degrees[node] > low || (degrees[node] == low && ties-- > 0)) {
        chosen.add(node);
      }
    }
    return chosen.build().toArray();
  }

  private static long above(int[] degrees, int bound) {
    return IntStream.of(degrees).filter(degree -> degree > bound).count();
  }

  private static int[] outDegrees(CscGraph graph, String nodeType) {
    int[] degrees = new int[graph.nodeCount(nodeType)];
    for (EdgeType type : graph.edgeTypes()) {
      if (type.source().equals(nodeType)) {
        Tensor indices = graph.adjacency(type.name()).indices();
        MemorySegment sources = indices.segment();
        for (long i = 0, edges = indices.rows(); i < edges; i++) {
          int source = sources.getAtIndex(JAVA_INT, i);
          degrees[source] = Math.min(degrees[source], Integer.MAX_VALUE - 1) + 1;
        }
      }
    }
    return degrees;
  }
}
