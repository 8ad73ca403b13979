package io.graphflux.internal.csc;

import io.graphflux.errors.Checks;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Ranges of destination nodes whose in-edges can be sorted in memory. They are cut from a histogram
 * over groups of adjacent nodes, whose size does not grow with the graph.
 *
 * @param shift a node's group is {@code node >>> shift}
 * @param ofGroup the bucket of each group
 * @param firstNode of each bucket, then the node count
 * @param firstEdge the CSC position at which each bucket starts, then the edge count
 */
record Buckets(int shift, int[] ofGroup, int[] firstNode, long[] firstEdge) {
  private static final int GROUP_BITS = 18;

  /** Buckets of this size sort within the processor's cache. */
  private static final long PREFERRED_EDGES = 1 << 18;

  private static final int PREFERRED_MOST_BUCKETS = 1024;
  private static final int MOST_EDGES = 1 << 30;

  /** Reads the edges once, which also checks every id. */
  static Buckets plan(EdgeFile edges, long sortBytes) throws IOException {
    int nodes = edges.destinationCount();
    int shift = Math.max(0, BucketSorter.bitsFor(nodes) - GROUP_BITS);
    long[] histogram = new long[Math.ceilDiv(nodes, 1 << shift)];
    edges.scan(
        (_, destinations, count) -> {
          for (int i = 0; i < count; i++) {
            histogram[destinations[i] >>> shift]++;
          }
        });
    long capacity = Math.min(MOST_EDGES, sortBytes / BucketSorter.BYTES_PER_EDGE);
    long total = LongStream.of(histogram).sum();
    long target = Math.min(capacity, Math.max(PREFERRED_EDGES, total / PREFERRED_MOST_BUCKETS));

    int[] ofGroup = new int[histogram.length];
    IntStream.Builder firstNode = IntStream.builder().add(0);
    LongStream.Builder firstEdge = LongStream.builder().add(0);
    int bucket = 0;
    long position = 0;
    long filled = 0;
    for (int group = 0; group < histogram.length; group++) {
      if (histogram[group] > capacity) {
        throw tooDense(edges, group << shift, shift, histogram[group]);
      }
      if (filled > 0 && filled + histogram[group] > target) {
        firstNode.add(group << shift);
        firstEdge.add(position);
        bucket++;
        filled = 0;
      }
      ofGroup[group] = bucket;
      filled += histogram[group];
      position += histogram[group];
    }
    return new Buckets(
        shift,
        ofGroup,
        firstNode.add(nodes).build().toArray(),
        firstEdge.add(total).build().toArray());
  }

  int count() {
    return firstNode.length - 1;
  }

  int of(int node) {
    return ofGroup[node >>> shift];
  }

  int size(int bucket) {
    return (int) (firstEdge[bucket + 1] - firstEdge[bucket]);
  }

  long edgeCount() {
    return firstEdge[count()];
  }

  private static IllegalArgumentException tooDense(
      EdgeFile edges, int node, int shift, long count) {
    long last = Math.min(edges.destinationCount(), node + (1L << shift)) - 1;
    String remedy =
        count > MOST_EDGES
            ? "at most " + MOST_EDGES + " can be sorted together, so renumber or split these nodes"
            : "raise the build memory to "
                + Math.ceilDiv(CscWriter.budgetToSort(count), 1 << 20)
                + " MiB, and Java's heap (-Xmx) to twice that, to sort them";
    return Checks.refuse(
        "%s: nodes %d..%d have %d in-edges; %s", edges.path(), node, last, count, remedy);
  }
}
