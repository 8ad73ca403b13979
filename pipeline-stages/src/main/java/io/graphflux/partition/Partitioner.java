package io.graphflux.partition;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import io.graphflux.internal.graph.CscGraph;
import java.util.Arrays;

/**
 * A deterministic multilevel partitioner, for graphs with one node type. It minimises the number of
 * edges between parts, whatever their direction or type. Immutable; it runs on the caller's thread.
 */
public final class Partitioner {
  private final int parts;
  private final double imbalance;
  private final long seed;

  private Partitioner(int parts, double imbalance, long seed) {
    this.parts = parts;
    this.imbalance = imbalance;
    this.seed = seed;
  }

  /** A partitioner with 3% imbalance and seed 0. */
  public static Partitioner into(int parts) {
    return new Partitioner(Checks.atLeast("Partitioner", "the number of parts", parts, 1), 0.03, 0);
  }

  /** Lets a part exceed the mean size by this fraction. More slack cuts fewer edges. */
  public Partitioner imbalance(double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw Checks.refuse(
          "Partitioner: the imbalance is %s; use a fraction from 0 to 1, such as 0.03", fraction);
    }
    return new Partitioner(parts, fraction, seed);
  }

  public Partitioner seed(long seed) {
    return new Partitioner(parts, imbalance, seed);
  }

  /** Splits the graph. No part is empty. */
  public Partition partition(Graph graph) {
    CscGraph whole = CscGraph.of(graph).now(CscGraph::loaded);
    int nodes = nodeCount(whole);
    return Partition.of(
        parts == 1
            ? new int[nodes]
            : Multilevel.partition(whole, parts, imbalance, Hash.key(seed)));
  }

  /** Deals the nodes evenly and at random, ignoring the edges: a baseline. */
  public Partition random(Graph graph) {
    int[] order = Permutation.shuffled(nodeCount(graph), Hash.key(seed));
    return Partition.of(Arrays.stream(order).map(place -> place % parts).toArray());
  }

  private int nodeCount(Graph graph) {
    int nodes = Partition.nodesOf(graph);
    if (parts > nodes) {
      throw Checks.refuse(
          "Partitioner: %d parts were asked of a graph with %d nodes; use at most one part per"
              + " node",
          parts, nodes);
    }
    return nodes;
  }
}
