package io.graphflux.partition;

/**
 * How hard to search. It follows from the graph's size and never from the clock, so the result is
 * the same everywhere.
 *
 * @param tries the attempts at each bisection
 * @param cycles the times that the finished partition is coarsened and refined again
 * @param shrink how many of a level's average nodes fit in a cluster
 * @param rounds of label propagation on each level
 * @param passes the most refinement passes on each level
 */
record Effort(int tries, int cycles, int shrink, int rounds, int passes) {
  private static final long SMALL = 1_000_000;
  private static final long LARGE = 8_000_000;

  static Effort of(WeightedGraph graph) {
    long size = graph.edges() + graph.nodes();
    int tries = Math.clamp(SMALL / size, 1, 6);
    // Merging few nodes removes few edges, so each level of a large graph costs as much as the
    // first.
    return size < LARGE ? new Effort(tries, tries, 4, 3, 8) : new Effort(1, 0, 16, 2, 3);
  }
}
