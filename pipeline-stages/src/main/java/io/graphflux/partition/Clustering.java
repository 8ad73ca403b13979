package io.graphflux.partition;

import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The nodes to merge for the next coarser level, by size-constrained label propagation. Matching
 * pairs would stall on the stars of a power-law graph; clusters do not.
 *
 * @param labels each node's cluster, from 0 up to {@code count}
 */
record Clustering(int[] labels, int count) {

  /** Clusters that weigh at most {@code limit} and stay inside one of {@code parts}. */
  static Clustering of(WeightedGraph graph, int[] parts, long limit, int rounds, long key) {
    int[] labels = IntStream.range(0, graph.nodes()).toArray();
    int[] weights = graph.nodeWeights().clone();
    int[] favourites = new int[graph.nodes()];
    int[] order = byDegree(graph, key);
    Tally sums = new Tally(graph.nodes());
    for (int round = 0; round < rounds; round++) {
      for (int node : order) {
        int weight = graph.nodeWeights()[node];
        int best = labels[node];
        int favourite = -1;
        weights[best] -= weight;
        sums.clear();
        graph.tally(node, labels, sums);
        for (int i = 0; i < sums.size(); i++) {
          int label = sums.key(i);
          long sum = sums.get(label);
          if (favourite < 0 || sum > sums.get(favourite)) {
            favourite = label;
          }
          if (sum >= sums.get(best)
              && weights[label] + weight <= limit
              && parts[label] == parts[node]
              && (sum > sums.get(best)
                  || Hash.ofId(key + node, label) > Hash.ofId(key + node, best))) {
            best = label;
          }
        }
        labels[node] = best;
        weights[best] += weight;
        favourites[node] = favourite;
      }
    }
    if (Arrays.stream(weights).filter(weight -> weight > 0).count() > graph.nodes() / 2) {
      joinLoners(graph, parts, limit, labels, weights, favourites);
    }
    return renumbered(labels);
  }

  /** Merges lone nodes that were turned away by the same cluster, or that have no edges. */
  private static void joinLoners(
      WeightedGraph graph, int[] parts, long limit, int[] labels, int[] weights, int[] favourites) {
    int[] open = new int[graph.nodes() + 1];
    Arrays.fill(open, -1);
    for (int node = 0; node < graph.nodes(); node++) {
      int weight = graph.nodeWeights()[node];
      if (weights[labels[node]] == weight) {
        int other = open[favourites[node] + 1];
        if (other >= 0 && weights[other] + weight <= limit && parts[other] == parts[node]) {
          weights[labels[node]] = 0;
          weights[other] += weight;
          labels[node] = other;
        } else {
          open[favourites[node] + 1] = labels[node];
        }
      }
    }
  }

  /** Low degrees first, so that hubs choose among clusters that have already formed. */
  private static int[] byDegree(WeightedGraph graph, long key) {
    int[] shuffled = Permutation.shuffled(graph.nodes(), key);
    long[] starts = graph.starts();
    int[] classes =
        Arrays.stream(shuffled)
            .map(node -> Long.SIZE - Long.numberOfLeadingZeros(starts[node + 1] - starts[node]))
            .toArray();
    return Arrays.stream(Groups.of(classes, Long.SIZE).members()).map(i -> shuffled[i]).toArray();
  }

  private static Clustering renumbered(int[] labels) {
    int[] numbers = new int[labels.length];
    int count = 0;
    for (int node = 0; node < labels.length; node++) {
      if (numbers[labels[node]] == 0) {
        numbers[labels[node]] = ++count;
      }
      labels[node] = numbers[labels[node]] - 1;
    }
    return new Clustering(labels, count);
  }
}
