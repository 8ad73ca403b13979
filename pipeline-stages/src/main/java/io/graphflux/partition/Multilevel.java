package io.graphflux.partition;

import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.CscGraph;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Coarsens a graph, splits the coarsest by recursive bisection, and refines on the way back. Each
 * bisection is multilevel itself. Later cycles coarsen inside the parts found so far, so that whole
 * clusters can move.
 */
record Multilevel(double imbalance, Effort effort) {
  private static final int COARSEST_NODES_PER_PART = 30;

  private static final int GROWING_TRIES = 6;

  /** Each node's part. No part is empty, or larger than the imbalance allows. */
  static int[] partition(CscGraph source, int count, double imbalance, long key) {
    try (Arena arena = Arena.ofConfined()) {
      WeightedGraph graph = Undirected.of(source, arena);
      long[] limits = new long[count];
      Arrays.fill(limits, limit(graph.nodes(), count, imbalance));
      Multilevel search = new Multilevel(imbalance, Effort.of(graph));
      int[] parts =
          count == 2 ? search.bisect(graph, limits, key) : search.cycle(graph, null, limits, key);
      for (int cycle = 0; cycle < search.effort.cycles(); cycle++) {
        parts = search.cycle(graph, parts, limits, Hash.of(key, -1 - cycle));
      }
      fillEmptyParts(parts, count);
      return parts;
    }
  }

  /** The most nodes that a part may have. */
  private static long limit(int nodes, int count, double imbalance) {
    return Math.clamp((long) ((1 + imbalance) * nodes / count), Math.ceilDiv(nodes, count), nodes);
  }

  private int[] cycle(WeightedGraph graph, int @Nullable [] given, long[] limits, long key) {
    int[] parts = given == null ? new int[graph.nodes()] : given;
    int[] coarse = throughCoarser(graph, parts, given != null, limits, key);
    if (coarse != null) {
      parts = coarse;
    } else if (given == null && limits.length == 2) {
      return grow(graph, limits, key);
    } else if (given == null) {
      split(graph, IntStream.range(0, graph.nodes()).toArray(), 0, limits.length, parts, key);
    }
    new Refiner(graph, parts, limits).refine(effort.passes(), key);
    return parts;
  }

  /** The partition that a coarser graph gives, or null if this one is the coarsest. */
  private int @Nullable [] throughCoarser(
      WeightedGraph graph, int[] parts, boolean keep, long[] limits, long key) {
    long coarsest =
        (long) limits.length * (keep ? COARSEST_NODES_PER_PART / 5 : COARSEST_NODES_PER_PART);
    if (graph.nodes() <= 2 * coarsest) {
      return null;
    }
    long total = graph.totalWeight();
    long heaviest = Math.min(total / coarsest, effort.shrink() * total / graph.nodes());
    Clustering clusters = Clustering.of(graph, parts, heaviest, effort.rounds(), key);
    if (clusters.count() > graph.nodes() * 0.9) {
      return null;
    }
    int[] inherited = new int[clusters.count()];
    for (int node = 0; node < graph.nodes(); node++) {
      inherited[clusters.labels()[node]] = parts[node];
    }
    try (Arena arena = Arena.ofConfined()) {
      WeightedGraph coarser = graph.contract(clusters.labels(), clusters.count(), arena);
      int[] found = cycle(coarser, keep ? inherited : null, limits, Hash.of(key, "coarser"));
      return Arrays.stream(clusters.labels()).map(label -> found[label]).toArray();
    }
  }

  /** Deals the graph, whose nodes are {@code ids}, to {@code count} parts from {@code first} on. */
  private void split(WeightedGraph graph, int[] ids, int first, int count, int[] out, long key) {
    if (count == 1 || graph.nodes() <= 1) {
      Arrays.stream(ids).forEach(id -> out[id] = first);
      return;
    }
    int[] shares = {count / 2, count - count / 2};
    double perPart = (1 + imbalance / 2) * (double) graph.totalWeight() / count;
    long[] limits =
        Arrays.stream(shares).mapToLong(share -> (long) Math.ceil(perPart * share)).toArray();
    int[] sides = bisect(graph, limits, key);
    Groups groups = Groups.of(sides, 2);
    for (int side = 0; side < 2; side++) {
      int[] members =
          Arrays.copyOfRange(groups.members(), groups.starts()[side], groups.starts()[side + 1]);
      int[] labels = new int[graph.nodes()];
      Arrays.fill(labels, members.length);
      for (int i = 0; i < members.length; i++) {
        labels[members[i]] = i;
      }
      try (Arena arena = Arena.ofConfined()) {
        split(
            graph.contract(labels, members.length, arena),
            Arrays.stream(members).map(member -> ids[member]).toArray(),
            first + side * shares[0],
            shares[side],
            out,
            Hash.of(Hash.of(key, "side"), side));
      }
    }
  }

  private int[] bisect(WeightedGraph graph, long[] limits, long key) {
    return best(
        graph,
        limits,
        effort.tries(),
        attempt -> cycle(graph, null, limits, Hash.of(key, attempt)));
  }

  /** Bisects by starting one side from a random node: balancing then grows it greedily. */
  private int[] grow(WeightedGraph graph, long[] limits, long key) {
    return best(
        graph,
        limits,
        GROWING_TRIES,
        attempt -> {
          int[] sides = new int[graph.nodes()];
          Arrays.fill(sides, attempt % 2);
          sides[(int) Hash.below(Hash.of(key, attempt), sides.length)] ^= 1;
          new Refiner(graph, sides, limits).refine(effort.passes(), Hash.of(key, attempt));
          return sides;
        });
  }

  /** The best balanced of several attempts, and of those the one that cuts least. */
  private static int[] best(
      WeightedGraph graph, long[] limits, int count, IntFunction<int[]> attempts) {
    record Scored(int[] parts, long overweight, long cut) {}
    return IntStream.range(0, count)
        .mapToObj(attempts)
        .map(
            parts ->
                new Scored(parts, new Refiner(graph, parts, limits).overweight(), graph.cut(parts)))
        .min(Comparator.comparingLong(Scored::overweight).thenComparingLong(Scored::cut))
        .orElseThrow()
        .parts();
  }

  private static void fillEmptyParts(int[] parts, int count) {
    int[] sizes = new int[count];
    Arrays.stream(parts).forEach(part -> sizes[part]++);
    int node = 0;
    for (int part = 0; part < count; part++) {
      for (; sizes[part] == 0; node++) {
        if (sizes[parts[node]] > 1) {
          sizes[parts[node]]--;
          sizes[part]++;
          parts[node] = part;
        }
      }
    }
  }
}
