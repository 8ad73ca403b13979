package io.graphflux.partition;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.CscGraph;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Views a graph with one node type as undirected. A pair weighs as much as the edges it has. */
final class Undirected {
  private Undirected() {}

  /** The number of the graph's edges that join two parts. */
  static long cut(CscGraph graph, int[] parts) {
    return inEdges(graph).stream().mapToLong(edges -> edges.cut(parts)).sum();
  }

  static WeightedGraph of(CscGraph graph, Arena arena) {
    List<WeightedGraph> types = inEdges(graph);
    if (types.size() == 1 && isSymmetric(types.getFirst())) {
      return types.getFirst();
    }
    int nodes = (int) graph.nodeCount();
    long[] starts = new long[nodes + 1];
    forEachEnd(types, (node, _) -> starts[node + 1]++);
    for (int node = 0; node < nodes; node++) {
      starts[node + 1] += starts[node];
    }
    MemorySegment targets = arena.allocate(JAVA_INT, starts[nodes]);
    long[] next = starts.clone();
    forEachEnd(types, (node, other) -> targets.setAtIndex(JAVA_INT, next[node]++, other));
    return new WeightedGraph(ones(nodes), starts, targets, null);
  }

  private interface EndVisitor {
    void visit(int node, int other);
  }

  private static void forEachEnd(List<WeightedGraph> types, EndVisitor visitor) {
    for (WeightedGraph edges : types) {
      for (int node = 0; node < edges.nodes(); node++) {
        for (long edge = edges.starts()[node]; edge < edges.starts()[node + 1]; edge++) {
          visitor.visit(node, edges.target(edge));
          visitor.visit(edges.target(edge), node);
        }
      }
    }
  }

  /** Compares hashes of the edges and their reverses. A collision could only worsen the cut. */
  private static boolean isSymmetric(WeightedGraph edges) {
    long difference = 0;
    for (int node = 0; node < edges.nodes(); node++) {
      for (long edge = edges.starts()[node]; edge < edges.starts()[node + 1]; edge++) {
        long other = edges.target(edge);
        difference += Hash.key((long) node << 32 | other) - Hash.key(other << 32 | node);
      }
    }
    return difference == 0;
  }

  private static List<WeightedGraph> inEdges(CscGraph graph) {
    int[] weights = ones((int) graph.nodeCount());
    return graph.edgeTypes().stream()
        .map(type -> graph.host().adjacency(type.name()))
        .map(
            in ->
                new WeightedGraph(
                    weights,
                    in.indptr().segment().toArray(JAVA_LONG),
                    in.indices().segment(),
                    null))
        .toList();
  }

  private static int[] ones(int count) {
    int[] ones = new int[count];
    Arrays.fill(ones, 1);
    return ones;
  }
}
