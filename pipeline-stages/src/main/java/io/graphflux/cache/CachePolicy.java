package io.graphflux.cache;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Which rows a {@link CachedFeature} keeps. It never changes what a read returns. */
public final class CachePolicy {

  @FunctionalInterface
  interface Factory {
    Eviction create(SlotIndex slots, long tableRows);
  }

  private final String name;
  final Factory factory;
  final int bytesPerTableRow;
  final IntFunction<Tensor> firstRows;

  private CachePolicy(
      String name, Factory factory, int bytesPerTableRow, IntFunction<Tensor> firstRows) {
    this.name = name;
    this.factory = factory;
    this.bytesPerTableRow = bytesPerTableRow;
    this.firstRows = firstRows;
  }

  /** Evicts the least recently read row. It suits LABOR with a batch dependency. */
  public static CachePolicy lru() {
    return new CachePolicy("lru", (slots, _) -> new Lru(slots.capacity()), 0, _ -> Tensor.of());
  }

  /** Loads the nodes of this type with the most out-edges at the start, and never evicts. */
  public static CachePolicy hotNodes(Graph graph, String nodeType) {
    int _ = graph.nodeCount(nodeType);
    return new CachePolicy(
        "hot",
        (_, _) -> Eviction.NEVER,
        0,
        count -> hottest(CscGraph.of(graph).host(), nodeType, count));
  }

  /**
   * Evicts the row whose next read is furthest away, as told by {@link CachedFeature#lookahead}. It
   * takes 4 bytes of the cache for each row of the source.
   */
  public static CachePolicy lookahead() {
    return new CachePolicy("lookahead", Lookahead::new, Integer.BYTES, _ -> Tensor.of());
  }

  @Override
  public String toString() {
    return name;
  }

  /** The {@code count} nodes with the most out-edges, in order of id; ties go to the lower id. */
  private static Tensor hottest(CscGraph graph, String nodeType, int count) {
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
    return Tensor.of(chosen.build().toArray());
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
